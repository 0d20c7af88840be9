---Keeps the server's view of open files true, and applies the agent's edits to them.
---
---Attaching to every buffer would take over `K` and 'omnifunc' in other languages, so the buffers
---that Neovim has not attached are mirrored here.
local client = require('tenon.client')

local M = {}

---@type table<integer, { uri: string, version: integer, tick: integer }>
local mirrors = {}
local timer = assert(vim.uv.new_timer())

---@param method string
---@param params table
local function notify(method, params)
  local running = client.running()
  return running and running:notify(method --[[@as any]], params)
end

---@param buffer integer
---@return boolean
local function is_attached(buffer)
  return #vim.lsp.get_clients({ name = 'tenon', bufnr = buffer }) > 0
end

---@param buffer integer
---@return boolean
local function is_file(buffer)
  return vim.api.nvim_buf_is_loaded(buffer)
    and vim.bo[buffer].buftype == ''
    and vim.api.nvim_buf_get_name(buffer) ~= ''
    and vim.api.nvim_buf_get_offset(buffer, vim.api.nvim_buf_line_count(buffer)) < 16 * 2 ^ 20
    and vim.startswith(vim.uri_from_bufnr(buffer), 'file:')
end

---@param buffer integer
local function report_modified(buffer)
  notify(
    'tenon/didChangeModified',
    { uri = vim.uri_from_bufnr(buffer), modified = vim.bo[buffer].modified }
  )
end

---@param buffer integer
local function mirror(buffer)
  local known, tick = mirrors[buffer], vim.b[buffer].changedtick
  if known and known.tick == tick then
    return
  end
  local ending = vim.bo[buffer].fileformat == 'dos' and '\r\n' or '\n'
  local text = table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, true), ending)
    .. (vim.bo[buffer].eol and ending or '')
  local document = { uri = vim.uri_from_bufnr(buffer), version = known and known.version + 1 or 1 }
  mirrors[buffer] = { uri = document.uri, version = document.version, tick = tick }
  if known then
    notify(
      'textDocument/didChange',
      { textDocument = document, contentChanges = { { text = text } } }
    )
  else
    document.text, document.languageId = text, vim.bo[buffer].filetype
    notify('textDocument/didOpen', { textDocument = document })
  end
  report_modified(buffer)
end

---Brings the server up to date with every mirrored buffer.
function M.flush()
  if not client.running() then
    return
  end
  for buffer, known in pairs(mirrors) do
    if not is_file(buffer) or vim.uri_from_bufnr(buffer) ~= known.uri then
      mirrors[buffer] = nil
      notify('textDocument/didClose', { textDocument = { uri = known.uri } })
    end
  end
  for _, buffer in ipairs(vim.tbl_filter(is_file, vim.api.nvim_list_bufs())) do
    if is_attached(buffer) then
      mirrors[buffer] = nil
    else
      mirror(buffer)
    end
  end
end

---Called for each server that starts.
function M.watch()
  mirrors = {}
  local group = vim.api.nvim_create_augroup('tenon.buffers', {})
  vim.api.nvim_create_autocmd(
    { 'BufReadPost', 'BufNewFile', 'BufFilePost', 'BufUnload', 'TextChanged', 'TextChangedI' },
    {
      group = group,
      callback = function()
        timer:start(100, 0, vim.schedule_wrap(M.flush))
      end,
    }
  )
  vim.api.nvim_create_autocmd({ 'BufWritePost', 'BufModifiedSet' }, {
    group = group,
    callback = function(event)
      if not is_file(event.buf) then
        return
      end
      M.flush()
      if event.event == 'BufWritePost' and mirrors[event.buf] then
        notify('textDocument/didSave', { textDocument = { uri = mirrors[event.buf].uri } })
      end
      report_modified(event.buf)
    end,
  })
end

---@param buffer integer
---@return integer?
local function version_of(buffer)
  M.flush()
  return mirrors[buffer] and mirrors[buffer].version
    or is_attached(buffer) and vim.lsp.util.buf_versions[buffer]
    or nil
end

---Makes the edit one step for `u`, and saves with no autocommand, so that nothing reformats it.
---@param params { uri: string, version: integer, edits: lsp.TextEdit[] }
---@return { version?: integer }?, lsp.ResponseError?
function M.apply_edit(params)
  local buffer = vim.uri_to_bufnr(params.uri)
  if version_of(buffer) ~= params.version then
    return vim.empty_dict()
  end
  local is_saved, failure = pcall(vim.api.nvim_buf_call, buffer, function()
    assert(not vim.bo.readonly, 'the buffer is read-only')
    vim.cmd('let &l:undolevels = &l:undolevels')
    vim.lsp.util.apply_text_edits(params.edits, buffer, 'utf-16')
    vim.cmd('let &l:undolevels = &l:undolevels')
    vim.cmd('silent noautocmd lockmarks write! ++p')
  end)
  if not is_saved then
    return nil,
      vim.lsp.rpc.rpc_response_error(vim.lsp.protocol.ErrorCodes.InternalError, tostring(failure))
  end
  local version = version_of(buffer)
  report_modified(buffer)
  return { version = version }
end

return M
