-- A raised citation follows its word with no space: after a period or comma, before a colon or semicolon.

local stringify = pandoc.utils.stringify
local M = {}

local function is_raised(inline)
  return inline.t == "Cite" and inline.content[1] and inline.content[1].t == "Superscript"
end

local function surname(name)
  local parts = pandoc.List({ name.literal or name.family or "" })
  parts:insert(1, name["non-dropping-particle"] or name["dropping-particle"] or "")
  return (table.concat(parts:map(stringify), " "):gsub("^ ", ""))
end

--- Pandoc gives `@key` in a sentence its number alone, without the authors.
local function authors_of(work)
  local names = pandoc.List(work.author or work.editor or { { literal = work.title } }):map(surname)
  return pandoc.Inlines(#names > 2 and names[1] .. " et al" or table.concat(names, " and "))
end

--- `doc` has been through citeproc.
function M.place(doc)
  local works
  local function place(inlines)
    local placed = pandoc.Inlines({})
    for _, inline in ipairs(inlines) do
      local last = placed[#placed]
      local mark = last and is_raised(last) and inline.t == "Str" and inline.text:match("^[.,]")
      if is_raised(inline) and inline.citations[1].mode == "AuthorInText" then
        works = works or pandoc.List(pandoc.utils.references(doc))
        local work = works:find_if(function(each) return each.id == inline.citations[1].id end)
        -- Pandoc took away the space before the number.
        local follows_word = last and last.t ~= "Space" and last.t ~= "SoftBreak" and last.t ~= "LineBreak"
          and not (stringify(last):match("[(%[/]$") or stringify(last):match("—$"))
        placed:extend({ follows_word and pandoc.Space() or nil })
        placed:extend((work and authors_of(work) or pandoc.Inlines({})) .. pandoc.Inlines({ inline }))
      elseif is_raised(inline) and last and (last.t == "Space" or last.t == "SoftBreak") then
        placed[#placed] = inline
      elseif mark then
        local is_doubled = #placed > 1 and stringify(placed[#placed - 1]):sub(-1) == mark -- "etc. [@key]."
        placed:insert(#placed, pandoc.Str(is_doubled and "" or mark))
        placed:insert(pandoc.Str(inline.text:sub(2)))
      else
        placed:insert(inline)
      end
    end
    return placed
  end
  return doc:walk({ Inlines = function(inlines) return inlines:find_if(is_raised) and place(inlines) or nil end })
end

return M
