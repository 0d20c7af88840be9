---The message that is being written: its attachments, its completion, and sending it.
local session = require('tenon.session')

local M = {
  ---@type table[]
  attachments = {},
  ---The earlier message that this one is to replace.
  ---@type integer?
  replace = nil,
}

---@return string?
function M.summary()
  local names = vim.tbl_map(function(it)
    return '+'
      .. vim.fs.basename(it.path)
      .. (it.first and (':%d-%d'):format(it.first, it.last) or '')
  end, M.attachments)
  names[#names + 1] = M.replace and 'editing' or nil
  return #names > 0 and table.concat(names, ' ') or nil
end

function M.clear()
  M.attachments, M.replace = {}, nil
  vim.cmd.redrawstatus({ bang = true })
end

---@param decision 'allow'|'always'|'reject'|'reply'
---@param text? string A reply, or the reason of a rejection.
function M.answer(decision, text)
  local approval = session.current and session.current.live.approvals[1]
  local fits = approval and (decision ~= 'always' or approval.always)
  if approval and fits and (decision ~= 'allow' or approval.allow ~= '') then
    session.request(
      'answer',
      { approval = approval.id, decision = decision, text = text, reason = text }
    )
  else
    require('tenon.client').notify('Nothing is waiting for that answer.')
  end
end

---@param text string
---@param follow_up? boolean
---@param sent? fun()
function M.send(text, follow_up, sent)
  local approval = session.current and session.current.live.approvals[1]
  if approval and approval.subject.type == 'question' and not vim.startswith(text, '/') then
    M.answer('reply', text)
    return sent and sent()
  end
  session.request(
    'send',
    { text = text, attachments = M.attachments, replace = M.replace, followUp = follow_up },
    function()
      M.clear()
      if sent then
        sent()
      end
    end
  )
end

---The text leaves the buffer only once the server has it.
---@param buffer integer
---@param follow_up? boolean
function M.submit(buffer, follow_up)
  local lines = vim.api.nvim_buf_get_lines(buffer, 0, -1, true)
  M.send(vim.trim(table.concat(lines, '\n')), follow_up, function()
    local now, sent =
      table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, true), '\n'), table.concat(lines, '\n')
    if vim.startswith(now, sent) then
      vim.api.nvim_buf_set_lines(buffer, 0, -1, true, vim.split(now:sub(#sent + 1), '\n'))
    end
  end)
end

---Offers files after `@`, and commands after a `/` that starts the message.
function M.complete()
  local function typed()
    return vim.api.nvim_get_current_line():sub(1, vim.fn.col('.') - 1)
  end
  local before = typed()
  ---@param column integer
  ---@param items table[]
  local function offer(column, items)
    if vim.fn.mode() == 'i' and typed() == before then
      vim.fn.complete(column, items)
    end
  end
  local at, query = (' ' .. before):match('%s()@(%S*)$')
  if vim.fn.complete_info({ 'selected' }).selected >= 0 then
    return
  elseif query then
    session.request('mentions', { query = query }, function(paths)
      offer(
        at - 1,
        vim.tbl_map(function(path)
          return { word = '@' .. path, equal = 1 }
        end, paths)
      )
    end)
  elseif vim.fn.line('.') == 1 and before:match('^/%S*$') then
    session.request('commands', {}, function(commands)
      offer(
        1,
        vim
          .iter(commands)
          :map(function(it)
            return vim.startswith('/' .. it.name, before)
                and { word = '/' .. it.name, menu = it.description }
              or nil
          end)
          :totable()
      )
    end)
  end
end

return M
