-- After Quarto has numbered the floats: lettered numbers (Table A1, eFigure 1), the reference
-- list, floats at the end, appendices, and each float's page.

local heights = require("./manuscript/heights")
local layouts = require("./manuscript/layouts")
local pages = require("./manuscript/pages")
local units = require("./manuscript/units")
local writers = require("./manuscript/writers")

local document_letter, before_name, floats_at_end = "", "", false
local letter, counts, numbers = "", {}, {}
local tables, figures = pandoc.Blocks({}), pandoc.Blocks({})
local has_citations, has_floats, paper = false, false, nil

local function appendix_letter(block)
  return block.t == "Header" and block.attributes["appendix-letter"] or nil
end

local read_options = {
  Meta = function(meta)
    local layout = layouts.of(meta)
    heights.use(layout)
    document_letter, before_name = layout.before_number, layout.before_name
    letter, floats_at_end = document_letter, meta["floats-at-end"]
    has_citations, paper = meta.nocite ~= nil, writers.paper(meta)
  end,
}

--- A table's first note hangs from its title, so a caption that replaces that takes its letter.
local function keep_mark(float)
  quarto.utils.as_blocks(float.content or {}):walk({
    Div = function(div)
      local mark, title = div.attributes["apa-mark"], quarto.utils.as_inlines(float.caption_long or {})
      local last = title[#title]
      if mark and last and not (last.t == "Superscript" and pandoc.utils.stringify(last):sub(-1) == mark) then
        float.caption_long = pandoc.Plain(title .. pandoc.Inlines({ pandoc.Superscript(mark) }))
      end
    end,
  })
end

local renumber = {
  Header = function(heading)
    if appendix_letter(heading) then
      letter, counts = document_letter .. appendix_letter(heading), {}
    end
  end,
  FloatRefTarget = function(float)
    if float.order and not float.parent_id then
      counts[float.type] = (counts[float.type] or 0) + 1
      numbers[float.identifier] = letter .. counts[float.type]
      float.order.order = letter == "" and float.order.order or numbers[float.identifier]
      has_floats = true
      keep_mark(float)
      float.in_main_text = letter == document_letter
      return float
    end
  end,
}

local function renamed(word)
  local is_name = word.t == "Str" and (word.text == "Table" or word.text == "Figure")
  return is_name and pandoc.Str(before_name .. word.text) or word
end

local follow_numbers = {
  -- Typst and LaTeX work out their own references; Word and HTML have them as links.
  Link = function(link)
    local number = link.classes:includes("quarto-xref") and numbers[link.target:sub(2)]
    if number then
      link.content[#link.content] = pandoc.Str(number)
      link.content[1] = #link.content > 1 and renamed(link.content[1]) or link.content[1]
      return link
    end
  end,
  -- In Typst the word follows the reference's opening, and in LaTeX it comes two places before.
  Inlines = function(inlines)
    for i, raw in ipairs(before_name ~= "" and inlines or {}) do
      local label = raw.t == "RawInline" and raw.text:match("^[#\\]ref[({]<?([^>}]*)")
      local at = writers.format == "typst" and i + 1 or i - 2
      if numbers[label] and inlines[at] then
        inlines[at] = renamed(inlines[at])
      end
    end
    return before_name ~= "" and inlines or nil
  end,
  Cite = function()
    has_citations = true
  end,
}

local function is_references(block)
  local id = (block.t == "Header" or block.t == "Div") and block.identifier
  return id == "refs" or id == "references"
end

--- Start the reference list on a page of its own, adding whichever of its two parts is missing.
local function with_references(blocks)
  local list = pandoc.Div({}, { id = "refs" })
  local heading = pandoc.Header(1, "References", { id = "references" })
  local found, at = blocks:find_if(is_references)
  if not found then
    return has_citations and blocks .. writers.new_page() .. pandoc.Blocks({ heading, list }) or blocks
  end
  if found.t == "Header" and not blocks:find_if(is_references, at + 1) then
    blocks:insert(at + 1, list)
  elseif found.t == "Div" and at > 1 and blocks[at - 1].t == "Header" then
    at = at - 1
  elseif found.t == "Div" then
    blocks:insert(at, heading)
  end
  blocks:insert(at, writers.new_page()[1])
  return blocks
end

local collect_floats = {
  FloatRefTarget = function(float, node)
    if floats_at_end and float.in_main_text then
      local collected = float.type == "Table" and tables or figures
      collected:extend(writers.new_page() .. pandoc.Blocks({ node }))
      return {}
    end
  end,
}

local arrange = {
  Pandoc = function(doc)
    local text, appendices = pandoc.Blocks({}), pandoc.Blocks({})
    for _, block in ipairs(doc.blocks) do
      if appendix_letter(block) then
        appendices:extend(writers.new_page() .. writers.restart_numbers(document_letter .. appendix_letter(block)))
      end
      local belongs_to_text = #appendices == 0 or is_references(block)
      table.insert(belongs_to_text and text or appendices, block)
    end
    local numbering = document_letter ~= "" and writers.restart_numbers(document_letter) or pandoc.Blocks({})
    doc.blocks = numbering .. with_references(text) .. tables .. figures .. appendices
    return doc
  end,
}

local mark_floats = { FloatRefTarget = function(float, node) return units.mark(float, node, paper) end }
local place_floats = { Pandoc = function(doc) return has_floats and pages.arrange(doc) or nil end }

if writers.format == "html" then
  return { read_options, renumber, follow_numbers, collect_floats, arrange }
end
return { read_options, renumber, follow_numbers, collect_floats, arrange, mark_floats, place_floats }
