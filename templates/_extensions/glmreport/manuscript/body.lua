-- Quotations, equations and Markdown tables, where no style sheet can give APA's form.

local writers = require("./writers")
local M = {}

--- Word cannot tell a quotation's later paragraphs, which are indented, from its first.
function M.BlockQuote(quotation)
  for i = 2, #quotation.content do
    if writers.format == "docx" and quotation.content[i].t == "Para" then
      quotation.content[i] = writers.styled("Next Block Text", { quotation.content[i] })[1]
    end
  end
  return quotation
end

local function is_gap_or_label(inline)
  return inline.t == "Space" or inline.t == "SoftBreak" or (inline.t == "Str" and inline.text:match("^{#eq%-"))
end

--- A sentence that carries on after a displayed equation is not indented.
function M.Para(paragraph)
  local pieces, after_equation = pandoc.List({ pandoc.Inlines({}) }), false
  for _, inline in ipairs(paragraph.content) do
    if after_equation and not is_gap_or_label(inline) then
      pieces:insert(pandoc.Inlines({}))
      after_equation = false
    end
    pieces[#pieces]:insert(inline)
    after_equation = after_equation or (inline.t == "Math" and inline.mathtype == "DisplayMath")
  end
  if #pieces > 1 and writers.format ~= "latex" then
    local first = pandoc.Para(pieces:remove(1))
    return pandoc.Blocks({ first }) .. writers.styled("Continuation", pieces:map(pandoc.Para))
  end
end

--- An author's own table fills the line and is single spaced, like those that glmreport makes.
function M.Table(grid)
  grid.colspecs = grid.colspecs:map(function(column)
    return { column[1], column[2] or 1 / #grid.colspecs }
  end)
  if writers.format == "docx" then
    local caption = grid.caption:clone()
    -- The headings keep with the first row, or they and the title could end a page.
    for _, row in ipairs(grid.head.rows) do
      for _, cell in ipairs(row.cells) do
        cell.contents = writers.line("Table Heading", pandoc.utils.blocks_to_inlines(cell.contents))
      end
    end
    grid = grid:walk({ Plain = function(cell) return writers.line("Table Text", cell.content) end })
    grid.caption = caption
    -- Word has no space after a table.
    return { grid, pandoc.RawBlock("openxml", '<w:p><w:pPr><w:pStyle w:val="TableText"/></w:pPr></w:p>') }
  end
  return grid
end

return M
