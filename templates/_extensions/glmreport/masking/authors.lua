-- The words that identify the authors, and whether a text has one. The match is generous, since
-- it decides only what happens out of a reader's sight.

local stringify = pandoc.utils.stringify
local M = {}

local FIELDS = "author authors name literal given family email orcid affiliation affiliations institute"
local GENERIC = [[ and author center centre college da de del den department der di dr du first for
  institute la le national of psychology research school science sciences second state statistics
  the third university van von ]]
local PLAIN = { ["ø"] = "o", ["ł"] = "l", ["đ"] = "d", ["ı"] = "i", ["ß"] = "ss", ["’"] = "", ["'"] = "" }
local SPELT_OUT = { ["ä"] = "ae", ["ö"] = "oe", ["ü"] = "ue", ["ø"] = "oe", ["å"] = "aa", ["æ"] = "ae" }

--- In lower case and without accents, which Pandoc removes when it makes a heading's identifier.
local function folded(text)
  return (pandoc.text.lower(text):gsub(utf8.charpattern, function(character)
    if PLAIN[character] or #character == 1 then
      return PLAIN[character]
    elseif character:match("^\xCC") then -- a combining accent
      return ""
    end
    local base = pandoc.read("# x" .. character, "markdown+ascii_identifiers").blocks[1].identifier
    return #base > 1 and base:sub(2) or character
  end))
end

local function collect(value, field, words)
  local kind = pandoc.utils.type(value)
  if kind == "List" then
    for _, item in ipairs(value) do
      collect(item, field, words)
    end
  elseif kind == "table" or kind == "Meta" then
    for key in FIELDS:gmatch("%S+") do
      collect(value[key], key, words)
    end
  elseif value ~= nil and field == "orcid" then
    words:insert(stringify(value):match("[^/]*$"):lower())
  elseif value ~= nil and field == "email" then
    words:insert(folded(stringify(value):match("[^@]*")))
  elseif value ~= nil then
    local text = pandoc.text.lower(stringify(value))
    for word in folded(text .. " " .. text:gsub(utf8.charpattern, SPELT_OUT)):gmatch("[a-z\128-\255]+") do
      if #word > 1 and not GENERIC:find("%s" .. word .. "%s") then
        words:insert(word)
      end
    end
  end
end

function M.words(...)
  local words = pandoc.List()
  for _, meta in ipairs({ ... }) do
    collect(meta, nil, words)
  end
  return words:filter(function(word) return word ~= "" end)
end

--- A short name counts only as a word of its own, or with one letter more, as in "jli".
function M.are_in(text, words)
  local decoded = text:gsub("%%(%x%x)", function(code) return string.char(tonumber(code, 16)) end)
  text = utf8.len(decoded) and decoded or text
  local whole, spaced = folded(text), folded((text:gsub("(%l)(%u)", "%1 %2")))
  return words:find_if(function(word)
    if #word > 3 or not word:match("^%l+$") then
      return whole:find(word, 1, true)
    end
    return spaced:find("%f[%l]%l?" .. word .. "%f[%L]")
  end) ~= nil
end

return M
