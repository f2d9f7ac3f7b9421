-- Word, Typst and browsers put another font in the place of a missing one without a word.

local options = require("./options")
local stringify = pandoc.utils.stringify
local M = {}

function M.check(meta)
  if not meta.mainfont or quarto.doc.is_format("latex") then -- LaTeX stops, and names the font
    return
  end
  local arguments, folders = pandoc.List({ "fonts" }), meta["font-paths"]
  for _, folder in ipairs(pandoc.utils.type(folders) == "List" and folders or { folders }) do
    arguments:extend({ "--font-path", stringify(folder) })
  end
  local font = stringify(meta.mainfont)
  for installed in pandoc.pipe(quarto.paths.typst(), arguments, ""):gmatch("[^\r\n]+") do
    if installed:lower() == font:lower() then
      return
    end
  end
  options.warn("mainfont '" .. font .. "' is not installed, so another font stands in. Check its name, or install it.")
end

return M
