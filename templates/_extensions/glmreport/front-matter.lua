-- Before Quarto numbers anything: options, headings, and the pages ahead of the text.

local body = require("./manuscript/body")
local fonts = require("./manuscript/fonts")
local headings = require("./manuscript/headings")
local images = require("./manuscript/images")
local options = require("./manuscript/options")
local title_page = require("./manuscript/title-page")
local word = require("./word/reference")
local writers = require("./manuscript/writers")

function Pandoc(doc)
  options.complete(doc.meta)
  fonts.check(doc.meta)
  doc = headings.apply(doc):walk(body):walk(images)
  doc.blocks = title_page.blocks(doc.meta) .. doc.blocks
  title_page.forget_authors(doc.meta)
  if writers.format == "docx" then
    word.supply(doc.meta)
  end
  return doc
end
