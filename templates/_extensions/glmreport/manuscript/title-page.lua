-- The title page, the abstract page and the title above the text.

local layouts = require("./layouts")
local word_count = require("./word-count")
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

local function name_of(author)
  return inlines(author.name.literal)
end

local function with_degrees(author)
  return joined(List({ author.name.literal }) .. (author.degrees or {}), ", ")
end

local function series(names)
  return joined(names, ", ", #names > 2 and ", and " or " and ")
end

--- The authors' names, then a line for each affiliation, numbered only where authors differ.
local function byline(authors, named, listed)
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
    names:insert(named(author) .. mark(marks[i]))
  end
  local blocks = writers.line("Author", listed(names))
  for i, place in ipairs(places) do
    blocks:extend(writers.line("Affiliation", mark(i .. "\u{a0}") .. place))
  end
  return blocks
end

local function is_corresponding(author)
  return author.attributes and author.attributes.corresponding
end

local function address_of(author, name)
  local affiliation = (author.affiliations or {})[1] or {}
  local parts = List({ name })
  parts:extend(fields(affiliation, { "department", "name", "address", "city" }))
  local region = fields(affiliation, { "region", "postal-code" })
  parts:extend(#region > 0 and { joined(region, " ") } or {})
  parts:extend(fields(affiliation, { "country" }))
  return joined(parts, ", ")
end

local function correspondence(author)
  local address = address_of(author, name_of(author))
  local ending = stringify(address):match("%.$") and "" or "."
  local email = author.email and " Email: " .. stringify(author.email) or ""
  local opening = Inlines("Correspondence concerning this article should be addressed to ")
  return pandoc.Para(opening .. address .. Inlines(ending .. email))
end

--- ORCID iDs, then the authors' own paragraphs.
local function disclosures(authors, note)
  local blocks = Blocks({})
  for _, author in ipairs(authors) do
    if author.orcid then
      local url = "https://orcid.org/" .. stringify(author.orcid):match("[^/]*$")
      blocks:insert(pandoc.Para(inlines(author.name.literal) .. Inlines({ pandoc.Space(), pandoc.Link(url, url) })))
    end
  end
  return blocks .. (note and paragraphs(note) or Blocks({}))
end

local function date(meta)
  return meta.date and writers.line("Affiliation", inlines(meta.date)) or Blocks({})
end

local function labelled(label, words)
  return pandoc.Para(Inlines({ label, pandoc.Space() }) .. words)
end

local function abstract(meta)
  local blocks = writers.line("Section Label", "Abstract") .. writers.styled("Abstract", paragraphs(meta.abstract))
  for _, list in ipairs({ { "Keywords:", meta.keywords }, { "JEL codes:", meta.jel } }) do
    blocks:extend({ list[2] and labelled(pandoc.Emph(list[1]), joined(list[2], ", ")) })
  end
  return blocks
end

-- What follows the title under each kind of `title-page`, where the paper is not masked.
local AUTHORS = {}

AUTHORS["author-note"] = function(meta, authors)
  local note = disclosures(authors, meta["author-note"]) .. Blocks(authors:filter(is_corresponding):map(correspondence))
  return (#authors > 0 and byline(authors, name_of, series) or Blocks({}))
    .. date(meta)
    .. (#note > 0 and writers.line("Author Note Label", "Author Note") .. note or note)
end

AUTHORS["word-count"] = function(meta, authors)
  local blocks = #authors > 0 and byline(authors, with_degrees, function(names) return joined(names, "; ") end) or Blocks({})
  local note = Blocks({})
  for _, author in ipairs(authors:filter(is_corresponding)) do
    local email = author.email and " (" .. stringify(author.email) .. ")." or "."
    note:insert(labelled(pandoc.Strong("Corresponding Author:"), address_of(author, with_degrees(author)) .. Inlines(email)))
  end
  note:extend(disclosures(authors, meta["author-note"]))
  return blocks .. date(meta) .. writers.gap() .. (#note > 0 and writers.styled("Continuation", note) or note)
end

AUTHORS["none"] = function(meta, authors)
  local places = List()
  for _, author in ipairs(authors) do
    local place = joined(List(author.affiliations or {}):map(institution), ", and ")
    local email = author.email and (#place > 0 and " (email: %s)" or "%s"):format(stringify(author.email))
    if #place > 0 or email then
      places:insert(name_of(author) .. Inlines(": ") .. place .. Inlines(email or ""))
    end
  end
  local note = Blocks(#places > 0 and { pandoc.Para(joined(places, "; ") .. Inlines(".")) } or {})
  note:extend(disclosures(authors, meta["author-note"]))
  local star = #authors > 0 and note[1] and note[1].t == "Para" and "*" or ""
  if star ~= "" then
    note[1].content = Inlines("*\u{a0}") .. note[1].content
  end
  local by = Inlines({ pandoc.Emph("By"), pandoc.Space() }) .. series(authors:map(name_of)) .. Inlines(star)
  return (#authors > 0 and writers.line("Author", by) or Blocks({}))
    .. date(meta)
    .. (#note > 0 and writers.styled("Byline Note", note) or note)
end

--- Everything that comes before the first paragraph of the `text`.
function M.blocks(meta, text)
  if not meta.title then
    return Blocks({})
  end
  local title = inlines(meta.title)
  if meta.subtitle then
    local colon = (meta["supplement-to"] or stringify(title):match("[:?!]$")) and "" or ":"
    title = title .. Inlines(colon) .. Inlines({ pandoc.LineBreak() }) .. inlines(meta.subtitle)
  end
  if meta["supplement-to"] then
    return writers.line("Section Label", title) .. writers.gap() -- or a heading would read as part of it
  end

  local kind = layouts.of(meta)["title-page"]
  local blocks = writers.line(kind == "none" and "Section Label" or "Title", title)
  blocks:extend(meta.masked and {} or AUTHORS[kind](meta, List(meta["by-author"] or {})))
  local count = kind == "word-count" and stringify(meta["word-count"] or tostring(word_count.of(text or {})))
  if count and count ~= "0" then
    blocks:extend(writers.styled("Continuation", { labelled(pandoc.Strong("Word Count:"), Inlines(count)) }))
  end
  if meta["title-page-only"] then
    meta.nocite = nil
    return blocks
  elseif kind == "none" then
    return blocks .. (meta.abstract and abstract(meta) or Blocks({})) .. writers.gap()
  end
  blocks:extend(writers.new_page())
  blocks:extend(meta.abstract and abstract(meta) .. writers.new_page() or {})
  return kind == "author-note" and blocks .. writers.line("Section Label", title) or blocks
end

--- Drop what the pages above have set: Pandoc would copy it into the document's properties.
function M.forget_authors(meta)
  local keys = "author authors by-author affiliation affiliations by-affiliation author-meta author-note institute"
  for key in keys:gmatch("%S+") do
    meta[key] = nil
  end
end

return M
