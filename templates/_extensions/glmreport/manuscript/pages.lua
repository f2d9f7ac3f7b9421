-- Finds each table and figure its page, so that the text leaves no gap before it.
--
-- Typst and LaTeX can float one that fits an upright page. Word cannot, and none of them can float
-- one that runs over pages or needs its page turned. So the pages are estimated here, and such a
-- float waits, in its order, for a later paragraph at which there is room.

local heights = require("./heights")
local units = require("./units")
local writers = require("./writers")
local M = {}

-- Typst and LaTeX put no leading above a page's first line, which then fills this much.
local FIRST_LINE = { typst = 7.8, latex = 12.6 }
-- What a long float needs for its title and first rows, where they are not known.
local OPENING = 220.8
local MOST_DOUBT = 110.4
-- The share of a page after which it may end early, when several floats are waiting.
local FULL_ENOUGH = 0.5

local LINE, paper, room, page_height
local written, waiting, floating
local filled, turned, page_is_due
-- How far `filled` may be out. It grows with each page since the last forced break.
local doubt

--- Floats that the typesetter is holding take the top of each new page.
local function next_page()
  filled, doubt = 0, math.min(doubt + LINE / 3, MOST_DOUBT)
  while floating[1] and (filled == 0 or filled + floating[1] <= page_height) do
    filled = filled + floating:remove(1)
  end
end

local function fill_whole(height)
  while filled > 0 and filled + height > page_height do
    next_page()
  end
  filled = filled + height
end

--- Rows, unlike lines, have no leading to spare, and each new page repeats their headings.
local function fill_pieces(unit)
  for i, piece in ipairs(unit.pieces) do
    local space_after = i == #unit.pieces and LINE / 2 or 0
    if filled > 0 and filled + piece - space_after > (turned and paper.room or paper.height) then
      next_page()
      filled = filled + (i > 1 and unit.head or 0)
    end
    filled = filled + piece
  end
end

--- A line at a time, with at least two at either end.
local function fill_lines(height)
  while height > 0 do
    local part = height < 4 * LINE - 1 and height or 2 * LINE
    fill_whole(part)
    height = height - part
    while height >= 3 * LINE - 1 and filled + LINE <= page_height do
      filled, height = filled + LINE, height - LINE
    end
  end
end

local function let_floats_land()
  while floating[1] do
    next_page()
  end
end

local function end_page()
  let_floats_land()
  filled, doubt = 0, LINE
end

local function write(unit)
  if unit.landscape ~= turned then
    written:extend(writers.turn_page(paper, unit.landscape))
    end_page()
  elseif page_is_due then
    written:extend(writers.new_page())
    end_page()
  end
  turned, page_is_due = unit.landscape, false
  if unit.floats then
    written:extend(writers.floating(unit.blocks))
    if floating[1] or filled + unit.height > page_height then
      floating:insert(unit.height)
    else
      filled = filled + unit.height
    end
    return
  end
  if unit.stops_floats then
    written:extend(writers.land_floats())
    let_floats_land()
  end
  written:extend(unit.blocks)
  if unit.pieces then
    fill_pieces(unit)
  else
    -- A heading needs two lines of its text under it.
    if unit.blocks[1].t == "Header" and filled + math.min(unit.height, 3 * LINE) > page_height then
      next_page()
    end
    fill_lines(unit.height)
  end
  if unit.ends_page then
    end_page()
  end
end

--- Whether a float does better before this text than after it.
local function is_due(float, text)
  local left = page_height - filled - doubt
  if float.floats or (float.landscape and (turned or filled == 0)) then
    return true
  elseif floating[1] then
    return false
  elseif float.landscape then
    -- Too near the foot, the text may have run over, and a break would leave its page almost empty.
    return left >= 0 and text.height > left
  end
  local need = float.pieces and float.pieces[1] or OPENING
  if turned or float.has_waited or need <= left + doubt / 2 then
    return true
  elseif waiting[2] and filled > FULL_ENOUGH * page_height then
    return true -- or the text would run further ahead of its tables
  end
  -- A tall one cannot share the next page with the end of this text.
  local carried = text.height - (page_height - filled)
  float.has_waited = carried > 0
  return text.height > left and math.max(carried, 0) + 2 * LINE + need > page_height
end

--- Nobody edits a PDF, so there a long paragraph can run up to a turned page and on after it.
local function write_what_fits(text)
  local lines = math.floor((page_height - filled - doubt) / LINE)
  if writers.format ~= "docx" and lines >= 2 and not turned and filled > 0 then
    local first, rest = units.divide(text, lines, room)
    if first then
      write(first)
      return rest
    end
  end
  return text
end

local function release(text)
  while waiting[1] and (not text or is_due(waiting[1], text)) do
    text = text and waiting[1].landscape and write_what_fits(text) or text
    write(waiting:remove(1))
  end
  return text
end

--- The document with its floats placed. `units.mark` must have been through it.
function M.arrange(doc)
  LINE, paper = heights.LINE, writers.paper(doc.meta)
  room, page_height = paper.room, paper.height + LINE - (FIRST_LINE[writers.format] or LINE)
  written, waiting, floating = pandoc.Blocks({}), pandoc.List({}), pandoc.List({})
  filled, doubt, turned, page_is_due = 0, LINE, false, false
  for _, unit in ipairs(units.of(doc, paper)) do
    if unit.is_new_page then
      release()
      page_is_due, filled = true, 0
    elseif unit.is_blank then
      written:extend(unit.blocks)
    elseif unit.moves and not page_is_due then
      waiting:insert(unit)
    else
      write(release(not unit.stops_floats and unit or nil) or unit)
    end
  end
  release()
  if turned then
    written:extend(writers.end_turned(paper, doc.meta))
  end
  doc.blocks = written
  return doc
end

return M
