-- Appendix labels, numbers, references to sections, and the run-in headings of levels 4 and 5.

local layouts = require("./layouts")
local writers = require("./writers")
local stringify = pandoc.utils.stringify
local M = {}

--- Label each `# Title {.appendix}`, and return what a reference to each section should say.
local function label_appendices(blocks)
  local appendices = blocks:filter(function(block)
    return block.t == "Header" and block.level == 1 and block.classes:includes("appendix")
  end)
  local names = {}
  for i, heading in ipairs(appendices) do
    local letter = string.char(string.byte("A") + i - 1)
    local label = pandoc.Inlines(#appendices > 1 and "Appendix\u{a0}" .. letter or "Appendix")
    names[heading.identifier] = label
    heading.content = label .. pandoc.Inlines({ writers.line_break() }) .. heading.content
    heading.classes = heading.classes:filter(function(class) return class ~= "appendix" end)
    heading.attributes["appendix-letter"] = letter
  end
  return names
end

local function roman(number)
  local ones = { "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX" }
  return ("X"):rep(number // 10) .. (ones[number % 10] or "")
end

--- Sections I, II and their parts A, B, as far as the appendices. A typed number is replaced.
local function number_sections(blocks, names)
  local section, part, is_numbered = 0, 0, false
  for _, heading in ipairs(blocks:filter(function(block) return block.t == "Header" and block.level <= 2 end)) do
    if heading.attributes["appendix-letter"] then
      break
    end
    local is_plain = heading.classes:includes("unnumbered") or heading.identifier == "references"
    is_numbered = heading.level == 1 and not is_plain or heading.level == 2 and is_numbered
    if is_numbered and not is_plain then
      section, part = section + 2 - heading.level, heading.level == 1 and 0 or part + 1
      local letter = part > 0 and string.char(string.byte("A") + (part - 1) % 26) or nil
      names[heading.identifier] = pandoc.Inlines("Section\u{a0}" .. roman(section) .. (letter or ""))
      local number, words = (letter or roman(section)) .. ".", heading.content:clone()
      if words[2] and (stringify(words[1]) == number or (not letter and stringify(words[1]):match("^[IVX]+%.$"))) then
        words = pandoc.Inlines({ table.unpack(words, 3) })
      end
      heading.content = pandoc.Inlines(number .. " ") .. words
    end
  end
end

--- For a section with no number, `@sec-x` gives the heading's words or "Appendix A".
local function name_sections(doc, names)
  doc:walk({
    Header = function(heading)
      names[heading.identifier] = names[heading.identifier] or heading.content
    end,
  })
  return doc:walk({
    Cite = function(cite)
      local id = cite.citations[1].id
      if #cite.citations == 1 and id:match("^sec%-") and names[id] then
        return pandoc.Link(names[id], "#" .. id)
      end
    end,
  })
end

local function lead_in(heading)
  local words = heading.content .. pandoc.Inlines(stringify(heading.content):match("[.?!]$") and {} or ".")
  local bold = pandoc.Strong(heading.level == 4 and words or { pandoc.Emph(words) })
  return pandoc.Inlines({ pandoc.Span({ bold }, { id = heading.identifier }) })
end

local function run_in(blocks)
  for i = #blocks, 1, -1 do
    if blocks[i].t == "Header" and blocks[i].level >= 4 then
      local words, following = lead_in(blocks[i]), blocks[i + 1]
      local is_heading = following and following.t == "Para" and following.content[1].t == "Span"
        and following.content[1].identifier ~= ""
      if following and following.t == "Para" and not is_heading then
        words:extend(pandoc.Inlines({ pandoc.Space() }) .. blocks:remove(i + 1).content)
      end
      blocks[i] = pandoc.Para(words)
    end
  end
  return blocks
end

function M.apply(doc)
  local names = label_appendices(doc.blocks)
  if layouts.of(doc.meta)["numbered-headings"] then
    number_sections(doc.blocks, names)
  end
  return name_sections(doc, names):walk({ Blocks = run_in })
end

return M
