-- Before Quarto numbers anything: options, headings, and the pages ahead of the text.

local body = require("./manuscript/body")
local fonts = require("./manuscript/fonts")
local headings = require("./manuscript/headings")
local images = require("./manuscript/images")
local layouts = require("./manuscript/layouts")
local looks = require("./manuscript/looks")
local options = require("./manuscript/options")
local title_page = require("./manuscript/title-page")
local word = require("./word/reference")
local writers = require("./manuscript/writers")

--- Results that Quarto kept from an earlier render may be in the style of that day.
local function check_results(doc, layout)
  local other
  doc.blocks:walk({
    Div = function(div)
      local name = div.classes:includes("apa-float") and (div.attributes["apa-style"] or "apa")
      other = name and name ~= layout.name and name or other
    end,
  })
  if other then
    local message = "journal-style is %s, but the code made a table or figure in the %s style. Give the "
      .. "option in the YAML, for all formats, and remove any use_style(), `freeze` or `cache`."
    options.warn(message:format(layout.name, other))
  end
end

function Pandoc(doc)
  options.complete(doc.meta)
  fonts.check(doc.meta)
  local layout = layouts.of(doc.meta)
  looks.include(layout, doc.meta)
  check_results(doc, layout)
  doc = headings.apply(doc):walk(body):walk(images)
  doc.blocks = title_page.blocks(doc.meta, doc.blocks) .. doc.blocks
  title_page.forget_authors(doc.meta)
  if writers.format == "docx" then
    word.supply(doc.meta)
  end
  return doc
end
