-- The title page, the abstract page and the title above the text.

local writers = require("./writers")
local stringify = pandoc.utils.stringify
local Inlines, Blocks, List = pandoc.Inlines, pandoc.Blocks, pandoc.List
local M = {}

local function inlines(value)
  return pandoc.utils.type(value) == "Blocks" and pandoc.utils.blocks_to_inlines(value) or Inlines(value)
end

local function paragraphs(value)
  local blocks = pandoc.utils.type(value) == "Blocks" and value or Blocks({ pandoc.Para(value) })
  return blocks:walk({ Plain = function(plain) return pandoc.Para(plain.content) end })
end

local function joined(items, separator, last_separator)
  local result = Inlines({})
  for i, item in ipairs(items) do
    if i > 1 then
      result:extend(Inlines(i == #items and last_separator or separator))
    end
    result:extend(inlines(item))
  end
  return result
end

local function fields(record, names)
  local present = List()
  for _, name in ipairs(names) do
    present:extend({ record[name] })
  end
  return present
end

local function institution(affiliation)
  return joined(fields(affiliation, { "department", "name" }), ", ")
end

--- The authors' names, then a line for each affiliation, numbered only where authors differ.
local function byline(authors)
  local places, seen, marks = List(), List(), List()
  for _, author in ipairs(authors) do
    local numbers = List()
    for _, affiliation in ipairs(author.affiliations or {}) do
      local place = institution(affiliation)
      if not seen:includes(stringify(place)) then
        seen:insert(stringify(place))
        places:insert(place)
      end
      numbers:insert(select(2, seen:find(stringify(place))))
    end
    marks:insert(table.concat(numbers, ", "))
  end
  local numbered = marks:find_if(function(mark) return mark ~= marks[1] end) ~= nil
  local function mark(text)
    return Inlines(numbered and text ~= "" and { pandoc.Superscript(text) } or {})
  end

  local names = List()
  for i, author in ipairs(authors) do
    names:insert(inlines(author.name.literal) .. mark(marks[i]))
  end
  local blocks = writers.line("Author", joined(names, ", ", #names > 2 and ", and " or " and "))
  for i, place in ipairs(places) do
    blocks:extend(writers.line("Affiliation", mark(i .. "\u{a0}") .. place))
  end
  return blocks
end

local function correspondence(author)
  local affiliation = (author.affiliations or {})[1] or {}
  local parts = List({ author.name.literal })
  parts:extend(fields(affiliation, { "department", "name", "address", "city" }))
  local region = fields(affiliation, { "region", "postal-code" })
  parts:extend(#region > 0 and { joined(region, " ") } or {})
  parts:extend(fields(affiliation, { "country" }))
  local address = joined(parts, ", ")
  local ending = stringify(address):match("%.$") and "" or "."
  local email = author.email and " Email: " .. stringify(author.email) or ""
  local opening = Inlines("Correspondence concerning this article should be addressed to ")
  return pandoc.Para(opening .. address .. Inlines(ending .. email))
end

--- ORCID iDs, the authors' own paragraphs, then whom to write to.
local function author_note(authors, note)
  local blocks = Blocks({})
  for _, author in ipairs(authors) do
    if author.orcid then
      local url = "https://orcid.org/" .. stringify(author.orcid):match("[^/]*$")
      blocks:insert(pandoc.Para(inlines(author.name.literal) .. Inlines({ pandoc.Space(), pandoc.Link(url, url) })))
    end
  end
  blocks:extend(note and paragraphs(note) or {})
  for _, author in ipairs(authors) do
    if author.attributes and author.attributes.corresponding then
      blocks:insert(correspondence(author))
    end
  end
  return #blocks > 0 and writers.line("Author Note Label", "Author Note") .. blocks or blocks
end

local function abstract_page(meta)
  local blocks = writers.line("Section Label", "Abstract") .. writers.styled("Abstract", paragraphs(meta.abstract))
  if meta.keywords then
    blocks:insert(pandoc.Para(Inlines({ pandoc.Emph("Keywords:"), pandoc.Space() }) .. joined(meta.keywords, ", ")))
  end
  return blocks .. writers.new_page()
end

--- Everything that comes before the first paragraph of the text.
function M.blocks(meta)
  if not meta.title then
    return Blocks({})
  end
  local title = inlines(meta.title)
  if meta.subtitle then
    local colon = (meta["supplement-to"] or stringify(title):match("[:?!]$")) and "" or ":"
    title = title .. Inlines(colon) .. Inlines({ pandoc.LineBreak() }) .. inlines(meta.subtitle)
  end
  if meta["supplement-to"] then
    return writers.line("Section Label", title)
  end

  local blocks = writers.line("Title", title)
  if not meta.masked then
    local authors = meta["by-author"] or {}
    blocks:extend(#authors > 0 and byline(authors) or {})
    blocks:extend(meta.date and writers.line("Affiliation", inlines(meta.date)) or {})
    blocks:extend(author_note(authors, meta["author-note"]))
  end
  if meta["title-page-only"] then
    meta.nocite = nil
    return blocks
  end
  blocks:extend(writers.new_page())
  blocks:extend(meta.abstract and abstract_page(meta) or {})
  return blocks .. writers.line("Section Label", title)
end

--- Drop what the pages above have set: Pandoc would copy it into the document's properties.
function M.forget_authors(meta)
  local keys = "author authors by-author affiliation affiliations by-affiliation author-meta author-note institute"
  for key in keys:gmatch("%S+") do
    meta[key] = nil
  end
end

return M
