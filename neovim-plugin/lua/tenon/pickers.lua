---The choices that are made through `vim.ui.select`.
local chat = require('tenon.chat')
local client = require('tenon.client')
local input = require('tenon.input')
local session = require('tenon.session')

local M = {}

local SANDBOXES = {
  { 'ask', 'Commands ask first, and run in the sandbox' },
  { 'auto', 'Commands run in the sandbox without asking' },
  { 'off', 'Full Access: commands ask first, and run with all your rights' },
}

---@generic T
---@param title string
---@param items T[]
---@param format fun(item: T): string
---@param chosen fun(item: T)
function M.pick(title, items, format, chosen)
  if #items == 0 then
    return client.notify(title .. ': there is nothing to choose from.')
  end
  vim.ui.select(items, { prompt = title, format_item = format }, function(item)
    if item then
      chosen(item)
    end
  end)
end

---@alias tenon.Action { [1]: string, [2]: fun() }

---@param title string
---@param actions tenon.Action[]
function M.act(title, actions)
  M.pick(title, actions, function(it)
    return it[1]
  end, function(it)
    it[2]()
  end)
end

---@param query string
---@param archived? boolean
---@param root? string
function M.sessions(query, archived, root)
  client.request(
    'session/list',
    { root = root or vim.fn.getcwd(), query = query, archived = archived },
    function(all)
      M.pick('Sessions', all, function(it)
        local status = it.status == 'idle' and '' or (' [%s]'):format(it.status)
        return ('%s  %s%s'):format(
          os.date('%b %d %H:%M', math.floor(it.updated / 1000)),
          it.title .. (it.engine and (' (%s)'):format(it.engine) or ''),
          status
        )
      end, function(it)
        chat.open(true)
        session.load('open', { session = it.id })
      end)
    end
  )
end

function M.engine()
  client.request('engines', { root = vim.fn.getcwd() }, function(engines)
    table.insert(engines, 1, { id = 'tenon', name = 'Tenon', status = 'the built-in agent' })
    M.pick('Engine', engines, function(it)
      return ('%s: %s'):format(it.name, it.status)
    end, function(it)
      local function use()
        input.send('/engine ' .. it.id)
      end
      chat.open(true)
      if it.installable then
        input.send('/engine install ' .. it.id, false, use)
      else
        use()
      end
    end)
  end)
end

---@param engine { name: string, options: table[] }
local function options(engine)
  M.pick(engine.name, engine.options, function(it)
    return ('%s: %s'):format(it.name, it.current)
  end, function(option)
    M.pick(option.name, option.choices, function(it)
      return it.name
    end, function(it)
      session.request('set', { option = { option.id, it.value } })
    end)
  end)
end

function M.model()
  local engine = session.current and session.current.overview.engine
  if engine then
    return options(engine)
  end
  client.request('models', { root = vim.fn.getcwd() }, function(models)
    M.pick('Model', models, function(it)
      return ('%s: %s'):format(it.providerName, it.name)
    end, function(it)
      session.request('set', { model = it.id })
    end)
  end)
end

function M.thinking()
  session.request('open', {}, function(view)
    client.request('models', { root = view.info.root }, function(models)
      local model = vim.iter(models):find(function(it)
        return it.id == view.overview.model
      end)
      local levels =
        vim.list_extend({ 'auto' }, model and model.thinking or { 'off', 'low', 'medium', 'high' })
      M.pick('Thinking', levels, tostring, function(level)
        session.request('set', { thinking = level })
      end)
    end)
  end)
end

function M.sandbox()
  M.pick('Sandbox', SANDBOXES, function(it)
    return it[2]
  end, function(it)
    session.request('set', { sandbox = it[1] })
  end)
end

---@param message { id: integer, text: string }
---@return string
local function first_line(message)
  return message.text:match('[^\n]*')
end

---Takes a queued message back into the input.
function M.withdraw()
  M.pick(
    'Withdraw',
    session.current and session.current.overview.queue or {},
    first_line,
    function(it)
      session.request('withdraw', { id = it.id }, function(message)
        if not message.reportOf then
          chat.draft(message.text)
        end
      end)
    end
  )
end

---Puts an earlier message in the input. Sending it drops all that came after.
function M.edit()
  local messages = vim
    .iter(session.current and session.current.entries or {})
    :rev()
    :filter(function(entry)
      return entry.type == 'user'
    end)
  M.pick('Edit and resend', messages:totable(), first_line, function(entry)
    input.replace = entry.id
    chat.draft(entry.text)
  end)
end

---@param provider { id: string, name: string }
---@param method string
local function sign_in(provider, method)
  local key = method == 'key' and vim.fn.inputsecret(('Key for %s: '):format(provider.name)) or nil
  if key ~= '' then
    client.request(
      'providers/signIn',
      { provider = provider.id, method = method, key = key },
      function()
        client.notify(('Signed in to %s.'):format(provider.name))
      end
    )
  end
end

function M.login()
  client.request('providers', vim.empty_dict(), function(providers)
    M.pick('Provider', providers, function(it)
      return it.name .. (it.ready and ' (ready)' or '')
    end, function(provider)
      if #provider.methods == 0 then
        return client.notify(provider.status)
      elseif #provider.methods == 1 then
        return sign_in(provider, provider.methods[1])
      end
      M.pick('Sign in by', provider.methods, tostring, function(method)
        sign_in(provider, method)
      end)
    end)
  end)
end

---@param prompt { url: string, userCode?: string }
function M.on_sign_in(prompt)
  local code = client.clean(prompt).userCode
  client.notify('Open ' .. prompt.url .. (code and ' and enter ' .. code or ''))
  vim.ui.open(prompt.url)
end

return M
