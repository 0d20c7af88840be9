---What a turn did, in Neovim's own views: the quickfix list and diff mode.
local client = require('tenon.client')
local session = require('tenon.session')

local M = {}

local TITLE = 'Tenon verdict'

---A verdict takes the place of the last one, and leaves the user's other lists alone.
---@param verdict tenon.Verdict
function M.list_errors(verdict)
  local is_ours = vim.fn.getqflist({ title = 0 }).title == TITLE
  if verdict.status ~= 'checked' or (#verdict.errors == 0 and not is_ours) then
    return
  end
  local items = vim.tbl_map(function(it)
    local is_read, lines = pcall(vim.fn.readfile, it.path, '', it.line)
    local column = vim.str_byteindex(
      is_read and lines[it.line] or '',
      'utf-16',
      it.column - 1,
      false
    ) + 1
    return {
      filename = it.path,
      lnum = it.line,
      col = column,
      type = 'E',
      text = it.code .. ' ' .. it.message,
    }
  end, verdict.errors)
  vim.fn.setqflist({}, is_ours and 'r' or ' ', { title = TITLE, items = items })
end

---Opens a place in a window that shows a file.
---@param place { path: string, line: integer, column: integer }
function M.visit(place)
  local window = vim.iter(vim.api.nvim_tabpage_list_wins(0)):find(function(it)
    return vim.bo[vim.api.nvim_win_get_buf(it)].buftype == ''
  end)
  local buffer = vim.fn.bufadd(place.path)
  vim.bo[buffer].buflisted = true
  vim.api.nvim_set_current_win(
    window or vim.api.nvim_open_win(buffer, false, { split = 'left', win = -1 })
  )
  vim.api.nvim_set_current_buf(buffer)
  vim.fn.setcursorcharpos(place.line, place.column)
end

---Shows text that belongs to no file in the current window.
---@param text string
---@param filetype? string
function M.scratch(text, filetype)
  vim.api.nvim_buf_set_lines(0, 0, -1, true, vim.split(text:gsub('\r?\n$', ''), '\r?\n'))
  vim.bo.buftype, vim.bo.bufhidden, vim.bo.buflisted, vim.bo.modifiable =
    'nofile', 'wipe', false, false
  vim.bo.filetype = filetype or ''
  vim.keymap.set('n', 'q', '<Cmd>tabclose<CR>', { buffer = true, nowait = true })
end

---@param turn integer
---@param file { path: string, before?: string, after?: string, opaque: boolean }
local function compare(turn, file)
  if file.opaque then
    return client.notify(file.path .. ' is not text, or was too large to keep.')
  end
  local filetype = vim.filetype.match({ filename = file.path })
  for side, open in ipairs({ 'tabnew', 'rightbelow vnew' }) do
    vim.cmd(open)
    M.scratch(({ file.before, file.after })[side] or '', filetype)
    vim.w.tenon_title = ('%s, %s (gR reverts, q closes)'):format(
      vim.fs.basename(file.path),
      side == 1 and 'before' or 'after'
    )
    vim.wo[0][0].winbar = '%{w:tenon_title}'
    vim.cmd.diffthis()
    vim.keymap.set('n', 'gR', function()
      vim.cmd.tabclose()
      session.request('send', { text = ('/revert #%d %s'):format(turn, file.path) })
    end, { buffer = true, desc = 'Tenon: revert this file' })
  end
end

---Opens one of the files of the latest turn that changed any.
function M.open()
  local ended = vim.iter(session.current and session.current.entries or {}):rfind(function(entry)
    return entry.type == 'turnEnd' and #entry.changes > 0
  end)
  if not ended then
    return client.notify('No turn has changed a file.')
  end
  session.request('changes', { turn = ended.turn }, function(files)
    if #files == 1 then
      return compare(ended.turn, files[1])
    end
    require('tenon.pickers').pick('Review', files, function(file)
      return vim.fn.fnamemodify(file.path, ':.') .. (file.reverted and ' (reverted)' or '')
    end, function(file)
      compare(ended.turn, file)
    end)
  end)
end

return M
