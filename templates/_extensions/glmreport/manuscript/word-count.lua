-- The words of the text and its headings, without tables, figures, footnotes, references or appendices.

local M = {}

local function nothing()
  return {}
end

local without_the_rest = {
  Note = nothing,
  Table = nothing,
  Figure = nothing,
  Image = nothing,
  Div = function(div)
    return div.attributes.__quarto_custom_type == "FloatRefTarget" and {} or nil
  end,
  -- A raised number is no word, "Table 1" is two, and "Bell and McCaffrey" about three.
  Cite = function(cite)
    local first = cite.citations[1]
    local is_label = first.id:lower():match("^tbl%-") or first.id:lower():match("^fig%-") or first.id:lower():match("^eq%-")
    return pandoc.Inlines(is_label and "Table 1" or first.mode == "AuthorInText" and "Author et al" or "\u{200b}")
  end,
}

function M.of(blocks)
  local count = 0
  for _, block in ipairs(blocks) do
    if block.t == "Header" and (block.identifier == "references" or block.attributes["appendix-letter"]) then
      break
    end
    local function add(text)
      local words = pandoc.utils.stringify(text.content):gsub(" ?\u{200b}", ""):gsub("\u{a0}", " ")
      count = count + select(2, words:gsub("[^ ]+", ""))
    end
    pandoc.Blocks({ block }):walk(without_the_rest):walk({ Para = add, Plain = add, Header = add })
  end
  return count
end

return M
