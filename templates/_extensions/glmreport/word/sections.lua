-- Word's sections, each of which has its own paper, running head and line numbers.

local M = {}

-- The headers of relationships.xml. They differ in where the page number stands.
local HEADERS = { portrait = "rId1", landscape = "rId2" }
local SECTION = '<w:sectPr><w:headerReference w:type="default" r:id="%s"/>%s'
  .. '<w:pgSz w:w="%d" w:h="%d" w:orient="%s"/>'
  .. '<w:pgMar w:top="1440" w:right="1440" w:bottom="1440" w:left="1440" w:header="720" w:footer="720" w:gutter="0"/>'
  .. "%s</w:sectPr>"

function M.properties(paper, landscape)
  local way = landscape and "landscape" or "portrait"
  local width, height = paper.twips[landscape and 2 or 1], paper.twips[landscape and 1 or 2]
  local lines = paper.line_numbers and '<w:lnNumType w:countBy="1" w:restart="continuous"/>' or ""
  local letters = paper.lettered_footnotes and '<w:footnotePr><w:numFmt w:val="lowerLetter"/></w:footnotePr>' or ""
  return SECTION:format(HEADERS[way], letters, width, height, way, lines)
end

--- The paragraph that ends a section, too small to need a page of its own.
function M.ending(paper, landscape)
  return '<w:p><w:pPr><w:suppressLineNumbers/><w:spacing w:line="20" w:lineRule="exact"/>'
    .. M.properties(paper, landscape)
    .. "</w:pPr></w:p>"
end

return M
