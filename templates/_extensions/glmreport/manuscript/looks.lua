-- A layout's spacing, headings, captions and notes, in the terms of each format's style sheet.

local writers = require("./writers")
local M = {}

M.DELIMITERS = { period = ". ", dash = "—", colon = ": " }

local function has(look, word)
  return look:find(word, 1, true) ~= nil
end

local function choice(look, word, yes, no)
  return has(look, word) and yes or no or ""
end

--- What a title looks like: the rest of its caption, unless it has a line of its own.
local function title_look(layout, kind)
  return layout[kind .. "-delimiter"] == "line" and layout["caption-title"] .. choice(layout.caption, "center", " center")
    or layout.caption
end

--- The values in braces in word/styles.xml.
function M.for_word(layout)
  local small = layout["small-notes"]
  local values = {
    line = math.floor(240 * layout["line-spacing"]),
    noteline = small and 240 or math.floor(240 * layout["line-spacing"]),
    notesize = small and 20 or 24,
  }
  local looks = {
    one = layout["heading-1"],
    two = layout["heading-2"],
    three = layout["heading-3"],
    caption = layout.caption,
    title = layout["caption-title"] .. choice(layout.caption, "center", " center"),
  }
  for name, look in pairs(looks) do
    values[name .. "side"] = choice(look, "center", '<w:jc w:val="center"/>')
    values[name .. "type"] = choice(look, "bold", "<w:b/><w:bCs/>") .. choice(look, "italic", "<w:i/><w:iCs/>")
  end
  return values
end

local function typst(layout)
  local function type(look)
    return ('weight: "%s", style: "%s"'):format(choice(look, "bold", "bold", "regular"), choice(look, "italic", "italic", "normal"))
  end
  local lines = pandoc.List()
  for level = 1, 3 do
    local look, rule = layout["heading-" .. level], "#show heading.where(level: " .. level .. "): set "
    lines:extend({ rule .. "text(" .. type(look) .. ")", rule .. "align(" .. choice(look, "center", "center", "left") .. ")" })
  end
  lines:insert("#let apa-captions = (")
  for name, kind in pairs({ tbl = "table", fig = "figure" }) do
    local delimiter = M.DELIMITERS[layout[kind .. "-delimiter"]]
    lines:insert(("  quarto-float-%s: (side: %s, before: %q, number: (%s), delimiter: %s, title: (%s)),"):format(
      name, choice(layout.caption, "center", "center", "left"), layout.before_name, type(layout.caption),
      delimiter and '"' .. delimiter .. '"' or "linebreak()", type(title_look(layout, kind))
    ))
  end
  lines:insert(")")
  if layout["small-notes"] then
    lines:extend({ "#show <apa-notes>: set text(size: 10pt)", "#show <apa-notes>: set par(leading: 0.5em, spacing: 0.5em)" })
  end
  lines:insert(layout["lettered-footnotes"] and '#set footnote(numbering: "a")' or "")
  return lines
end

local function latex(layout)
  local function type(look)
    return choice(look, "bold", "\\bfseries") .. choice(look, "italic", "\\itshape\\let\\emph\\textit")
  end
  local lines = pandoc.List({ "\\usepackage{caption}", "\\DeclareCaptionLabelSeparator{dash}{---}" })
  lines:insert(("\\def\\apastretch{%s}"):format(0.95 * layout["line-spacing"]))
  for level, name in ipairs({ "one", "two", "three" }) do
    local look = layout["heading-" .. level]
    lines:insert(("\\def\\apaheading%s{%s%s}"):format(name, choice(look, "center", "\\centering"), type(look)))
  end
  lines:insert(("\\DeclareCaptionFont{apanumber}{%s}"):format(type(layout.caption)))
  for _, kind in ipairs({ "table", "figure" }) do
    local name = layout.before_name ~= "" and ", name=" .. layout.before_name .. kind:gsub("^%l", string.upper) or ""
    lines:insert(("\\DeclareCaptionFont{apa%s}{%s}"):format(kind, type(title_look(layout, kind))))
    lines:insert(("\\captionsetup[%s]{labelfont=apanumber, textfont=apa%s, labelsep=%s, justification=%s%s}"):format(
      kind, kind, layout[kind .. "-delimiter"]:gsub("^line$", "newline"), choice(layout.caption, "center", "centering", "raggedright"), name
    ))
  end
  if layout["small-notes"] then
    lines:insert("\\AtBeginDocument{\\def\\apaspacing{\\linespread{1}\\footnotesize}}")
  end
  lines:insert(layout["lettered-footnotes"] and "\\renewcommand{\\thefootnote}{\\alph{footnote}}" or "")
  return lines
end

local LETTERED_FOOTNOTES = [[
body { counter-reset: note; }
.footnote-ref sup { font-size: 0; }
.footnote-ref sup::before { counter-increment: note; content: counter(note, lower-alpha); font-size: 9pt; }
.footnotes ol { list-style: lower-alpha; }]]

local function html(layout)
  local function rule(selector, look)
    return ("%s { font-weight: %s; font-style: %s; text-align: %s; }"):format(
      selector, choice(look, "bold", "bold", "normal"), choice(look, "italic", "italic", "normal"), choice(look, "center", "center", "left")
    )
  end
  return pandoc.List({
    "<style>",
    ("html body { line-height: %s; }"):format(layout["line-spacing"]),
    rule("h1", layout["heading-1"]),
    rule("h2", layout["heading-2"]),
    rule("h3", layout["heading-3"]),
    rule(".apa-float-number", layout.caption),
    rule(".apa-float-title", layout["caption-title"] .. choice(layout.caption, "center", " center")),
    layout["small-notes"] and ".apa-note { font-size: 10pt; line-height: 1.3; }" or "",
    layout["lettered-footnotes"] and LETTERED_FOOTNOTES or "",
    "</style>",
  })
end

--- Add them to the document's preamble. Word's go into its reference document instead.
function M.include(layout, meta)
  local write = ({ typst = typst, latex = latex, html = html })[writers.format]
  if write then
    quarto.doc.include_text("in-header", table.concat(write(layout), "\n"))
  end
  if writers.format == "typst" then
    meta["apa-line-spacing"] = layout["line-spacing"]
  end
end

return M
