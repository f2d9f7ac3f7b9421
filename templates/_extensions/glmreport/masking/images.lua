-- Images without their file names and their metadata, where cameras and editors name the owner.

local images = require("../manuscript/images")
local M = {}

local PNG_TEXT = { tEXt = true, zTXt = true, iTXt = true, eXIf = true, caBX = true }

local function png(bytes)
  local kept, at = { bytes:sub(1, 8) }, 9
  while at + 11 <= #bytes do
    local length, name = string.unpack(">I4c4", bytes, at)
    kept[#kept + 1] = PNG_TEXT[name] and "" or bytes:sub(at, at + length + 11)
    at = at + length + 12
  end
  return table.concat(kept)
end

--- Of an Exif segment, only the tag that says which way up a photograph is.
local function orientation(segment)
  local turn = segment:match("\1\18\0\3\0\0\0\1\0(.)") or segment:match("\18\1\3\0\1\0\0\0(.)\0")
  local exif = turn and "Exif\0\0MM\0*\0\0\0\8\0\1\1\18\0\3\0\0\0\1\0" .. turn .. "\0\0\0\0\0\0"
  return exif and "\xFF\xE1" .. string.pack(">I2", #exif + 2) .. exif or ""
end

local function jpeg(bytes)
  local kept, at = { bytes:sub(1, 2) }, 3
  while at + 3 <= #bytes and bytes:byte(at + 1) ~= 0xDA do -- where the picture itself starts
    local marker, length = string.unpack(">xBI2", bytes, at)
    local segment = bytes:sub(at, at + length + 1)
    local is_text = marker == 0xE1 or marker == 0xEB or marker == 0xED or marker == 0xFE
    kept[#kept + 1] = is_text and orientation(segment) or segment
    at = at + length + 2
  end
  return table.concat(kept) .. bytes:sub(at)
end

local function svg(text)
  text = text:gsub("<!%-%-.-%-%->", ""):gsub("<metadata[^>]*/>", ""):gsub("<metadata.-</metadata>", "")
  return (text:gsub('%ssodipodi:doc%l+="[^"]*"', ""):gsub('%sinkscape:export%-filename="[^"]*"', ""))
end

local CLEANERS = { ["image/png"] = png, ["image/jpeg"] = jpeg, ["image/svg+xml"] = svg }

local function fetched(source)
  local found, mime, bytes = pcall(pandoc.mediabag.fetch, source)
  if not found and source:match("^/") and quarto.project.directory then
    found, mime, bytes = pcall(pandoc.mediabag.fetch, quarto.project.directory .. source)
  end
  return found and (mime or ""), bytes
end

function M.Image(image)
  local mime, bytes = fetched(image.src)
  if not mime then
    return nil -- Quarto reports it
  end
  return images.store(image, mime, CLEANERS[mime] and CLEANERS[mime](bytes) or bytes)
end

return M
