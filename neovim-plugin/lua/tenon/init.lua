---What a configuration may call. Everything else is reached through `:Tenon`.
local M = {}

---Text for a status line: what the agent and the compiler are doing, and the project's errors.
---@return string
function M.status()
  return package.loaded['tenon.status'] and require('tenon.status').line() or ''
end

return M
