---The main chat, its projects, and its BRICKS profile.
local chat = require('tenon.chat')
local client = require('tenon.client')
local pickers = require('tenon.pickers')
local session = require('tenon.session')

local M = {}

---@param root string
local function start(root)
  chat.open(true)
  session.load('create', { root = root })
end

function M.main()
  start('MAIN')
end

---@param path string
function M.register(path)
  client.request('projects/set', { path = vim.fs.abspath(path), registered = true })
end

function M.projects()
  client.request('projects', vim.empty_dict(), function(projects)
    table.insert(projects, 1, { name = 'Main chat', path = 'MAIN' })
    pickers.pick('Projects', projects, function(it)
      return ('%s  %s'):format(it.name, it.about or it.path ~= 'MAIN' and it.path or '')
    end, function(it)
      local actions = {
        {
          'Start a session',
          function()
            start(it.path)
          end,
        },
        {
          'Sessions',
          function()
            pickers.sessions('', false, it.path)
          end,
        },
        {
          'Archived sessions',
          function()
            pickers.sessions('', true, it.path)
          end,
        },
        {
          'Take it off the list',
          function()
            client.request('projects/set', { path = it.path, registered = false })
          end,
        },
      }
      pickers.act(it.name, vim.list_slice(actions, 1, it.path == 'MAIN' and 3 or 4))
    end)
  end)
end

function M.profile()
  session.request('open', {}, function(view)
    pickers.pick('Profile', view.overview.profiles, function(it)
      return ('%s (%s)'):format(it.workspace, it.name)
    end, function(it)
      local function switch()
        session.request('set', { profile = it.name })
      end
      if #view.entries == 0 then
        return switch()
      end
      pickers.act(
        "Switching rebuilds the agent's context",
        { { 'Switch to ' .. it.workspace, switch } }
      )
    end)
  end)
end

return M
