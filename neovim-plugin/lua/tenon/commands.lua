---The subcommands of `:Tenon`.
local chat = require('tenon.chat')
local client = require('tenon.client')
local input = require('tenon.input')
local library = require('tenon.library')
local pickers = require('tenon.pickers')
local projects = require('tenon.projects')
local review = require('tenon.review')
local session = require('tenon.session')

local M = {}

---@alias tenon.Command fun(rest: string, invocation: vim.api.keyset.create_user_command.command_args)

---Sends `text`, or without any leaves the user to write the message.
---@param text string
local function say(text)
  chat.open(text == '')
  if text ~= '' then
    input.send(text)
  elseif not session.current then
    session.load('create', { root = vim.fn.getcwd() })
  end
end

---@param first integer
---@param last integer
local function attach_lines(first, last)
  local text = table.concat(vim.api.nvim_buf_get_lines(0, first - 1, last, true), '\n')
  table.insert(input.attachments, {
    type = 'selection',
    path = vim.api.nvim_buf_get_name(0),
    first = first,
    last = last,
    text = text,
  })
end

---@type table<string, tenon.Command>
local commands = {
  toggle = chat.toggle,
  detach = input.clear,
  review = review.open,
  model = pickers.model,
  thinking = pickers.thinking,
  sandbox = pickers.sandbox,
  withdraw = pickers.withdraw,
  edit = pickers.edit,
  login = pickers.login,
  engine = pickers.engine,
  skills = library.skills,
  agents = library.agents,
  mcp = library.mcp,
  plugins = library.plugins,
  dictate = require('tenon.voice').toggle,
  voice = require('tenon.voice').manage,
  main = projects.main,
  projects = projects.projects,
  register = projects.register,
  profile = projects.profile,
  devices = require('tenon.devices').open,
}

for _, decision in ipairs({ 'allow', 'always', 'reject' }) do
  commands[decision] = function(reason)
    input.answer(decision, reason)
  end
end

for _, method in ipairs({ 'abort', 'resume' }) do
  commands[method] = function()
    session.request(method)
  end
end

function commands.ask(text, invocation)
  if invocation.range > 0 then
    attach_lines(invocation.line1, invocation.line2)
  end
  say(text)
end

function commands.diagnostic(text)
  local line = vim.fn.line('.')
  local messages = vim.tbl_map(function(it)
    return it.message
  end, vim.diagnostic.get(0, { lnum = line - 1 }))
  if #messages == 0 then
    return client.notify('There is no diagnostic on this line.')
  end
  attach_lines(line, line)
  say((text == '' and 'Fix this at its cause:' or text) .. '\n' .. table.concat(messages, '\n'))
end

function commands.image(path)
  table.insert(input.attachments, { type = 'imageFile', path = vim.fs.abspath(path) })
  say('')
end

function commands.new()
  chat.open(true)
  input.replace = nil
  session.load('create', { root = vim.fn.getcwd() })
end

function commands.sessions(query)
  pickers.sessions(query)
end

function commands.archived(query)
  pickers.sessions(query, true)
end

function commands.waiting()
  local id = next(session.waiting)
  if not id then
    return client.notify('No session is waiting.')
  end
  chat.on_reveal({ session = id })
end

function commands.rename(title)
  session.request('set', { title = title })
end

function commands.archive()
  session.request('set', { archived = not (session.current and session.current.info.archived) })
end

function commands.fork()
  if session.current then
    session.load('fork', { session = session.current.info.id })
  end
end

function commands.messages(format)
  format = format == '' and 'markdown' or format
  session.request('export', { format = format }, function(text)
    vim.cmd.tabnew()
    review.scratch(text, format)
  end)
end

---@param invocation vim.api.keyset.create_user_command.command_args
function M.run(invocation)
  local name, rest = invocation.args:match('^%s*(%S*)%s*(.*)$')
  if vim.startswith(name, '/') then
    return say(invocation.args)
  end
  local command = commands[name ~= '' and name or invocation.range > 0 and 'ask' or 'toggle']
  if not command then
    return client.notify(
      ('There is no command %s. See :help :Tenon.'):format(name),
      vim.log.levels.ERROR
    )
  end
  command(rest, invocation)
end

---@param lead string
---@param line string
---@return string[]
function M.complete(lead, line)
  local name = line:match('Tenon%s+(%S+)%s')
  if name == 'image' or name == 'register' then
    return vim.fn.getcompletion(lead, name == 'image' and 'file' or 'dir')
  end
  local words = not name and vim.tbl_keys(commands)
    or name == 'messages' and { 'json', 'markdown' }
    or {}
  table.sort(words)
  return vim.tbl_filter(function(word)
    return vim.startswith(word, lead)
  end, words)
end

return M
