-- Word keeps the running head, paper size and line numbers in its reference document, so that
-- document is assembled for each render from the XML files beside this one.

local M = {}

-- The `reference-doc` of _extension.yml. Pandoc looks in its media bag before it looks on disk.
local NAME = "glmreport-reference.docx"
local PAGES = { letter = { 12240, 15840 }, a4 = { 11906, 16838 } } -- in twentieths of a point
local MARGIN = 1440
local PARTS = {
  ["[Content_Types].xml"] = "content-types.xml",
  ["word/_rels/document.xml.rels"] = "relationships.xml",
  ["word/document.xml"] = "page.xml",
  ["word/header1.xml"] = "header.xml",
  ["word/settings.xml"] = "settings.xml",
  ["word/styles.xml"] = "styles.xml",
}

local function escaped(value)
  local entities = { ["&"] = "&amp;", ["<"] = "&lt;", [">"] = "&gt;", ['"'] = "&quot;" }
  return (pandoc.utils.stringify(value):gsub('[&<>"]', entities))
end

function M.supply(meta)
  local width, height = table.unpack(PAGES[meta.papersize])
  local values = {
    font = escaped(meta.mainfont or "Times New Roman"),
    head = escaped(meta["running-head"]),
    lines = meta["line-numbers"] and '<w:lnNumType w:countBy="1" w:restart="continuous"/>' or "",
    page = ('w:w="%d" w:h="%d"'):format(width, height),
    width = width - 2 * MARGIN,
  }
  local entries = {}
  for part, source in pairs(PARTS) do
    local file = assert(io.open(quarto.utils.resolve_path("word/" .. source), "rb"))
    local xml = file:read("a"):gsub("<!%-%-.-%-%->", ""):gsub("{(%a+)}", values)
    file:close()
    table.insert(entries, pandoc.zip.Entry(part, xml))
  end
  pandoc.mediabag.insert(NAME, nil, pandoc.zip.Archive(entries):bytestring())
end

return M
