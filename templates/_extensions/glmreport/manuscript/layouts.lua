-- Each journal style's pages, as data, under any changes in the `layout` of `journal-style`.
-- Python reads the rest of that option. docs/styles.md says what each field does.

local stringify = pandoc.utils.stringify
local List = pandoc.List
local M = {}

local APA = {
  ["title-page"] = "author-note",
  ["running-head"] = "capitals",
  ["line-spacing"] = "2",
  ["heading-1"] = "bold center",
  ["heading-2"] = "bold",
  ["heading-3"] = "bold italic",
  ["numbered-headings"] = false,
  ["caption"] = "bold",
  ["caption-title"] = "italic",
  ["table-delimiter"] = "line",
  ["figure-delimiter"] = "line",
  ["small-notes"] = false,
  ["lettered-footnotes"] = false,
  ["supplement-label"] = "Table S1",
  ["references"] = "apa",
}

local CHANGES = {
  apa = {},
  ama = {
    ["title-page"] = "word-count",
    ["running-head"] = "as-typed",
    ["heading-1"] = "bold",
    ["heading-2"] = "bold italic",
    ["heading-3"] = "italic",
    ["table-delimiter"] = "period",
    ["figure-delimiter"] = "period",
    ["small-notes"] = true,
    ["lettered-footnotes"] = true, -- since its citations are raised numbers
    ["supplement-label"] = "eTable 1",
    ["references"] = "ama",
  },
  economics = {
    ["title-page"] = "none",
    ["running-head"] = "none",
    ["line-spacing"] = "1.5",
    ["heading-2"] = "italic center",
    ["heading-3"] = "italic",
    ["numbered-headings"] = true,
    ["caption"] = "center",
    ["table-delimiter"] = "dash",
    ["figure-delimiter"] = "period",
    ["small-notes"] = true,
    ["references"] = "chicago",
  },
}

local LOOKS = List({ "bold", "italic", "center", "plain" })
local DELIMITERS = List({ "line", "period", "dash", "colon" })
local CHOICES = {
  ["title-page"] = List({ "author-note", "word-count", "none" }),
  ["running-head"] = List({ "capitals", "as-typed", "none" }),
  ["line-spacing"] = List({ "1", "1.5", "2" }),
  ["table-delimiter"] = DELIMITERS,
  ["figure-delimiter"] = DELIMITERS,
  ["references"] = List({ "apa", "ama", "chicago" }),
}
local LABEL = "^([%a ]*)Table (%a*)1$"

local function refuse(message, ...)
  io.stderr:write("ERROR: " .. message:format(...) .. "\n")
  os.exit(1)
end

local function names(record)
  local keys = List()
  for key in pairs(record) do
    keys:insert(key)
  end
  keys:sort()
  return table.concat(keys, ", ")
end

local function is_mapping(value)
  return pandoc.utils.type(value) == "table"
end

local function checked(field, value)
  if APA[field] == nil then
    refuse("A journal style's layout has no field '%s'. Choose from %s.", field, names(APA))
  end
  local text, fits, wanted = stringify(value), true, nil
  if type(APA[field]) == "boolean" then
    fits, wanted = type(value) == "boolean", "true or false"
  elseif CHOICES[field] then
    fits, wanted = CHOICES[field]:includes(text), "one of " .. table.concat(CHOICES[field], ", ")
  elseif field == "supplement-label" then
    fits, wanted = text:match(LABEL), "the first table's name, such as Table S1 or eTable 1"
  else
    wanted = "any of the words " .. table.concat(LOOKS, ", ")
    fits = pandoc.utils.type(value) == "Inlines"
    for word in text:gmatch("%S+") do
      fits = fits and LOOKS:includes(word)
    end
  end
  if not fits then
    refuse("The %s of a journal style's layout is %s, not '%s'.", field, wanted, text)
  end
  if type(value) == "boolean" then
    return value
  end
  return text
end

--- One `journal-style` under another, as Quarto merges them.
function M.merged(under, over)
  if not (is_mapping(under) and is_mapping(over)) then
    return over == nil and under or over
  end
  for key, value in pairs(over) do
    under[key] = M.merged(under[key], value)
  end
  return under
end

--- The fields above, with the base style's `name`. In a supplement, `before_name` goes before
--- "Table" or "Figure", and `before_number` before its number.
function M.of(meta)
  local option = meta["journal-style"]
  option = is_mapping(option) and option or { base = option }
  local name = stringify(option.base == nil and "" or option.base):lower():gsub("^$", "apa")
  if not CHANGES[name] then
    refuse("There is no journal style '%s'. Choose from %s.", name, names(CHANGES))
  elseif option.layout ~= nil and not is_mapping(option.layout) then
    refuse("A journal style's layout is a mapping, with fields from %s.", names(APA))
  end
  local layout = M.merged(M.merged({ name = name }, APA), CHANGES[name])
  for field, value in pairs(option.layout or {}) do
    layout[field] = checked(field, value)
  end
  layout.before_name, layout.before_number = (meta["supplement-to"] and layout["supplement-label"] or "Table 1"):match(LABEL)
  return layout
end

return M
