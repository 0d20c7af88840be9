---Keeps the transcript's buffer equal to the session, rewriting only its end.
local render = require('tenon.render')
local session = require('tenon.session')

local M = {
  ---What the buffer shows.
  ---@type tenon.Line[]
  lines = {},
}

local namespace = vim.api.nvim_create_namespace('tenon')

---The entries that are drawn, how many lines they take, and the settings that they were drawn with.
---@type { entry?: tenon.Entry, entries: integer, lines: integer, settings?: table }
local drawn = { entries = 0, lines = 0 }

---@param line integer
---@return string
function M.fold(line)
  return M.lines[line] and M.lines[line].fold or '0'
end

function M.forget()
  M.lines, drawn = {}, { entries = 0, lines = 0 }
end

---Only what the model wrote is parsed as Markdown, each reply apart from the others.
---@param buffer integer
local function mark_prose(buffer)
  local regions, start = {}, nil
  for at = 1, #M.lines + 1 do
    local is_prose = M.lines[at] and not M.lines[at].group
    if is_prose and not start and M.lines[at].text ~= '' then
      start = at
    elseif start and not is_prose then
      local from, to =
        vim.api.nvim_buf_get_offset(buffer, start - 1), vim.api.nvim_buf_get_offset(buffer, at - 1)
      table.insert(regions, { { start - 1, 0, from, at - 1, 0, to } })
      start = nil
    end
  end
  local parser = vim.treesitter.get_parser(buffer, 'markdown', { error = false })
  ---@diagnostic disable-next-line: invisible
  return parser and parser:set_included_regions(regions)
end

---@param buffer integer
---@param view tenon.Snapshot
function M.draw(buffer, view)
  if
    view.entries[drawn.entries] ~= drawn.entry
    or not vim.deep_equal(drawn.settings, session.settings)
  then
    drawn = { entries = 0, lines = 0 }
  end
  local page, kept = render.page(view.info.root), drawn.lines
  for at = drawn.entries + 1, #view.entries do
    page:entry(view.entries[at])
  end
  drawn = {
    entry = view.entries[#view.entries],
    entries = #view.entries,
    lines = kept + #page.lines,
    settings = session.settings,
  }
  page:live(view, session.retry)

  local same = 0
  while page.lines[same + 1] and vim.deep_equal(page.lines[same + 1], M.lines[kept + same + 1]) do
    same = same + 1
  end
  local from, fresh = kept + same, vim.list_slice(page.lines, same + 1)
  if #fresh == 0 and from == #M.lines then
    return
  end
  for at = #M.lines, from + 1, -1 do
    M.lines[at] = nil
  end
  vim.list_extend(M.lines, fresh)
  vim.api.nvim_buf_clear_namespace(buffer, namespace, from, -1)
  vim.bo[buffer].modifiable = true
  vim.api.nvim_buf_set_lines(
    buffer,
    from,
    -1,
    false,
    vim.tbl_map(function(line)
      return line.text
    end, fresh)
  )
  vim.bo[buffer].modifiable = false
  for at, line in ipairs(fresh) do
    if line.group then
      vim.api.nvim_buf_set_extmark(
        buffer,
        namespace,
        from + at - 1,
        0,
        { end_col = #line.text, hl_group = line.group }
      )
    end
  end
  mark_prose(buffer)
end

return M
