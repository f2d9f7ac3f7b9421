-- The few things that each output format spells in its own way.

local layouts = require("./layouts")
local sections = require("../word/sections")
local M = {}

local PAPERS = { letter = { 12240, 15840 }, a4 = { 11906, 16838 } } -- in twentieths of a point
local MARGINS = 144

M.format = (quarto.doc.is_format("docx") and "docx")
  or (quarto.doc.is_format("typst") and "typst")
  or (quarto.doc.is_format("latex") and "latex")
  or "html"
M.raw_format = M.format == "docx" and "openxml" or M.format

local function raw(spellings)
  local text = spellings[M.format]
  return pandoc.Blocks(text and { pandoc.RawBlock(M.raw_format, text) } or {})
end

--- Blocks in a named style, such as "Section Label", which each format's style sheet defines.
function M.styled(name, blocks)
  local slug = "apa-" .. name:lower():gsub(" ", "-")
  local environment = slug:gsub("-", "")
  if M.format == "docx" then
    return pandoc.Blocks(pandoc.Div(blocks, { ["custom-style"] = name }))
  elseif M.format == "html" then
    return pandoc.Blocks(pandoc.Div(blocks, { class = slug }))
  end
  return raw({ typst = "#" .. slug .. "[", latex = "\\begin{" .. environment .. "}" })
    .. pandoc.Blocks(blocks)
    .. raw({ typst = "]", latex = "\\end{" .. environment .. "}" })
end

--- One paragraph in a named style.
function M.line(name, inlines)
  return M.styled(name, { pandoc.Para(inlines) })
end

--- A line break that a heading can hold. Pandoc's own would end a Typst heading.
function M.line_break()
  return M.format == "typst" and pandoc.RawInline("typst", "#linebreak();") or pandoc.LineBreak()
end

--- Start a page. Unlike a Word page break, this never leaves a blank page after a full one.
function M.new_page()
  return raw({
    docx = '<w:p><w:pPr><w:pStyle w:val="NewPage"/></w:pPr></w:p>',
    typst = "#pagebreak(weak: true)",
    latex = "\\clearpage",
    html = '<div class="apa-new-page"></div>',
  })
end

--- An empty line.
function M.gap()
  return raw({ docx = "<w:p/>", typst = "#v(apa-line)", latex = "\\vspace{\\baselineskip}", html = "<br>" })
end

--- The paper. `room` and `height` are the points across and down an upright page's text.
function M.paper(meta)
  local twips = PAPERS[pandoc.utils.stringify(meta.papersize)]
  return {
    twips = twips,
    room = twips[1] / 20 - MARGINS,
    height = twips[2] / 20 - MARGINS,
    line_numbers = meta["line-numbers"],
    lettered_footnotes = layouts.of(meta)["lettered-footnotes"],
  }
end

--- Start a page that lies the other way from the last.
function M.turn_page(paper, landscape)
  return raw({
    docx = sections.ending(paper, not landscape),
    typst = "#set page(flipped: " .. tostring(landscape) .. ")",
    latex = landscape and "\\begin{landscape}" or "\\end{landscape}",
  })
end

--- End the document on a landscape page, with no blank one after it.
function M.end_turned(paper, meta)
  meta["last-section"] = raw({ docx = sections.properties(paper, true) })
  return raw({ latex = "\\end{landscape}" })
end

--- A float that the text may pass, if it does not fit where it stands.
function M.floating(blocks)
  return raw({ typst = "#apa-floating[", latex = "\\apafloatingtrue" })
    .. blocks
    .. raw({ typst = "]", latex = "\\apafloatingfalse" })
end

--- Wait for the floats that the text has passed.
function M.land_floats()
  return raw({ typst = "#place.flush()", latex = "\\apalandfloats" })
end

--- Number the tables and figures that follow from 1, after a letter, where the format counts.
function M.restart_numbers(letter)
  local typst = [[
#counter(figure.where(kind: "quarto-float-tbl")).update(0)
#counter(figure.where(kind: "quarto-float-fig")).update(0)
#set figure(numbering: n => "LETTER" + str(n))]]
  local latex = "\\apanumbering{LETTER}"
  return raw({ typst = typst:gsub("LETTER", letter), latex = (latex:gsub("LETTER", letter)) })
end

return M
