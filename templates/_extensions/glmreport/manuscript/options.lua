-- The manuscript's options, checked and completed.

local layouts = require("./layouts")
local stringify = pandoc.utils.stringify
local M = {}

local LONGEST_RUNNING_HEAD = 50
local PAPERS = { letter = "letter", ["us-letter"] = "letter", a4 = "a4" }
local SHARED_WITH_SUPPLEMENT = { "running-head", "masked", "papersize", "line-numbers" }

local function refuse(message)
  io.stderr:write("ERROR: " .. message .. "\n")
  os.exit(1)
end

--- In the form of Quarto's own warnings, which `glmreport render` passes on.
function M.warn(message)
  io.stderr:write("WARNING: " .. message .. "\n")
end

local function as_list(value)
  return pandoc.utils.type(value) == "List" and value or pandoc.List({ value })
end

local function opened(name, option)
  return io.open(name, "rb") or refuse(option .. " names " .. name .. ", which does not exist.")
end

local function read(name, option)
  local file = opened(name, option)
  local text = file:read("a"):gsub("\r", "")
  file:close()
  return text
end

--- The options of the manuscript that this document supplements, if it is a supplement.
function M.manuscript(meta)
  if not meta["supplement-to"] then
    return {}
  end
  local name = stringify(meta["supplement-to"])
  local options = pandoc.read(read(name, "supplement-to"):match("%-%-%-\n.-\n%-%-%-") or "").meta
  for _, more in ipairs(as_list(options["metadata-file"]) .. as_list(options["metadata-files"])) do
    local path = pandoc.path.join({ pandoc.path.directory(name), stringify(more) })
    local text = pandoc.path.exists(path) and read(path, "metadata-file"):gsub("^%-%-%-\n", "") or ""
    for key, value in pairs(pandoc.read("---\n" .. text:gsub("^%s+", "") .. "\n---").meta) do
      options[key] = key == "journal-style" and layouts.merged(options[key], value) or value
    end
  end
  return options
end

--- A supplement takes its title and page set-up from its manuscript, so they are written once.
local function inherit(meta)
  local manuscript = M.manuscript(meta)
  for _, key in ipairs(SHARED_WITH_SUPPLEMENT) do
    if meta[key] == nil then
      meta[key] = manuscript[key]
    end
  end
  meta["journal-style"] = layouts.merged(meta["journal-style"], manuscript["journal-style"])
  meta.title = meta.title or pandoc.Inlines("Supplemental Materials")
  meta.subtitle = meta.subtitle or manuscript.title
  meta.bibliography = as_list(meta.bibliography) .. as_list(manuscript.bibliography)
end

--- The words of the main title that fit.
local function shortened(title)
  local head = ""
  for word in stringify(title):match("^[^:]*"):gmatch("%S+") do
    local longer = head == "" and word or head .. " " .. word
    if pandoc.text.len(longer) > LONGEST_RUNNING_HEAD then
      break
    end
    head = longer
  end
  return head
end

local function running_head(meta, form)
  local title = meta["supplement-to"] and meta.subtitle or meta.title
  local head = stringify(meta["running-head"] or shortened(title or ""))
  if form ~= "capitals" then
    return form == "none" and "" or head
  end
  local length = pandoc.text.len(head)
  if length > LONGEST_RUNNING_HEAD then
    local message = "running-head has %d characters, and APA allows %d. Shorten it."
    refuse(message:format(length, LONGEST_RUNNING_HEAD))
  end
  -- Greek letters are symbols here, and a capital beta would read as B.
  return (head:gsub(utf8.charpattern, function(character)
    local code = utf8.codepoint(character)
    return (code < 0x370 or code > 0x3FF) and pandoc.text.upper(character)
  end))
end

function M.complete(meta)
  if meta["supplement-to"] then
    inherit(meta)
  end
  for _, key in ipairs({ "title", "subtitle", "abstract", "author-note" }) do
    if stringify(meta[key] or ""):find("{python} ", 1, true) then
      M.warn("The inline code in " .. key .. " is printed as typed. Only `glmreport render` runs any, in the abstract.")
    end
  end
  -- A misspelt `masked: ture` must not put the authors' names in front of reviewers.
  for _, key in ipairs({ "masked", "line-numbers", "floats-at-end" }) do
    if meta[key] ~= nil and type(meta[key]) ~= "boolean" then
      refuse(key .. " must be true or false, not '" .. stringify(meta[key]) .. "'.")
    end
  end
  local paper = stringify(meta.papersize or "letter")
  meta.papersize = PAPERS[paper:lower()] or refuse("papersize must be letter or a4, not '" .. paper .. "'.")
  local layout = layouts.of(meta)
  meta["running-head"] = pandoc.Inlines(running_head(meta, layout["running-head"]))
  -- An author's own `csl` stands. Pandoc's Chicago style is the 18th edition; the AEA follows the 17th.
  if stringify(meta.csl or ""):match("glmreport[/\\]apa%.csl$") and layout.references ~= "apa" then
    meta.csl = quarto.utils.resolve_path(layout.references .. ".csl")
  end
  for _, name in ipairs(as_list(meta.bibliography):map(stringify)) do
    if not name:match("^https?://") then
      opened(name, "bibliography"):close()
    end
  end
  -- The user's own entry wins a clash of keys by coming later.
  meta.bibliography = pandoc.List({ quarto.utils.resolve_path("glmreport.bib") }) .. as_list(meta.bibliography)
  meta.keywords, meta.jel = meta.keywords and as_list(meta.keywords), meta.jel and as_list(meta.jel)
end

return M
