-- Once the tables and figures have their numbers: what each is called, for `glmreport render` to pass
-- to the other document, of a manuscript and its supplement.

local layouts = require("./manuscript/layouts")
local options = require("./manuscript/options")
local stringify = pandoc.utils.stringify

local exchange = os.getenv("GLMREPORT_LABELS")
local words, floats = { tbl = "Table", fig = "Figure" }, pandoc.List()

if not exchange then
  return {
    Str = function(word)
      if word.text:match("^%?@tbl%-") or word.text:match("^%?@fig%-") then
        options.warn("If " .. word.text:sub(2) .. " is in the supplement, or in its manuscript, use `glmreport render`.")
      end
    end,
  }
end

local read_options = {
  Meta = function(meta)
    for kind, word in pairs(words) do
      words[kind] = layouts.of(meta).before_name .. stringify(meta.crossref and meta.crossref[kind .. "-prefix"] or word)
    end
  end,
}

local report = {
  FloatRefTarget = function(float)
    local word = words[float.identifier:match("^%l*")]
    if word and float.order then
      floats:insert({
        label = float.identifier,
        name = word .. "\u{a0}" .. float.order.order,
        title = stringify(float.caption_long or ""),
        parent = float.parent_id,
        panel = float.parent_id and string.char(96 + float.order.order),
      })
    end
  end,
  Pandoc = function()
    for _, float in ipairs(floats) do
      local parent = floats:find_if(function(each) return each.label == float.parent end)
      float.name = parent and parent.name .. " (" .. float.panel .. ")" or float.name
    end
    local file = assert(io.open(exchange .. "/floats.json", "w"))
    file:write(quarto.json.encode(floats))
    file:close()
  end,
}

return { read_options, report }
