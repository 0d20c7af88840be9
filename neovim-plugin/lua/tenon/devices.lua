---A window that lists local devices as they answer a scan.
local client = require('tenon.client')
local session = require('tenon.session')

local M = {}

---@alias tenon.Device { key: string, kind: string, name: string, address: string, version: string, badges: string[] }

local KEYS =
  '<Space> choose   gi inspect   gb bind   gI integrate   <CR> DevTools   R scan   q close'
local namespace = vim.api.nvim_create_namespace('tenon.devices')
local buffer = -1
---@type { devices: tenon.Device[], problems: string[], preview?: boolean }
local list = { devices = {}, problems = {} }
---Each chosen device's kind, by its key.
---@type table<string, string>
local chosen = {}
local is_scanning = false

local function draw()
  if not vim.api.nvim_buf_is_valid(buffer) then
    return
  end
  local lines = vim.tbl_map(function(it)
    local mark = chosen[it.key] and 'x' or ' '
    return ('[%s] %s  %s %s  %s'):format(
      mark,
      it.name,
      it.address,
      it.version,
      table.concat(it.badges, ', ')
    )
  end, list.devices)
  lines[#lines + 1] = list.preview and '    Running preview' or nil
  vim.list_extend(lines, list.problems)
  lines[#lines + 1] = is_scanning and 'Scanning' or #lines == 0 and 'No device answered.' or nil
  vim.bo[buffer].modifiable = true
  vim.api.nvim_buf_set_lines(buffer, 0, -1, true, lines)
  vim.bo[buffer].modifiable = false
  vim.api.nvim_buf_clear_namespace(buffer, namespace, 0, -1)
  for at, it in ipairs(list.devices) do
    local group = it.kind == 'buttress' and 'TenonButtress' or 'TenonTool'
    vim.api.nvim_buf_set_extmark(
      buffer,
      namespace,
      at - 1,
      4,
      { end_col = 4 + #it.name, hl_group = group }
    )
  end
end

---@param found table
function M.on_found(found)
  list = found
  draw()
end

---@param addresses string[]
local function scan(addresses)
  is_scanning, chosen = true, {}
  M.on_found({ devices = {}, problems = {} })
  ---@param found? table
  local function done(found)
    is_scanning = false
    M.on_found(found or list)
  end
  session.request('scan', { addresses = addresses }, done, done)
end

---Devices and servers are never chosen together.
local function toggle()
  local device = list.devices[vim.fn.line('.')]
  if device then
    chosen = select(2, next(chosen)) == device.kind and chosen or {}
    chosen[device.key] = not chosen[device.key] and device.kind or nil
    draw()
  end
end

---@param key string
---@param passcode? string
local function devtools(key, passcode)
  session.request('devTools', { key = key, passcode = passcode }, function(way)
    if way.type == 'passcode' then
      local typed = vim.fn.inputsecret("The device's passcode: ")
      if typed ~= '' then
        devtools(key, typed)
      end
    elseif not (way.url and vim.ui.open(way.url)) then
      client.notify(way.text or 'No browser could be opened.')
    end
  end)
end

---@param action 'inspect'|'bind'|'integrate'
local function ask(action)
  if not next(chosen) then
    toggle()
  end
  local keys = vim.tbl_keys(chosen)
  table.sort(keys)
  session.request('devicePrompt', { action = action, keys = keys }, require('tenon.chat').draft)
end

---@param typed string More addresses to probe.
function M.open(typed)
  local addresses = vim.split(typed, '%s+', { trimempty = true })
  pcall(vim.api.nvim_buf_delete, buffer, {})
  buffer = vim.api.nvim_create_buf(false, true)
  vim.bo[buffer].bufhidden = 'wipe'
  local window = vim.api.nvim_open_win(buffer, true, { split = 'below', win = -1, height = 10 })
  vim.wo[window][0].statusline = KEYS
  for key, action in pairs({ gi = 'inspect', gb = 'bind', gI = 'integrate' }) do
    vim.keymap.set('n', key, function()
      ask(action)
    end, { buffer = buffer })
  end
  vim.keymap.set('n', '<CR>', function()
    local device = list.devices[vim.fn.line('.')]
    devtools(device and device.key or 'preview')
  end, { buffer = buffer })
  vim.keymap.set('n', 'R', function()
    scan(addresses)
  end, { buffer = buffer })
  vim.keymap.set('n', '<Space>', toggle, { buffer = buffer, nowait = true })
  vim.keymap.set('n', 'q', '<Cmd>close<CR>', { buffer = buffer })
  scan(addresses)
end

return M
