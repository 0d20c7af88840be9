---Turns a session into lines. It touches no buffer.
local M = {}

local MARKS = { pending = '☐', doing = '▶', done = '☑' }
local SIGNS = { ['+'] = 'TenonAdded', ['-'] = 'TenonRemoved' }

---@class tenon.Page
---@field root string
---@field lines tenon.Line[]
local Page = {}
Page.__index = Page

---@param root string
---@return tenon.Page
function M.page(root)
  return setmetatable({ root = root, lines = {} }, Page)
end

---@param text string
---@param group? string
---@param more? { indent?: string, fold?: string, place?: table }
function Page:add(text, group, more)
  more = more or {}
  for line in vim.gsplit((text:gsub('\r\n', '\n'):gsub('\n+$', '')), '\n') do
    table.insert(
      self.lines,
      { text = (more.indent or '') .. line, group = group, fold = more.fold, place = more.place }
    )
  end
end

---@param path string
---@return string
function Page:shown(path)
  return vim.fs.relpath(self.root, path) or path
end

---A heading that folds what `fill` adds.
---@param heading string
---@param group string
---@param fill fun()
function Page:folded(heading, group, fill)
  local first = #self.lines + 1
  self:add((heading:gsub('\n.*', ' …')), group)
  fill()
  for at = first, #self.lines do
    self.lines[at].fold = at == first and '>1' or '1'
  end
end

---@param diff tenon.Diff
function Page:diff(diff)
  local line = tonumber(diff.patch:match('^@@ %-%S+ %+(%d+)')) or 1
  local more = { indent = '  ', place = { path = diff.path, line = line, column = 1 } }
  self:add(
    ('%s +%d -%d'):format(self:shown(diff.path), diff.added, diff.removed),
    'TenonMuted',
    more
  )
  for row in vim.gsplit(diff.patch, '\n', { trimempty = true }) do
    self:add(row, SIGNS[row:sub(1, 1)] or 'TenonMuted', more)
  end
end

---@param verdict tenon.Verdict
function Page:verdict(verdict)
  local group = verdict.new > 0 and 'TenonError'
    or verdict.status == 'checked' and 'TenonOk'
    or 'TenonApproval'
  self:add(verdict.text:match('[^\n]*'), group, { indent = '  ' })
  for kind, problems in ipairs({ verdict.errors, verdict.olderHere }) do
    for _, it in ipairs(vim.list_slice(problems, 1, 10)) do
      local text = ('%s L%d:%d %s %s'):format(
        self:shown(it.path),
        it.line,
        it.column,
        it.code,
        it.message:match('[^\n]*')
      )
      self:add(text, kind == 1 and 'TenonError' or 'TenonMuted', { indent = '  ', place = it })
    end
  end
end

---@param text string
function Page:thinking(text)
  if text ~= '' and require('tenon.session').settings.showThinking then
    self:folded('Thinking', 'TenonMuted', function()
      self:add(text, 'TenonMuted', { indent = '  ' })
    end)
  end
end

---@param result tenon.Entry
function Page:tool(result)
  local is_ok = result.status == 'ok'
  self:folded(
    (is_ok and '● ' or '✗ ') .. result.title,
    is_ok and 'TenonTool' or 'TenonError',
    function()
      if result.trace then
        self:add(result.trace, 'TenonMuted', { indent = '  ' })
      end
      vim.iter(result.diffs):each(function(diff)
        self:diff(diff)
      end)
      if #result.diffs == 0 or result.trace or not is_ok then
        local title = result.title:find('\n') and result.title .. '\n' or ''
        self:add(title .. result.output, 'TenonMuted', { indent = '  ' })
      end
    end
  )
end

---@param entry tenon.Entry
function Page:entry(entry)
  local kind, before = entry.type, #self.lines
  if entry.reportOf then
    local title, rest = entry.text:gsub('</?tenon>\n?', ''):match('([^\n]*)\n(.*)')
    self:folded('● ' .. title, 'TenonTool', function()
      self:add(rest, 'TenonMuted', { indent = '  ' })
    end)
  elseif kind == 'user' or kind == 'command' then
    self:add(entry.text, 'TenonUser', { indent = '▌ ' })
    for _, it in ipairs(vim.list_extend(vim.list_slice(entry.excerpts or {}), entry.images or {})) do
      self:add(
        it.label or ('image %dx%d'):format(it.width, it.height),
        'TenonMuted',
        { indent = '▌ ' }
      )
    end
  elseif kind == 'assistant' then
    for _, block in ipairs(entry.blocks) do
      if block.type == 'text' then
        self:add(block.text)
      elseif block.type == 'thinking' then
        self:thinking(block.text)
      end
    end
  elseif kind == 'toolResult' then
    self:tool(entry)
  elseif kind == 'report' then
    self:add(entry.text)
  elseif kind == 'compaction' then
    self:folded('── Compacted ──', 'TenonMuted', function()
      self:add(entry.summary, 'TenonMuted', { indent = '  ' })
    end)
  elseif kind == 'fork' then
    self:add(('── Forked from %s ──'):format(entry.title), 'TenonMuted')
  elseif kind == 'turnEnd' and (entry.error or entry.outcome == 'aborted') then
    self:add(entry.error or 'Aborted.', entry.error and 'TenonError' or 'TenonMuted')
  end
  if kind == 'turnEnd' and #entry.changes > 0 then
    self:add('Changed (gd reviews):', 'TenonMuted')
  end
  for _, diff in
    ipairs(kind == 'report' and entry.diffs or kind == 'turnEnd' and entry.changes or {})
  do
    self:diff(diff)
  end
  if entry.verdict then
    self:verdict(entry.verdict)
  end
  if #self.lines > before then
    self:add('')
  end
end

---@param approval tenon.Approval
function Page:approval(approval)
  local subject, inside = approval.subject, { indent = '  ' }
  self:add('? ' .. approval.question, 'TenonApproval')
  if subject.type == 'plan' then
    self:add(subject.text)
  elseif subject.type == 'tool' then
    self:add(subject.name .. ' ' .. subject.arguments, 'Normal', inside)
  end
  for _, text in
    ipairs(subject.claims or { subject.command or subject.destination or subject.path })
  do
    self:add(text, 'Normal', inside)
  end
  vim.iter(subject.diffs or {}):each(function(diff)
    self:diff(diff)
  end)
  for at, choice in ipairs(approval.choices) do
    self:add(('g%d %s'):format(at, choice), 'Normal', inside)
  end
  if approval.warning then
    self:add(approval.warning, 'TenonError', inside)
  end
  local keys = {
    subject.type == 'question' and 'or type an answer' or 'gy ' .. approval.allow,
    'gn ' .. approval.reject,
    'gN with a reason',
  }
  self:add(
    table.concat(keys, '   ') .. (approval.always and '\nga ' .. approval.always or ''),
    'TenonApproval',
    inside
  )
end

---@param overview tenon.Overview
function Page:standing(overview)
  local is_open = vim.iter(overview.todos):any(function(todo)
    return todo.status ~= 'done'
  end)
  for _, todo in ipairs(is_open and overview.todos or {}) do
    self:add(
      MARKS[todo.status] .. ' ' .. todo.text,
      todo.status == 'doing' and 'TenonTool' or 'TenonMuted'
    )
  end
  local goal = overview.goal
  if goal then
    local minutes = math.floor((os.time() - goal.started / 1000) / 60)
    local state = goal.paused and 'paused' or 'active'
    self:add(
      ('Goal (%s, %d min, %d turns): %s\n%s'):format(
        state,
        minutes,
        goal.turns,
        goal.objective,
        goal.reason
      ),
      'TenonTool'
    )
  end
  if overview.planning then
    self:add('Plan mode: nothing outside plan/ changes. /plan exit leaves it.', 'TenonTool')
  end
  for _, it in ipairs(overview.created) do
    self:add(
      ('Created project: %s %s (:Tenon projects)'):format(it.name, it.about or ''),
      'TenonOk'
    )
  end
  for _, it in ipairs(overview.schedules) do
    self:add(
      ('Schedule %d, %s: %s'):format(it.id, it.when, it.prompt:match('[^\n]*')),
      'TenonMuted'
    )
  end
  for _, queued in ipairs(overview.queue) do
    self:add(
      (queued.followUp and 'Queued: ' or 'Steering: ') .. queued.text:match('[^\n]*'),
      'TenonMuted'
    )
  end
end

---All that comes after the entries.
---@param view tenon.Snapshot
---@param retry? string
function Page:live(view, retry)
  local live = view.live
  if #view.entries == 0 then
    self:add(
      'Ask about this project, or for a change.\n@ names a file, / lists commands, g? shows the keys.',
      'TenonMuted'
    )
  end
  self:thinking(live.thinking)
  if live.text ~= '' then
    self:add(live.text)
  end
  for _, tool in ipairs(live.tools) do
    self:add('○ ' .. tool.title:match('[^\n]*'), 'TenonTool')
    local rows = vim.split(tool.output, '\n', { trimempty = true })
    for _, row in ipairs(vim.list_slice(rows, math.max(#rows - 7, 1))) do
      self:add(row, 'TenonMuted', { indent = '  ' })
    end
  end
  local remark = retry
    or live.activity
    or view.info.status == 'interrupted' and 'The turn was cut off. :Tenon resume goes on.'
  if remark then
    self:add(remark, 'TenonApproval')
  end
  self:standing(view.overview)
  if live.approvals[1] then
    self:approval(live.approvals[1])
  end
end

return M
