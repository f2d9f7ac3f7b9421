-- Images, where a format cannot take them as they come.
--
-- Typst and LaTeX need an embedded image as a file. Quarto would put it in a folder that all
-- formats share and that the first one to finish deletes, so it goes with the format's own figures.

local writers = require("./writers")
local M = {}

local FOLDERS = { typst = "figure-typst", latex = "figure-pdf" }
local ENDINGS = { ["image/png"] = ".png", ["image/jpeg"] = ".jpg", ["image/svg+xml"] = ".svg" }
local TEXT_WIDTH = 6.5 -- inches
local PER_INCH = { [""] = 96, px = 96, ["in"] = 1, cm = 2.54, mm = 25.4, pt = 72 }

--- Give an image new contents, under a name that is made from them.
function M.store(image, mime, bytes)
  image.src = pandoc.utils.sha1(bytes) .. (ENDINGS[mime] or image.src:match("%.%w+$") or "")
  if FOLDERS[writers.format] then
    local stem = pandoc.path.split_extension(pandoc.path.filename(quarto.doc.input_file))
    local folder = stem .. "_files/" .. FOLDERS[writers.format]
    pandoc.system.make_directory(folder, true)
    image.src = folder .. "/" .. image.src
    pandoc.system.write_file(image.src, bytes)
  else
    pandoc.mediabag.insert(image.src, mime, bytes)
  end
  return image
end

function M.Image(image)
  local amount, unit = (image.attributes.width or ""):match("^(%d+%.?%d*)(%a*)$")
  if writers.format ~= "html" and PER_INCH[unit] and amount / PER_INCH[unit] > TEXT_WIDTH then
    image.attributes.width, image.attributes.height = "100%", nil -- or the page would cut it off
  end
  local is_embedded = FOLDERS[writers.format] and image.src:match("^data:image/png;")
  -- Typst reads nothing from outside the project.
  if is_embedded or (writers.format == "typst" and image.src:match("^[./\\]*%.%.[/\\]")) then
    local found, mime, bytes = pcall(pandoc.mediabag.fetch, image.src)
    return found and M.store(image, mime, bytes) or image
  elseif writers.format == "typst" and not image.src:find("://") then
    -- Pandoc escapes the spaces in a file's name, and Typst would look for it so.
    image.src = image.src:gsub("%%20", " ")
  end
  return image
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
