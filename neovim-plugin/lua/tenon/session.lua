---Follows the session that the chat shows, as `docs/protocol.md` says.
local client = require('tenon.client')

local M = {
  ---@type tenon.Snapshot?
  current = nil,
  ---@type { showThinking?: boolean, showMessages?: boolean }
  settings = {},
  ---Why the request is being sent again.
  ---@type string?
  retry = nil,
  ---The sessions, of any project, that wait for an answer.
  ---@type table<string, true>
  waiting = {},
}

local OUTPUT_TAIL = 8000

---The events that came while a snapshot was on its way.
---@type tenon.Event[]?
local held
---The server that `M.current` came from has gone.
local is_stale = false

local function changed()
  vim.api.nvim_exec_autocmds('User', { pattern = 'TenonChanged', modeline = false })
end

function M.load_settings()
  client.request('settings', { root = vim.fn.getcwd() }, function(view)
    M.settings = view.chat
    changed()
  end)
end

---Shows the session whose snapshot a request returns.
---@param method 'create'|'open'|'fork'
---@param params table
---@param done? fun()
function M.load(method, params, done)
  held = held or {}
  local function release()
    local events = held or {}
    held = nil
    vim.iter(events):each(M.on_event)
  end
  client.request('session/' .. method, params, function(snapshot)
    M.current, M.retry, is_stale = snapshot, nil, false
    release()
    M.load_settings()
    changed()
    if done then
      done()
    end
  end, release)
end

---Makes a request about the current session, which is created if there is none.
---@param method string Without `tenon/session/`.
---@param params? table
---@param done? fun(result: any)
---@param failed? fun()
function M.request(method, params, done, failed)
  if M.current and not is_stale then
    params = vim.tbl_extend('force', params or {}, { session = M.current.info.id })
    return client.request('session/' .. method, params, done, failed)
  end
  local again = M.current and { session = M.current.info.id }
  M.load(again and 'open' or 'create', again or { root = vim.fn.getcwd() }, function()
    M.request(method, params, done, failed)
  end)
end

---@param items table[]
---@param key string
---@param value any
---@return table[]
local function without(items, key, value)
  return vim.tbl_filter(function(item)
    return item[key] ~= value
  end, items)
end

---@param view tenon.Snapshot
---@param entry tenon.Entry
local function add_entry(view, entry)
  while #view.entries > 0 and view.entries[#view.entries].id ~= entry.parent do
    table.remove(view.entries)
  end
  table.insert(view.entries, entry)
  local live = view.live
  if entry.type == 'assistant' or entry.type == 'turnEnd' then
    live.text, live.thinking = '', ''
  end
  if entry.type == 'toolResult' then
    live.tools = without(live.tools, 'callId', entry.callId)
  elseif entry.type == 'turnEnd' then
    live.tools, live.activity = {}, nil
  end
  if entry.verdict then
    require('tenon.review').list_errors(entry.verdict)
  end
  if entry.type == 'checkpoint' or entry.type == 'turnEnd' then
    vim.cmd('silent! checktime')
  end
end

---@param view tenon.Snapshot
---@param event tenon.Event
local function apply(view, event)
  local live, kind = view.live, event.type
  if kind == 'text' or kind == 'thinking' then
    live[kind], M.retry = live[kind] .. event.text, nil
  elseif kind == 'entry' then
    M.retry = nil
    add_entry(view, event.entry)
  elseif kind == 'session' then
    view.info = event.info
  elseif kind == 'overview' then
    view.overview = event.overview
  elseif kind == 'retry' then
    live.text, live.thinking, M.retry =
      '', '', ('Attempt %d: %s'):format(event.attempt, event.reason)
  elseif kind == 'activity' then
    live.activity = event.text
  elseif kind == 'toolStarted' then
    local tool = vim.iter(live.tools):find(function(it)
      return it.callId == event.callId
    end)
    if tool then
      tool.title = event.title
    else
      table.insert(live.tools, { callId = event.callId, title = event.title, output = '' })
    end
  elseif kind == 'toolOutput' then
    for _, tool in ipairs(live.tools) do
      tool.output = tool.callId == event.callId and (tool.output .. event.text):sub(-OUTPUT_TAIL)
        or tool.output
    end
  elseif kind == 'approvalRequested' then
    table.insert(live.approvals, event.approval)
  elseif kind == 'approvalResolved' then
    live.approvals = without(live.approvals, 'id', event.id)
  elseif kind == 'notice' then
    client.notify(event.text)
  elseif kind == 'reset' then
    M.load('open', { session = view.info.id })
  end
end

---@param event tenon.Event
function M.on_event(event)
  if held then
    return table.insert(held, event)
  end
  local view = M.current
  local is_shown = view and view.info.id == event.session
  if event.type == 'session' then
    M.waiting[event.session] = event.info.status == 'waiting' or nil
  end
  if
    event.type == 'approvalRequested' and not (is_shown and require('tenon.chat').is_visible())
  then
    local way = is_shown and ':Tenon' or ':Tenon waiting'
    client.notify(('%s (%s)'):format(event.approval.question, way), vim.log.levels.WARN)
  end
  if view and is_shown and event.seq > view.seq then
    view.seq = event.seq
    apply(view, client.clean(event))
    changed()
  end
end

---The session is opened again, in a new server, by the next request.
---@param code integer
function M.on_exit(code)
  held = nil
  local view = M.current
  if view and vim.v.exiting == vim.NIL then
    view.live = { text = '', thinking = '', tools = {}, approvals = {} }
    view.info.status = view.info.status == 'idle' and 'idle' or 'interrupted'
    is_stale = true
    client.notify(
      ('The server stopped with code %d. The session is kept.'):format(code),
      vim.log.levels.WARN
    )
    changed()
  end
end

return M
