---Dictation into the chat's input. Words that may still change are virtual text.
local chat = require('tenon.chat')
local client = require('tenon.client')
local pickers = require('tenon.pickers')

local M = {}

---@class tenon.Dictation
---@field settled string
---@field tentative string
---@field notice? string
---@field problem? { kind: string, text: string }
---@field ended boolean

local namespace = vim.api.nvim_create_namespace('tenon.voice')
---The input, and how much of the settled text it has had.
---@type { buffer: integer, had: integer, notice?: string }?
local target

function M.toggle()
  if target then
    return client.request('voice/stop', vim.empty_dict())
  end
  local in_file = vim.bo.buftype == ''
  local path = vim.api.nvim_buf_get_name(in_file and 0 or vim.fn.winbufnr(1))
  chat.open(true)
  target = { buffer = vim.api.nvim_get_current_buf(), had = 0 }
  local language = vim.v.lang:match('^%l%l')
  client.request('voice/start', { language = language, path = path }, nil, function()
    target = nil
  end)
end

---@param heard tenon.Dictation
function M.on_heard(heard)
  heard = client.clean(heard)
  local into = target
  target = not heard.ended and target or nil
  if not into or not vim.api.nvim_buf_is_loaded(into.buffer) then
    return
  end
  local fresh = vim.trim(heard.settled:sub(into.had + 1))
  if fresh ~= '' then
    local gap = vim.api.nvim_buf_get_lines(into.buffer, -2, -1, true)[1]:match('%S$') and ' ' or ''
    vim.api.nvim_buf_set_text(into.buffer, -1, -1, -1, -1, { gap .. fresh })
  end
  vim.api.nvim_buf_clear_namespace(into.buffer, namespace, 0, -1)
  if not heard.ended then
    local row = vim.api.nvim_buf_line_count(into.buffer) - 1
    vim.api.nvim_buf_set_extmark(into.buffer, namespace, row, -1, {
      virt_text = { { ' ' .. heard.tentative, 'TenonMuted' }, { ' ●', 'TenonError' } },
      virt_text_pos = 'inline',
      strict = false,
    })
  end
  if heard.problem then
    local is_missing = heard.problem.kind == 'runtime' or heard.problem.kind == 'model'
    client.notify(
      heard.problem.text .. (is_missing and ' (:Tenon voice)' or ''),
      vim.log.levels.ERROR
    )
  elseif heard.notice and heard.notice ~= into.notice then
    client.notify(heard.notice, vim.log.levels.WARN)
  end
  into.had, into.notice = #heard.settled, heard.notice
end

---@param part string
local function show_progress(part)
  client.request('voice', vim.empty_dict(), function(parts)
    for _, it in ipairs(parts) do
      if it.part == part and it.percent then
        vim.api.nvim_echo({ { ('%s: %d%%'):format(it.name, it.percent) } }, false, {})
        vim.defer_fn(function()
          show_progress(part)
        end, 500)
      end
    end
  end)
end

---Installs, updates or removes the runtime or the model.
function M.manage()
  client.request('voice', vim.empty_dict(), function(parts)
    pickers.pick('Voice', parts, function(it)
      return ('%s: %s'):format(it.name, it.status)
    end, function(it)
      pickers.pick(it.name, it.actions, tostring, function(action)
        client.request('voice/change', { part = it.part, action = action }, function()
          client.notify('Done.')
        end)
        vim.defer_fn(function()
          show_progress(it.part)
        end, 200)
      end)
    end)
  end)
end

return M
