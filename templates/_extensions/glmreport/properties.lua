-- Last of all, for masked review: Word and HTML would keep any option as a property of the document.

local authors = require("./masking/authors")
local writers = require("./manuscript/writers")

local PRINTED = pandoc.List({ "title", "pagetitle", "running-head", "keywords", "lang", "mainfont" })

function Pandoc(doc)
  if not doc.meta["masked-words"] then
    return nil
  end
  local words = doc.meta["masked-words"]:map(pandoc.utils.stringify)
  doc.meta["masked-words"], doc.meta.thanks = nil, nil
  for key, value in pairs(doc.meta) do
    local kind = pandoc.utils.type(value)
    local is_property = (writers.format == "docx" or key == "subject" or key:match("^description"))
      and (kind == "Inlines" or kind == "Blocks" or kind == "string")
    if is_property and not PRINTED:includes(key) and authors.are_in(key .. " " .. pandoc.utils.stringify(value), words) then
      doc.meta[key] = nil
    end
  end
  -- A reference's key can name an author whom its entry does not.
  local numbers, count = {}, 0
  local function numbered(label)
    if label:match("^ref%-") and not numbers[label] then
      count = count + 1
      numbers[label] = "ref-" .. count
    end
    return numbers[label] or label
  end
  return doc:walk({
    Div = function(entry)
      entry.identifier = numbered(entry.identifier)
      return entry
    end,
    Link = function(link)
      link.target = link.target:gsub("^#(.*)", function(label) return "#" .. numbered(label) end)
      return link
    end,
  })
end
