-- Word keeps the running head, paper size and line numbers in its reference document, so that
-- document is assembled for each render from the XML files beside this one.

local layouts = require("../manuscript/layouts")
local looks = require("../manuscript/looks")
local sections = require("./sections")
local writers = require("../manuscript/writers")
local M = {}

-- The `reference-doc` of _extension.yml. Pandoc looks in its media bag before it looks on disk.
local NAME = "glmreport-reference.docx"
local PARTS = {
  ["[Content_Types].xml"] = "content-types.xml",
  ["word/_rels/document.xml.rels"] = "relationships.xml",
  ["word/document.xml"] = "page.xml",
  ["word/header1.xml"] = "header.xml",
  ["word/header2.xml"] = "header.xml",
  ["word/settings.xml"] = "settings.xml",
  ["word/styles.xml"] = "styles.xml",
}

local function escaped(value)
  local entities = { ["&"] = "&amp;", ["<"] = "&lt;", [">"] = "&gt;", ['"'] = "&quot;" }
  return (pandoc.utils.stringify(value):gsub('[&<>"]', entities))
end

function M.supply(meta)
  local paper = writers.paper(meta)
  local values = looks.for_word(layouts.of(meta))
  values.font = escaped(meta.mainfont or "Times New Roman")
  values.head = escaped(meta["running-head"])
  values.section = sections.properties(paper, false)
  local entries = {}
  for part, source in pairs(PARTS) do
    values.width = math.floor(20 * (part == "word/header2.xml" and paper.height or paper.room) + 0.5)
    local file = assert(io.open(quarto.utils.resolve_path("word/" .. source), "rb"))
    local xml = file:read("a"):gsub("<!%-%-.-%-%->", ""):gsub("{(%a+)}", values)
    file:close()
    table.insert(entries, pandoc.zip.Entry(part, xml))
  end
  pandoc.mediabag.insert(NAME, nil, pandoc.zip.Archive(entries):bytestring())
end

return M
