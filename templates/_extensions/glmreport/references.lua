-- The cross-references that Quarto cannot set: those to the other document, of a manuscript and its
-- supplement, and those in one bracket with a citation, which Quarto would drop.

local Inlines = pandoc.Inlines

local kinds = pandoc.List({
  "fig", "tbl", "lst", "eq", "sec", "thm", "lem", "cor", "prp", "cnj", "def", "exm", "exr", "sol",
  "rem", "alg", "tip", "nte", "wrn", "imp", "cau",
})
local exchange = os.getenv("GLMREPORT_LABELS") -- a folder, under `glmreport render`
local elsewhere, cited = {}, {}

local function label_of(citation)
  local label = citation.id:gsub("^%u", string.lower)
  return kinds:includes(label:match("^(%l+)%-")) and label or nil
end

--- As Quarto sets one: `[-@tbl-x]` is the bare number, and a prefix takes the place of "Table".
local function reference(citation)
  local name = elsewhere[label_of(citation)]
  if not name then
    return Inlines({ pandoc.Cite("@" .. citation.id, { citation }) })
  end
  local number = name:match("\u{a0}(.*)") or name
  if #citation.prefix > 0 then
    return citation.prefix .. Inlines("\u{a0}" .. number)
  end
  return Inlines(citation.mode == "SuppressAuthor" and number or name)
end

--- Beside a citation, the words around a reference are the sentence's own, as in "see Table 1".
local function with_its_words(citation)
  local before = #citation.prefix > 0 and citation.prefix .. Inlines(" ") or Inlines({})
  return before .. reference(pandoc.Citation(citation.id, citation.mode)) .. citation.suffix
end

local function joined(citations, set, separator)
  local inlines = Inlines({})
  for i, citation in ipairs(citations) do
    inlines:extend(Inlines(i > 1 and separator or {}) .. set(citation))
  end
  return inlines
end

local function parted(citations)
  local before, works, after = pandoc.List(), pandoc.List(), pandoc.List()
  for _, citation in ipairs(citations) do
    table.insert(not label_of(citation) and works or #works == 0 and before or after, citation)
  end
  if #works == #citations then
    return Inlines({ pandoc.Cite({}, works) })
  elseif citations[1].mode == "AuthorInText" and #before > 0 and #citations > 1 then -- @tbl-x [@key]
    return reference(citations:remove(1)) .. Inlines(" ") .. parted(citations)
  elseif #works == 0 then
    return joined(before, reference, ", ")
  end
  -- citations.lua joins the three, once it knows whether the citation has parentheses.
  local parts = joined(before, with_its_words, "; ") .. Inlines({ pandoc.Cite({}, works) })
  parts:extend(joined(after, with_its_words, "; "))
  return Inlines({ pandoc.Span(parts, { class = "glmreport-mixed-citation" }) })
end

local read_options = {
  Meta = function(meta)
    for _, kind in ipairs(meta.crossref and meta.crossref.custom or {}) do
      kinds:insert(pandoc.utils.stringify(kind.key or ""))
    end
    if exchange then
      local file = assert(io.open(exchange .. "/elsewhere.json"))
      elsewhere = quarto.json.decode(file:read("a"))
      file:close()
    end
  end,
}

local set_references = {
  Cite = function(cite)
    local labels, is_elsewhere = 0, false
    for _, citation in ipairs(cite.citations) do
      local label = label_of(citation)
      if label then
        labels, cited[label] = labels + 1, true
        is_elsewhere = is_elsewhere or elsewhere[label] ~= nil
      end
    end
    if is_elsewhere or (0 < labels and labels < #cite.citations) then
      return parted(cite.citations:clone())
    end
  end,
  Pandoc = function()
    if exchange then
      local file = assert(io.open(exchange .. "/cited.json", "w"))
      file:write(quarto.json.encode(cited))
      file:close()
    end
  end,
}

return { read_options, set_references }
