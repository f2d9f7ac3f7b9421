-- LaTeX looks in no other font for a character that the main one lacks, so text in other scripts
-- is marked for scripts.tex to find it one.

-- Armenian to Khmer, and then Chinese, Japanese and Korean.
local RANGES = { { 0x0530, 0x17FF }, { 0x2E80, 0xD7FF }, { 0xF900, 0xFAFF }, { 0xFF00, 0xFFEF }, { 0x20000, 0x3FFFF } }

local is_needed = false

local function is_other(code)
  for _, range in ipairs(RANGES) do
    if code >= range[1] and code <= range[2] then
      return true
    end
  end
  return false
end

--- The text as pieces, each written by `latin` or by `other`. Nil if it is all Latin.
local function marked(text, latin, other)
  if not text:find("[\xD4-\xE1\xE3-\xF0]") then
    return nil
  end
  local pieces, from, inside = pandoc.List({}), 1, false
  local function close(at)
    local piece = text:sub(from, at - 1)
    pieces:insert(inside and other(("\\apascript{%d}{%s}"):format(utf8.codepoint(piece), piece)) or latin(piece))
    is_needed, from, inside = is_needed or inside, at, not inside
  end
  for at, code in utf8.codes(text) do
    if is_other(code) ~= inside then
      close(at)
    end
  end
  close(#text + 1)
  return pieces
end

local function in_raw(raw)
  local pieces = raw.format == "latex" and marked(raw.text, tostring, tostring)
  if pieces then
    raw.text = table.concat(pieces)
    return raw
  end
end

return {
  Str = function(word)
    return marked(word.text, pandoc.Str, function(code) return pandoc.RawInline("latex", code) end)
  end,
  RawBlock = in_raw,
  Pandoc = function()
    if is_needed then
      quarto.doc.include_file("in-header", "latex/scripts.tex")
    end
  end,
}
