---The texts of the status line and of the chat's window bars.
local session = require('tenon.session')

local M = {}

---@type { activity?: string, errors: integer }
local compiler = { errors = 0 }

---@param status { activity?: string, errors: integer }
function M.on_compiler(status)
  compiler = require('tenon.client').clean(status)
  vim.cmd.redrawstatus({ bang = true })
end

---@param ... string|false|nil
---@return string
local function joined(...)
  local parts = {}
  for at = 1, select('#', ...) do
    parts[#parts + 1] = select(at, ...) or nil
  end
  return table.concat(parts, ' · ')
end

---@return string
function M.line()
  local status = session.current and session.current.info.status
  local errors = compiler.errors > 0
    and ('%d TS error%s'):format(compiler.errors, compiler.errors == 1 and '' or 's')
  return joined(status and status ~= 'idle' and 'Tenon ' .. status, compiler.activity, errors)
end

---@return string
function M.title()
  local info = session.current and session.current.info
  return joined(
    info and info.title ~= '' and info.title or info and info.main and 'Main chat' or 'Tenon',
    info and info.status ~= 'idle' and info.status
  )
end

---@return string
function M.choices()
  local it = session.current and session.current.overview
  if not it then
    return ''
  end
  local context = it.contextWindow
    and ('%d%% of context'):format(it.contextTokens * 100 / it.contextWindow)
  local own = joined(
    it.model or 'no model (:Tenon login)',
    it.thinking ~= 'auto' and 'thinking ' .. it.thinking,
    it.sandbox == 'off' and 'Full Access' or 'sandbox ' .. it.sandbox
  )
  local options = vim.tbl_map(function(option)
    return option.current
  end, it.engine and it.engine.options or {})
  return joined(
    require('tenon.input').summary(),
    it.engine and joined(it.engine.name, unpack(options)) or own,
    it.profile and it.profile.workspace,
    context,
    it.spent.cost and ('$%.2f'):format(it.spent.cost)
  )
end

return M
