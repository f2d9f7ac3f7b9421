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
  end
end

return M
