-- The caption of every table and figure, as the journal style's layout has it.
-- This runs after Quarto has written its captions, so the numbers are Quarto's own.

local images = require("./manuscript/images")
local layouts = require("./manuscript/layouts")
local looks = require("./manuscript/looks")
local scripts = require("./latex/scripts")

local delimiter, font, layout = ":", nil, nil

local function is_float(block)
  return block.t == "Div" and (block.identifier:match("^tbl%-") or block.identifier:match("^fig%-"))
end

--- Part "Table 1: Title" into its number and its title, if the title has a line of its own.
local function split_caption(inlines, float)
  local number, title, found = pandoc.Inlines({}), pandoc.Inlines({}), false
  for _, inline in ipairs(inlines) do
    if not found and inline.t == "Str" and inline.text == delimiter then
      found = true
    elseif not (found and #title == 0 and inline.t == "Space") then
      table.insert(found and title or number, inline)
    end
  end
  if layout.before_name ~= "" and #number > 0 then
    number:insert(1, pandoc.Str(layout.before_name))
  end
  local between = looks.DELIMITERS[layout[float.identifier:match("^tbl") and "table-delimiter" or "figure-delimiter"]]
  if between and #title > 0 then
    return number .. pandoc.Inlines(between) .. title, pandoc.Inlines({})
  end
  return number, title
end

local read_options = {
  Meta = function(meta)
    local chosen = meta.crossref and meta.crossref["title-delim"]
    delimiter = chosen and pandoc.utils.stringify(chosen):match("%S+") or delimiter
    font, layout = meta.mainfont, layouts.of(meta)
  end,
}

-- Word ------------------------------------------------------------------------------------------

local function styled(name, inlines)
  return pandoc.Div(pandoc.Para(inlines), { ["custom-style"] = name })
end

-- LibreOffice starts from a guess at the pages, and can then leave a paragraph behind what it should
-- keep with. It checks again those that hold a field, and this one prints nothing.
local EMPTY_FIELD = '<w:fldSimple w:instr="SET KeepWithNext &quot;&quot;">%s</w:fldSimple>'
local SMALLEST_TYPE = '<w:r><w:rPr><w:sz w:val="2"/></w:rPr></w:r>' -- which adds no depth to a picture

--- A paragraph in a style that keeps it with the next.
local function kept(name, inlines)
  local field = pandoc.RawInline("openxml", EMPTY_FIELD:format(name == "Figure" and SMALLEST_TYPE or ""))
  return styled(name, inlines .. pandoc.Inlines({ field }))
end

local function is_word_caption(block)
  local first = block.t == "Para" and block.content[1]
  return first and first.t == "RawInline" and first.text:find("ImageCaption", 1, true)
end

--- Give the paragraphs that glmreport wrote the styles that only this extension defines.
local function with_styles(raw)
  if raw.text:find("<w:pStyle", 1, true) then
    return nil
  end
  local function style(xml, id)
    return (xml:gsub("<w:pPr>", '%0<w:pStyle w:val="' .. id .. '"/>'))
  end
  local _, last = raw.text:find("^.*</w:tbl>")
  local cells, notes = raw.text:sub(1, last or 0), raw.text:sub((last or 0) + 1)
  if font then
    cells = cells:gsub("<w:rFonts [^>]*>", "")
  end
  return pandoc.RawBlock("openxml", style(cells, "TableText") .. style(notes, "FloatNote"))
end

local function word_float(float)
  local caption, at = float.content:find_if(is_word_caption)
  if caption then
    float.content:remove(at)
  end
  local has_note = false
  float.content = float.content:walk({
    RawBlock = function(raw)
      if raw.format == "openxml" then
        has_note = true
        return with_styles(raw)
      end
    end,
  })
  -- The Figure style keeps an image with what follows, which is wanted only for a note.
  local function picture(paragraph)
    if paragraph.content[1] and paragraph.content[1].t == "Image" then
      return has_note and kept("Figure", paragraph.content) or styled("Lone Figure", paragraph.content)
    end
  end
  float.content = float.content:walk({ Para = picture, Plain = picture })
  if caption then
    caption.content:remove(1)
    local number, title = split_caption(caption.content, float)
    if #title > 0 then
      float.content:insert(1, kept("Float Title", title))
    end
    float.content:insert(1, kept("Float Number", number))
  end
  return float
end

local word = {
  -- Quarto puts each float in a table of one cell, inside which Word cannot repeat headings.
  Table = function(frame)
    local rows = #frame.colspecs == 1 and #frame.bodies == 1 and frame.bodies[1].body
    local float = rows and #rows == 1 and rows[1].cells[1].contents[1]
    return float and is_float(float) and word_float(float) or nil
  end,
}

-- HTML ------------------------------------------------------------------------------------------

local function web_caption(plain, float)
  local number, title = split_caption(plain.content, float)
  if #number > 0 then
    return pandoc.Plain({
      pandoc.Span(number, { class = "apa-float-number" }),
      pandoc.Space(),
      pandoc.Span(title, { class = "apa-float-title" }),
    })
  end
end

local web = {
  Div = function(float)
    if not (is_float(float) and float.classes:includes("quarto-float")) then
      return nil
    end
    local in_caption = false
    return float:walk({
      traverse = "topdown",
      RawBlock = function(raw)
        in_caption = raw.text:match("^<figcaption.*quarto%-float%-caption[ \"]") ~= nil
      end,
      Plain = function(plain)
        return in_caption and web_caption(plain, float) or nil, false
      end,
    })
  end,
}

-- Typst -----------------------------------------------------------------------------------------

local typst = {
  -- A cell's own block would swallow the space around its figure.
  Div = function(div)
    return div.identifier:match("^cell%-fig%-") and div.content or nil
  end,
  -- Typst would turn a hyphen before a digit into a minus sign, which Pandoc does not prevent.
  Str = function(word)
    local before, after = word.text:match("^(%W*)%-(%d.*)")
    return before and { pandoc.Str(before), pandoc.RawInline("typst", "\\-"), pandoc.Str(after) }
  end,
}

-- LaTeX -----------------------------------------------------------------------------------------

-- Pandoc leaves these as they are, and LaTeX reads them as curly quotation marks.
local STRAIGHT = { ["`"] = "\\textasciigrave{}", ['"'] = "\\textquotedbl{}" }

local latex = {
  Str = function(word)
    if not word.text:find('[`"]') then
      return nil
    end
    local pieces = pandoc.Inlines({})
    for text, mark in word.text:gmatch('([^`"]*)([`"]?)') do
      pieces:extend({ pandoc.Str(text), pandoc.RawInline("latex", STRAIGHT[mark] or "") })
    end
    return pieces
  end,
}

-- Typst and LaTeX number their own captions, so they are restyled in the preamble.
if quarto.doc.is_format("docx") then
  return { read_options, word, { Image = images.describe } }
elseif quarto.doc.is_format("html") then
  quarto.doc.add_html_dependency({ name = "glmreport-floats", stylesheets = { "floats.css" } })
  return { read_options, web }
elseif quarto.doc.is_format("typst") then
  -- Not as this file is loaded, which would put it ahead of the looks that it uses.
  return { typst, { Meta = function() quarto.doc.include_file("in-header", "floats.typ") end } }
elseif quarto.doc.is_format("latex") then
  quarto.doc.include_file("in-header", "floats.tex")
  return { latex, scripts }
end
return {}
