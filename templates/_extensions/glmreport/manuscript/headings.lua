-- Appendix labels, references to sections, and the run-in headings of levels 4 and 5.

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

--- APA sections have no numbers, so `@sec-x` gives the heading's words or "Appendix A".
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
  return name_sections(doc, names):walk({ Blocks = run_in })
end

return M
