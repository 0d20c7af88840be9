---Pickers for skills, sub-agents, MCP servers and plugins.
local client = require('tenon.client')
local input = require('tenon.input')
local pickers = require('tenon.pickers')
local session = require('tenon.session')

local M = {}

---@param change table
local function apply(change)
  session.request('changeLibrary', { change = change }, function(path)
    if path then
      M.edit(path)
    else
      client.notify('Done.')
    end
  end)
end

---@param path string
function M.edit(path)
  require('tenon.review').visit({ path = path, line = 1, column = 1 })
end

---An entry that asks for a line, and makes a change from it.
---@param label string
---@param prompt string
---@param change fun(line: string): table
---@return tenon.Action
local function asking(label, prompt, change)
  return {
    label,
    function()
      vim.ui.input({ prompt = prompt }, function(line)
        if line then
          apply(change(line))
        end
      end)
    end,
  }
end

---@param label string
---@param run function
---@param argument any
---@return tenon.Action
local function doing(label, run, argument)
  return {
    label,
    function()
      run(argument)
    end,
  }
end

---@param name string
---@param about string
---@param actions tenon.Action[]
---@return tenon.Action
local function entry(name, about, actions)
  return {
    ('%s  %s'):format(name, about),
    function()
      pickers.act(name, actions)
    end,
  }
end

---@param title string
---@param kind 'skill'|'agent'
local function items(title, kind)
  session.request('library', {}, function(view)
    local all = {}
    for _, it in ipairs(view.items) do
      if (it.kind == 'agent') == (kind == 'agent') then
        local actions = {
          kind == 'skill' and doing('Use', require('tenon.chat').draft, '/' .. it.name .. ' ')
            or nil,
        }
        if it.path and it.tier ~= 'plugin' then
          table.insert(actions, doing('Edit', M.edit, it.path))
          table.insert(actions, doing('Delete', apply, { type = 'delete', path = it.path }))
        end
        table.insert(
          all,
          entry(it.name, ('(%s) %s'):format(it.tier, it.problem or it.description), actions)
        )
      end
    end
    for at, label in ipairs({ 'New, in this project', 'New, for all projects' }) do
      table.insert(
        all,
        asking(label, 'Name: ', function(name)
          return { type = 'create', kind = kind, name = name, global = at == 2 }
        end)
      )
    end
    pickers.act(title, all)
  end)
end

function M.skills()
  items('Skills', 'skill')
end

function M.agents()
  items('Sub-agents', 'agent')
end

function M.mcp()
  session.request('library', {}, function(view)
    for _, problem in ipairs(view.problems) do
      client.notify(problem, vim.log.levels.WARN)
    end
    local all = vim.tbl_map(function(it)
      local actions = { doing('Restart', input.send, '/mcp restart ' .. it.name) }
      actions[#actions + 1] = it.remote and doing('Sign in', input.send, '/mcp login ' .. it.name)
        or nil
      if it.file then
        table.insert(actions, doing('Edit', M.edit, it.file))
        table.insert(actions, doing('Delete', apply, { type = 'deleteServer', name = it.name }))
      end
      return entry(it.name, it.status, actions)
    end, view.servers)
    for at, label in ipairs({ 'Add to this project', 'Add for all projects' }) do
      table.insert(
        all,
        asking(label, 'A name, then a command or a URL: ', function(line)
          return { type = 'addServer', line = line, global = at == 2 }
        end)
      )
    end
    pickers.act('MCP servers', all)
  end)
end

function M.plugins()
  ---@param name string
  ---@param about string
  ---@param verbs string[]
  local function plugin(name, about, verbs)
    return entry(
      name,
      about,
      vim.tbl_map(function(action)
        return doing(action, apply, { type = 'plugin', action = action, name = name })
      end, verbs)
    )
  end
  session.request('library', {}, function(view)
    local all = vim.tbl_map(function(it)
      local state = it.enabled and 'enabled' or it.installed and 'disabled' or 'available'
      local verbs = it.installed and { it.enabled and 'disable' or 'enable', 'update', 'remove' }
        or { 'install' }
      return plugin(it.name, ('(%s) %s'):format(state, it.description), verbs)
    end, view.plugins)
    for _, name in ipairs(view.marketplaces) do
      table.insert(all, plugin(name, '(marketplace)', { 'forget' }))
    end
    table.insert(
      all,
      asking('Add a marketplace', 'Folder or git URL: ', function(name)
        return { type = 'plugin', action = 'add', name = name }
      end)
    )
    pickers.act('Plugins', all)
  end)
end

return M
