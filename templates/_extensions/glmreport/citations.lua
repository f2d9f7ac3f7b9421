-- Citations and the reference list. Quarto would set them after every filter, too late for the one
-- APA rule that a citation style cannot state: "and" in a sentence, "&" in parentheses.

local superscripts = require("./manuscript/superscripts")
local writers = require("./manuscript/writers")

local function finished(cite)
  local in_parentheses = cite.citations[1].mode ~= "AuthorInText"
  return cite.content:walk({
    Str = function(word)
      in_parentheses = in_parentheses or word.text:find("(", 1, true) ~= nil
      return not in_parentheses and word.text == "&" and pandoc.Str("and") or nil
    end,
  })
end

--- An entry's number fills its hanging indent.
local function in_margin(span)
  local boxes = { typst = '#box(width: apa-indent, "%s")', latex = "\\makebox[0.5in][l]{%s}" }
  local box, number = boxes[writers.format], pandoc.utils.stringify(span):match("^[%d.%[%]()]+")
  if box and span.classes:includes("csl-left-margin") and number then
    return pandoc.RawInline(writers.format, box:format(number))
  end
  return box and span.classes:includes("csl-right-inline") and span.content or nil
end

--- Pandoc writes each entry as a Typst block, on which a hanging indent has no hold.
local function hanging(entry)
  if quarto.doc.is_format("typst") and entry.classes:includes("csl-entry") then
    local words = pandoc.utils.blocks_to_inlines(entry.content)
    words:insert(1, pandoc.RawInline("typst", "#apa-reference["))
    words:insert(pandoc.RawInline("typst", "]"))
    entry.content = { pandoc.Plain(words) }
    return entry
  end
end

--- Cross-references go within the parentheses of the citation that they were typed with.
local function with_cross_references(span)
  if not span.classes:includes("glmreport-mixed-citation") then
    return nil
  end
  local before, after, cite = pandoc.Inlines({}), pandoc.Inlines({}), nil
  for _, inline in ipairs(span.content) do
    if inline.t == "Cite" then
      cite = inline
    else
      table.insert(cite and after or before, inline)
    end
  end
  local function joined(one, other)
    return one .. pandoc.Inlines(#one > 0 and #other > 0 and "; " or {}) .. other
  end
  local words, open, close = cite.content, pandoc.Inlines("("), pandoc.Inlines(")")
  local function text(i) return words[i] and words[i].t == "Str" and words[i].text or "" end
  if not text(#words):match("%)$") or (#before > 0 and not text(1):match("^%(")) then
    return open .. joined(before, after) .. close .. pandoc.Inlines({ cite }) -- a numbered one
  end
  words[#words] = pandoc.Str(text(#words):sub(1, -2))
  if #before > 0 then
    words[1] = pandoc.Str(text(1):sub(2))
    words = open .. joined(before, words)
  end
  cite.content = joined(words, after) .. close
  return cite
end

--- For Typst, Quarto 1.10 wraps each path as raw text, which citeproc would read as empty.
local function plain_path(path)
  local raw = pandoc.utils.type(path) == "Inlines" and path[1]
  return raw and raw.t == "RawInline" and raw.text or path
end

function Pandoc(doc)
  local is_needed = doc.meta.nocite ~= nil
  doc:walk({ Cite = function() is_needed = true end })
  if is_needed then
    doc.meta.bibliography = doc.meta.bibliography:map(plain_path)
    doc = pandoc.utils.citeproc(doc):walk({ Span = with_cross_references })
    doc = superscripts.place(doc):walk({ Cite = finished, Span = in_margin, Div = hanging })
  end
  -- Typst would add a second list, and Word would keep the paths, which can name the author.
  doc.meta.bibliography, doc.meta.csl, doc.meta.nocite = nil, nil, nil
  return doc
end
