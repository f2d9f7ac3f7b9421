-- For masked review, before Quarto reads the document: the authors leave every place where a reader
-- would not look for them. What a reader sees is the authors' to word.

local authors = require("./masking/authors")
local images = require("./masking/images")
local options = require("./manuscript/options")

local words, renamed = pandoc.List(), {}

local function names_author(text)
  return authors.are_in(text, words)
end

local function without_paths(text)
  text = text:gsub("%f[%w/\\]([/\\]+home[/\\]+)[^/\\%s\"']+", "%1masked")
  text = text:gsub("%f[%w/\\]([/\\]+Users[/\\]+)[^/\\\n\"']+", "%1masked")
  return (text:gsub("[^%s\"'(=,]+", function(run)
    if run:match("^~?[/\\].*[/\\]") or run:match("^%a:[/\\]") then
      return (run:gsub("[^/\\]+", function(part) return names_author(part) and "masked" or nil end))
    end
  end))
end

--- A line of code without a comment or a quoted file name that names an author.
local function masked_line(line)
  local outside_strings = line:gsub('%b""', function(s) return (" "):rep(#s) end)
    :gsub("%b''", function(s) return (" "):rep(#s) end)
  local at = outside_strings:find("#", 1, true)
  if at and names_author(line:sub(at)) then
    line = line:sub(1, at - 1):gsub("%s+$", "")
  end
  return (without_paths(line):gsub("([\"'])([^\"']+)(%.%a%w*)%1", function(quote, stem, ending)
    return names_author(stem) and quote .. "masked" .. ending .. quote or nil
  end))
end

local function relabelled(label)
  if not renamed[label] and names_author(label) then
    local kind = label:match("^cell%-%l%l%l%-") or label:match("^%l%l%l?%-") or "id-"
    kind = names_author(kind) and "id-" or kind
    renamed[label] = kind .. pandoc.utils.sha1(label):gsub("%l", ""):sub(1, 10)
  end
  return renamed[label] or label
end

local function with_plain_attributes(element)
  element.identifier = relabelled(element.identifier)
  return element
end

local function without_comments(raw)
  if raw.format:match("^html") then
    raw.text = raw.text:gsub("<!%-%-.-%-%->", "")
    return raw.text:match("%S") and raw or {}
  end
end

local function without_title(element)
  element.title = names_author(element.title) and "" or element.title
  return with_plain_attributes(element)
end

local hidden = {
  RawBlock = without_comments,
  RawInline = without_comments,
  Div = with_plain_attributes,
  Span = with_plain_attributes,
  Header = with_plain_attributes,
  Figure = with_plain_attributes,
  Table = with_plain_attributes,
  Image = function(image) return without_title(images.Image(image) or image) end,
  CodeBlock = function(code)
    code.text = code.text:gsub("[^\n]+", masked_line)
    return with_plain_attributes(code)
  end,
  Code = function(code)
    code.text = without_paths(code.text)
    return code
  end,
  Str = function(word)
    local label = word.text:match("^{#([%w_-]+)}$") -- of an equation or a Markdown table
    return pandoc.Str(label and "{#" .. relabelled(label) .. "}" or without_paths(word.text))
  end,
}

local references = {
  Cite = function(cite)
    for _, citation in ipairs(cite.citations) do
      local id = citation.id:gsub("^%u", string.lower)
      local is_float = id:match("^tbl%-") or id:match("^fig%-") -- perhaps the other document's
      local label = is_float and relabelled(id) or renamed[id]
      citation.id = label and (citation.id:match("^%u") and label:gsub("^%l", string.upper) or label) or citation.id
    end
    return cite
  end,
  Link = function(link)
    local is_printed = pandoc.utils.stringify(link.content) == link.target:gsub("^mailto:", "")
    if link.target:match("^#") then
      link.target = "#" .. relabelled(link.target:sub(2))
    elseif not is_printed and (names_author(link.target) or without_paths(link.target) ~= link.target) then
      options.warn("The link to " .. link.target .. " may identify an author, so only its text is kept.")
      return link.content
    end
    return without_title(link)
  end,
}

function Pandoc(doc)
  local manuscript = options.manuscript(doc.meta)
  if doc.meta.masked ~= true and manuscript.masked ~= true then
    return nil
  end
  words = authors.words(doc.meta, manuscript, doc.meta["masked-authors"])
  doc.meta["masked-authors"] = nil -- from `glmreport render`, which reads all the manuscript's options
  doc.blocks = doc.blocks:walk(hidden):walk(references)
  doc.meta.subtitle = doc.meta.subtitle or manuscript.title -- which a supplement prints
  for _, key in ipairs({ "title", "subtitle", "abstract" }) do
    local value = doc.meta[key]
    doc.meta[key] = type(value) == "table" and value.walk and value:walk(hidden):walk(references) or value
  end
  doc.meta.masked = true
  doc.meta["masked-words"] = words -- for properties.lua, by when the authors are gone
  return doc
end
