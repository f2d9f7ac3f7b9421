-- About how much of a page each block fills, in points.

local writers = require("./writers")
local M = {}

-- Times's widths in thousandths of an em, from the space to the tilde.
local WIDTHS = {
  250, 333, 408, 500, 500, 833, 778, 333, 333, 333, 500, 564, 250, 333, 250, 278, 500, 500, 500,
  500, 500, 500, 500, 500, 500, 500, 278, 278, 564, 564, 564, 444, 921, 722, 667, 667, 722, 611,
  556, 722, 722, 333, 389, 722, 611, 889, 722, 722, 556, 722, 667, 556, 611, 722, 722, 944, 722,
  722, 611, 333, 278, 333, 469, 500, 333, 444, 500, 444, 500, 444, 333, 500, 500, 278, 278, 500,
  278, 778, 500, 500, 500, 500, 333, 389, 278, 500, 500, 722, 500, 500, 444, 480, 200, 480, 541,
}
local SIZE, INDENT, SINGLE, SMALL = 12, 36, 13.8, 11.5
local REFERENCE = 38 -- "Table 2"
local AROUND_FLOAT = { docx = 30, typst = 35, latex = 34 }
local ABOVE_TABLE = { docx = 11.8, typst = -0.2, latex = -15.2 }
local layout

local function lines_of_number(kind)
  return layout[kind .. "-delimiter"] == "line" and 1 or 0
end

--- Measure in a layout. `LINE` is a line of its text, and `TITLE` a table's number and a short title.
function M.use(chosen)
  layout, M.LINE = chosen, SINGLE * chosen["line-spacing"]
  M.TITLE = (ABOVE_TABLE[writers.format] or 0) + (1 + lines_of_number("table")) * M.LINE
end

local function text_width(text)
  local thousandths = 0
  for _, code in utf8.codes(text, true) do
    thousandths = thousandths + (WIDTHS[code - 31] or (code == 0xA0 and 250) or (code >= 0x2E80 and 1000) or 520)
  end
  return thousandths * SIZE / 1000
end

--- Lines of `room` points, as the place in `inlines` of the word that starts each.
function M.lines(inlines, room, indent)
  local starts, filled, word, start = { 1 }, indent or 0, 0, 1
  local function end_word()
    if word <= room and filled + word > room then
      table.insert(starts, start)
      filled = 0
    end
    filled, word = filled + word, 0
    while filled > room do -- Chinese has no spaces
      table.insert(starts, start)
      filled = filled - room
    end
    filled = filled + text_width(" ")
  end
  local function read(inline)
    if inline.t == "Space" or inline.t == "SoftBreak" then
      end_word()
    elseif inline.t == "LineBreak" or (inline.t == "Math" and inline.mathtype == "DisplayMath") then
      end_word()
      table.insert(starts, start)
      filled = 0
    elseif inline.t == "RawInline" then
      word = word + (inline.text:match("ref[({]") and REFERENCE / (writers.format == "latex" and 5 or 1) or 0)
    elseif inline.text then
      word = word + text_width(inline.text)
    elseif inline.content and inline.t ~= "Note" then
      inline.content:map(read)
    end
  end
  for i, inline in ipairs(inlines) do
    start = word == 0 and i or start
    read(inline)
  end
  end_word()
  return starts
end

local function picture(image, room)
  local found, _, bytes = pcall(pandoc.mediabag.fetch, image.src)
  local known, size = pcall(pandoc.image.size, found and bytes or "")
  if not known then
    return room * 2 / 3
  end
  local function points(name)
    local number, unit = (image.attributes[name] or ""):match("^([%d.]+)(.*)")
    return number and number * (({ ["in"] = 72, cm = 28.35, mm = 2.835, pt = 1, ["%"] = room / 100 })[unit] or 0.75)
  end
  local width = math.min(points("width") or size.width * 72 / size.dpi_horz, room)
  return points("height") or width * size.height / size.width
end

local function rows(grid, room)
  local all = pandoc.List({}) .. grid.head.rows
  for _, body in ipairs(grid.bodies) do
    all:extend(body.body)
  end
  local height = 0
  for _, row in ipairs(all) do
    local lines = 1
    for _, cell in ipairs(row.cells) do
      lines = math.max(lines, #M.lines(pandoc.utils.blocks_to_inlines(cell.contents), room / #row.cells))
    end
    height = height + lines * SINGLE + 5
  end
  return height
end

--- glmreport's notes are raw in every format, and their words are easiest to find in HTML.
local function notes(raw, room)
  local lines, is_small = 0, layout["small-notes"]
  for note in raw.text:gmatch('<p class="apa%-note".->(.-)</p>') do
    lines = lines + #M.lines(pandoc.Inlines((note:gsub("<.->", ""))), is_small and room * SIZE / 10 or room)
  end
  return lines * (is_small and SMALL or M.LINE)
end

--- The runs of a glmreport table's rows between which a page may end.
function M.pieces(div)
  local pieces = pandoc.List({})
  for piece in (div.attributes["apa-pieces"] or ""):gmatch("%S+") do
    pieces:insert(tonumber(piece))
  end
  return pieces
end

function M.paragraph(block, room)
  return M.lines(block.content, room, block.t == "Para" and INDENT or 0)
end

--- The height of blocks in a column of `room` points, without their footnotes.
function M.of(blocks, room)
  local height = 0
  local function add(points)
    height = height + points
    return nil, false
  end
  local function text(block)
    local image = block.content:find_if(function(inline) return inline.t == "Image" end)
    return add(math.max(image and picture(image, room) or 0, #M.paragraph(block, room) * M.LINE))
  end
  pandoc.Blocks(blocks):walk({
    traverse = "topdown",
    Para = text,
    Plain = text,
    Header = text,
    BlockQuote = function(quotation) return add(M.of(quotation.content, room - INDENT)) end,
    CodeBlock = function(code) return add((select(2, code.text:gsub("\n", "")) + 2.5) * SMALL) end,
    Table = function(grid) return add(rows(grid, room)) end,
    RawBlock = function(raw) return add(raw.format == "html" and notes(raw, room) or 0) end,
    Div = function(div)
      M.pieces(div):map(add)
    end,
  })
  return height
end

function M.footnotes(blocks, room)
  local height = 0
  pandoc.Blocks(blocks):walk({
    Note = function(note)
      height = height + 6 + M.of(note.content, room * SIZE / 10) * SMALL / M.LINE
    end,
  })
  return height
end

--- A float's number and title, and the space around it.
function M.caption(float, room)
  local title = quarto.utils.as_inlines(float.caption_long or pandoc.Inlines({}))
  local own = lines_of_number(float.type:lower())
  return (own + #M.lines(title, room, own == 0 and REFERENCE + SIZE or 0)) * M.LINE + AROUND_FLOAT[writers.format]
end

return M
