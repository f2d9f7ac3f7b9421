-- Before Quarto numbers anything: options, headings, and the pages ahead of the text.

local headings = require("./manuscript/headings")
local options = require("./manuscript/options")
local title_page = require("./manuscript/title-page")
local word = require("./word/reference")
local writers = require("./manuscript/writers")

--- Word cannot tell a quotation's later paragraphs, which are indented, from its first.
local function indent_later_paragraphs(quotation)
  for i = 2, #quotation.content do
    if quotation.content[i].t == "Para" then
      quotation.content[i] = writers.styled("Next Block Text", { quotation.content[i] })[1]
    end
  end
  return quotation
end

function Pandoc(doc)
  options.complete(doc.meta)
  doc = headings.apply(doc)
  doc.blocks = title_page.blocks(doc.meta) .. doc.blocks
  title_page.forget_authors(doc.meta)
  if writers.format == "docx" then
    word.supply(doc.meta)
    doc = doc:walk({ BlockQuote = indent_later_paragraphs })
  end
  return doc
end
