---The chat's two windows, and their keys.
local input = require('tenon.input')
local session = require('tenon.session')
local transcript = require('tenon.transcript')

local M = {}

local FRAME_MS = 30

local KEYS = {
  gy = 'allow',
  ga = 'always',
  gn = 'reject',
  gd = 'review',
  gs = 'sessions',
  gm = 'model',
  gx = 'abort',
  gw = 'withdraw',
  gX = 'detach',
  q = 'toggle',
}

---@type table<'transcript'|'input', integer>
local buffers = {}
local is_drawing = false

---@param name 'transcript'|'input'
---@return integer?
local function window_of(name)
  local window = buffers[name] and vim.fn.bufwinid(buffers[name]) or -1
  return window ~= -1 and window or nil
end

---@return boolean
function M.is_visible()
  return window_of('transcript') ~= nil
end

---The transcript scrolls only if it was at its end and the user is not in it.
local function draw()
  is_drawing = false
  local buffer, window = buffers.transcript, window_of('transcript')
  if session.current and window then
    local follows = window ~= vim.api.nvim_get_current_win()
      and vim.fn.line('w$', window) >= vim.fn.line('$', window)
    transcript.draw(buffer, session.current)
    if follows then
      vim.fn.win_execute(window, 'normal! G$zb')
    end
  end
  vim.cmd.redrawstatus({ bang = true })
end

local function jump()
  local line = transcript.lines[vim.fn.line('.')]
  if line and line.place and vim.fn.foldclosed('.') == -1 then
    require('tenon.review').visit(line.place)
  else
    vim.cmd('silent! normal! za')
  end
end

---@param buffer integer
local function map_keys(buffer)
  ---@param key string
  ---@param action string|function
  ---@param about string
  local function map(key, action, about)
    vim.keymap.set('n', key, action, { buffer = buffer, nowait = true, desc = 'Tenon: ' .. about })
  end
  for key, command in pairs(KEYS) do
    map(key, ('<Cmd>Tenon %s<CR>'):format(command), command)
  end
  map('g?', '<Cmd>help tenon-keys<CR>', 'keys')
  map('gN', function()
    vim.ui.input({ prompt = 'Reason: ' }, function(reason)
      if reason then
        input.answer('reject', reason)
      end
    end)
  end, 'reject with a reason')
  for at = 1, 9 do
    map('g' .. at, function()
      local choice = vim.tbl_get(session, 'current', 'live', 'approvals', 1, 'choices', at)
      return choice and input.answer('reply', choice)
    end, 'choose')
  end
end

---@param name 'transcript'|'input'
---@return integer
local function buffer_of(name)
  if buffers[name] and vim.api.nvim_buf_is_loaded(buffers[name]) then
    return buffers[name]
  end
  local buffer = vim.fn.bufadd('tenon://' .. name)
  buffers[name] = buffer
  vim.bo[buffer].buftype, vim.bo[buffer].bufhidden, vim.bo[buffer].swapfile =
    'nofile', 'hide', false
  vim.fn.bufload(buffer)
  map_keys(buffer)
  if name == 'transcript' then
    transcript.forget()
    vim.bo[buffer].undolevels, vim.bo[buffer].modifiable = -1, false
    vim.treesitter.start(buffer, 'markdown')
    vim.keymap.set(
      'n',
      '<CR>',
      jump,
      { buffer = buffer, desc = 'Tenon: go to the place, or open the fold' }
    )
  else
    vim.bo[buffer].completeopt = 'menuone,noselect'
    for key, modes in pairs({
      ['<CR>'] = { 'n' },
      ['<C-s>'] = { 'n', 'i' },
      ['<C-CR>'] = { 'i' },
      ['<M-CR>'] = { 'n', 'i' },
    }) do
      vim.keymap.set(modes, key, function()
        input.submit(buffer, key == '<M-CR>')
      end, { buffer = buffer, desc = 'Tenon: send' })
    end
    vim.api.nvim_create_autocmd(
      { 'TextChangedI', 'TextChangedP' },
      { buffer = buffer, callback = input.complete }
    )
  end
  vim.bo[buffer].filetype = 'tenon_' .. name
  return buffer
end

---@param name 'transcript'|'input'
---@param placement vim.api.keyset.win_config
---@param options table<string, any>
local function open_window(name, placement, options)
  if window_of(name) then
    return
  end
  local window = vim.api.nvim_open_win(buffer_of(name), false, placement)
  local plain =
    { number = false, relativenumber = false, signcolumn = 'no', list = false, spell = false }
  local wrapped =
    { wrap = true, linebreak = true, breakindent = true, winfixwidth = true, winfixbuf = true }
  for option, value in pairs(vim.tbl_extend('force', plain, wrapped, options)) do
    vim.api.nvim_set_option_value(option, value, { win = window, scope = 'local' })
  end
end

---@param focus? boolean Whether to put the cursor in the input.
function M.open(focus)
  open_window(
    'transcript',
    { split = 'right', win = -1, width = math.floor(math.min(vim.o.columns * 0.45, 90)) },
    {
      foldmethod = 'expr',
      foldexpr = "v:lua.require'tenon.transcript'.fold(v:lnum)",
      foldtext = '',
      foldlevel = 0,
      foldenable = true,
      fillchars = 'fold: ,eob: ',
      winhighlight = 'Folded:Normal',
      smoothscroll = true,
      scrolloff = 0,
      winbar = "%{v:lua.require'tenon.status'.title()}",
      statusline = ' ',
    }
  )
  open_window('input', { split = 'below', win = window_of('transcript'), height = 5 }, {
    winfixheight = true,
    fillchars = 'eob: ',
    statusline = "%{v:lua.require'tenon.status'.choices()}%<",
  })
  if focus then
    vim.api.nvim_set_current_win((assert(window_of('input'))))
  end
  draw()
end

function M.toggle()
  if not M.is_visible() then
    M.open(true)
    return session.current or session.load('create', { root = vim.fn.getcwd() })
  end
  for _, name in ipairs({ 'input', 'transcript' }) do
    pcall(vim.api.nvim_win_hide, window_of(name))
  end
end

---Adds `text` to the message that is being written.
---@param text string
function M.draft(text)
  M.open(true)
  local is_empty = vim.fn.wordcount().words == 0
  vim.api.nvim_buf_set_lines(buffers.input, is_empty and 0 or -1, -1, true, vim.split(text, '\n'))
end

---@param params { session: string }
function M.on_reveal(params)
  M.open(false)
  session.load('open', params)
end

vim.api.nvim_create_autocmd('User', {
  group = vim.api.nvim_create_augroup('tenon.chat', {}),
  pattern = 'TenonChanged',
  callback = function()
    if not is_drawing then
      is_drawing = true
      vim.defer_fn(draw, FRAME_MS)
    end
  end,
})

return M
