-- The document as units, between which a float may stand: a heading with its paragraph, a
-- paragraph with its list, a float.
--
-- A unit has `blocks` and a `height`. One that `has_float` may need a `landscape` page, or be one
-- that `splits` over pages, in `pieces`. It `moves` if it is a float alone, and `floats` if the typesetter can
-- move it. One that `is_blank` prints nothing, as with a comment. No float passes one that
-- `stops_floats`.

local heights = require("./heights")
local writers = require("./writers")
local M = {}

local MARK = "apa-placed"
local FOLLOWERS = pandoc.List({ "BlockQuote", "BulletList", "OrderedList" })
local CLOSERS = { "^%]", "^\\end{", "^#apa%-continuation" }
local PAGE_BREAKS = { 'w:br w:type="page"', "^#pagebreak", "^\\newpage", "^\\clearpage" }

local function contains(blocks, element, class)
  local found = false
  pandoc.Blocks(blocks):walk({
    [element] = function(node) found = found or not class or node.classes:includes(class) end,
  })
  return found
end

local function is_marked(block)
  return block.t == "Div" and block.classes:includes(MARK)
end

local function is_raw(block, patterns)
  return block.t == "RawBlock" and block.format == writers.raw_format
    and (not patterns or pandoc.List(patterns):find_if(function(pattern) return block.text:find(pattern) end) ~= nil)
end

--- A filter that wraps each float in a div with its height, since only a filter can see into one.
function M.mark(float, node, paper)
  if float.parent_id or not float.content or not (float.type == "Table" or float.type == "Figure") then
    return nil
  end
  local content = quarto.utils.as_blocks(float.content)
  local room = contains(content, "Div", "apa-landscape") and paper.height or paper.room
  local columns = tonumber(float.attributes["layout-ncol"]) or 1
  local height = heights.caption(float, room) + heights.of(content, room / columns) / columns
  return pandoc.Div({ node }, { class = MARK, height = tostring(height) })
end

--- Quarto parts neighbouring floats in Word with this, which would stay behind when they move.
local function is_spacer(block)
  return block.t == "Para" and #block.content == 1 and pandoc.utils.stringify(block) == " "
end

local function is_for_typst(block)
  return block.t == "RawBlock" and block.format == "typst" and writers.format ~= "typst"
end

local function is_wrapper(block)
  local function is_styled(class)
    return not (class:find("^cell") or class == "quarto-scaffold")
  end
  return block.t == "Div" and #block.classes > 0 and not block.classes:find_if(is_styled)
end

--- Undo the divs of cells, which would tie a float to its code and keep Typst from floating it.
local function unwrapped(blocks)
  local flat = pandoc.Blocks({})
  for _, block in ipairs(blocks) do
    if is_wrapper(block) then
      flat:extend(unwrapped(block.content))
    elseif not (is_spacer(block) and #flat > 0 and is_marked(flat[#flat])) and not is_for_typst(block) then
      flat:insert(block)
    end
  end
  return flat
end

--- The blocks as they will read, since citations are set after this.
local function with_citations(blocks, meta)
  local cites = pandoc.Blocks({})
  blocks:walk({ Cite = function(cite) cites:insert(pandoc.Plain({ cite })) end })
  if #cites == 0 then
    return blocks
  end
  local options = { bibliography = meta.bibliography, csl = meta.csl, references = meta.references }
  local bare = pandoc.Pandoc(cites, options):walk({ RawInline = function(raw) return pandoc.Str(raw.text) end })
  bare.meta["suppress-bibliography"] = true
  local set, count = pandoc.utils.citeproc(bare).blocks, 0
  return blocks:walk({
    Cite = function(cite)
      count = count + 1
      cite.content = pandoc.Inlines(pandoc.utils.stringify(set[count]))
      return cite
    end,
  })
end

local function belongs_with(previous, block)
  local opens = writers.format ~= "docx" and is_raw(previous) and not is_raw(previous, { "^%]", "^\\end{" })
  return previous.t == "Header"
    or (opens and not is_raw(previous, PAGE_BREAKS))
    or is_raw(block, CLOSERS)
    or (previous.t == "Para" and FOLLOWERS:includes(block.t))
    or (block.t == "Div" and block.attributes["custom-style"] == "Continuation")
end

--- Swap a table's panels for its landscape form.
local function turned(blocks)
  return blocks:walk({
    Div = function(div)
      if div.classes:includes("apa-landscape") then
        return div:walk({
          RawBlock = function(raw)
            local format = raw.format:match("^landscape%-(.*)")
            return format and pandoc.RawBlock(format, raw.text) or {}
          end,
        })
      end
    end,
  })
end

--- The heights of a float's unbreakable pieces, with its title in the first and its notes in the
--- last, and of the headings that it repeats. Nil for a long one whose rows are not known.
local function in_pieces(blocks, unit)
  local pieces, head, rest = pandoc.List({}), 0, unit.height
  blocks:walk({
    Div = function(div)
      pieces:extend(heights.pieces(div))
      head = tonumber(div.attributes["apa-head"]) or head
    end,
  })
  if not unit.splits or #pieces < 2 then
    return not unit.splits and { unit.height } or nil, 0
  end
  for _, piece in ipairs(pieces) do
    rest = rest - piece
  end
  local title = heights.TITLE
  pieces[1], pieces[#pieces] = pieces[1] + title, pieces[#pieces] + rest - title
  return pieces, head
end

local function described(blocks, paper, top_level)
  local unit = { height = heights.footnotes(blocks, paper.room), landscape = false }
  local shown = blocks:filter(function(block) return not is_raw(block, { "^#show <" }) end)
  local flat = pandoc.Blocks({})
  for _, block in ipairs(blocks) do
    local asked = block.t == "Div" and block.classes:includes("landscape")
    unit.landscape = unit.landscape or asked or (is_marked(block) and contains(block.content, "Div", "apa-landscape"))
    unit.height = unit.height + (is_marked(block) and tonumber(block.attributes.height) or heights.of({ block }, paper.room))
    unit.ends_page = is_raw(block, PAGE_BREAKS)
    flat:extend(asked and block.content or { block })
  end
  unit.has_float = unit.landscape or contains(blocks, "Div", MARK)
  unit.is_blank = unit.height == 0 and not (unit.has_float or unit.ends_page)
  unit.stops_floats = unit.has_float or unit.ends_page
    or blocks:find_if(function(block) return block.t == "Header" and block.level <= top_level end) ~= nil
  unit.moves = #shown == 1 and is_marked(shown[1])
  if unit.has_float then
    -- A Markdown table's height is a rough guess, and LaTeX never floats one.
    local limit = contains(blocks, "Table") and (writers.format == "latex" and 0 or 0.6) or 1.04
    unit.splits = unit.height > limit * paper.height or contains(blocks, "Div", "apa-splits")
    unit.pieces, unit.head = in_pieces(blocks, unit)
    unit.floats = unit.moves and writers.format ~= "docx" and not (unit.splits or unit.landscape)
    flat = flat:walk({ Div = function(div) return is_marked(div) and div.content or nil end })
  end
  unit.blocks = unit.landscape and turned(flat) or flat
  return unit
end

--- The level of the text's main sections, which is 2 for an author who starts from `##`.
local function top_level_of(blocks)
  local level = math.huge
  for _, block in ipairs(blocks) do
    if block.t == "Header" and block.identifier ~= "references" and not block.attributes["appendix-letter"] then
      level = math.min(level, block.level)
    end
  end
  return level
end

function M.of(doc, paper)
  local blocks = unwrapped(doc.blocks)
  local top_level = top_level_of(blocks)
  local new_page = writers.new_page()[1]
  local groups, previous = pandoc.List({}), nil
  for _, block in ipairs(with_citations(blocks, doc.meta)) do
    if not (previous and block ~= new_page and belongs_with(previous, block)) then
      groups:insert(pandoc.Blocks({}))
    end
    groups[#groups]:insert(block)
    previous = block
  end
  return groups:map(function(group)
    return group[1] == new_page and { is_new_page = true } or described(group, paper, top_level)
  end)
end

--- A unit's first `lines` lines and the rest, if it ends in a paragraph that can be cut there.
function M.divide(unit, lines, room)
  local before = unit.blocks:clone()
  local paragraph = before:remove(#before)
  if paragraph.t ~= "Para" then
    return nil
  end
  local starts = heights.paragraph(paragraph, room)
  local kept = math.min(lines - math.ceil(unit.height / heights.LINE - #starts - 0.01), #starts - 2)
  local cut = kept >= 2 and starts[kept + 1]
  if not cut or cut == 1 then
    return nil
  end
  local words, rest = paragraph.content, (#starts - kept) * heights.LINE
  before:insert(pandoc.Para({ table.unpack(words, 1, cut - 1) }))
  local after = writers.line("Continuation", { table.unpack(words, cut) })
  return { blocks = before, height = unit.height - rest, landscape = false },
    { blocks = after, height = rest, landscape = false }
end

return M
