-- Images, where a format cannot take them as they come.
--
-- Typst and LaTeX need an embedded image as a file. Quarto would put it in a folder that all
-- formats share and that the first one to finish deletes, so it goes with the format's own figures.

local writers = require("./writers")
local M = {}

local FOLDERS = { typst = "figure-typst", latex = "figure-pdf" }

function M.Image(image)
  if FOLDERS[writers.format] and image.src:match("^data:image/png;") then
    local _, bytes = pandoc.mediabag.fetch(image.src)
    local stem = pandoc.path.split_extension(pandoc.path.filename(quarto.doc.input_file))
    local folder = stem .. "_files/" .. FOLDERS[writers.format]
    pandoc.system.make_directory(folder, true)
    image.src = folder .. "/" .. pandoc.utils.sha1(bytes) .. ".png"
    local file = assert(io.open(image.src, "wb"))
    file:write(bytes)
    file:close()
    return image
  elseif writers.format == "typst" and not image.src:find("://") then
    -- Pandoc escapes the spaces in a file's name, and Typst would look for it so.
    image.src = image.src:gsub("%%20", " ")
    return image
  end
end

local described = {}

--- Pandoc gives a Word picture its source as a description: a path, which can name the author, or
--- the whole of an embedded image. So each picture is filed under its alt text.
function M.describe(image)
  local found, kind, bytes = pcall(pandoc.mediabag.fetch, image.src)
  if not found then
    return nil -- Pandoc warns of it
  end
  local alt = image.attributes["fig-alt"]
  image.caption = alt and pandoc.Inlines(alt) or image.caption
  local name = pandoc.utils.stringify(image.caption):match("%S.*") or "Image"
  while (described[name] or bytes) ~= bytes do
    name = name .. " "
  end
  described[name], image.src = bytes, name
  pandoc.mediabag.insert(name, kind, bytes)
  return image
end

return M
