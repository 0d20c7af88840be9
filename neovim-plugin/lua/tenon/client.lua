---The connection to the server.
local M = {}

---@param text string
---@param level? integer
function M.notify(text, level)
  vim.notify('Tenon: ' .. text, level or vim.log.levels.INFO)
end

---@return vim.lsp.Client?
function M.running()
  return vim.lsp.get_clients({ name = 'tenon' })[1]
end

---Turns JSON's `null` into `nil`, in place.
---@generic T
---@param value T
---@return T
function M.clean(value)
  if type(value) == 'table' then
    for key, inner in pairs(value) do
      value[key] = M.clean(inner)
    end
  end
  if value == vim.NIL then
    return nil
  end
  return value
end

---The chat needs no TypeScript buffer, so it starts the server itself.
---@return vim.lsp.Client?
local function connect()
  local config = assert(vim.lsp.config.tenon, 'lsp/tenon.lua is not on the runtimepath')
  if not M.running() and type(config.cmd) == 'table' and vim.fn.executable(config.cmd[1]) == 0 then
    M.notify(config.cmd[1] .. ' is not on PATH. See :checkhealth tenon.', vim.log.levels.ERROR)
  elseif not M.running() then
    config = vim.tbl_extend('force', config, { root_dir = vim.fn.getcwd() })
    if vim.lsp.start(config, { attach = false, reuse_client = config.reuse_client }) then
      vim.wait(10000, function()
        return M.running() ~= nil
      end, 2)
    end
  end
  return M.running()
end

---A failure is shown to the user, and then `failed` is called.
---@param method string Without `tenon/`.
---@param params table
---@param done? fun(result: any)
---@param failed? fun()
function M.request(method, params, done, failed)
  local client = connect()
  if not client then
    return failed and failed()
  end
  require('tenon.buffers').flush()
  client:request('tenon/' .. method --[[@as any]], params, function(err, result)
    if err then
      local hint = vim.tbl_get(err, 'data', 'kind') == 'noModel'
          and '\n\n:Tenon login signs in from here.'
        or ''
      M.notify(err.message .. hint, vim.log.levels.ERROR)
      return failed and failed()
    end
    return done and done(M.clean(result))
  end)
end

return M
