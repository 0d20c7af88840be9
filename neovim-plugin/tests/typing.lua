-- Completion needs real Insert mode, so this drives a second Neovim by its keyboard.
local user = require('user')
local child = vim.fn.jobstart(
  { vim.v.progpath, '--embed', '--headless', '-n', '-i', 'NONE' },
  { rpc = true }
)
local function offered(keys, word)
  vim.rpcrequest(child, 'nvim_input', keys)
  user.wait(word, function()
    return vim.tbl_get(vim.rpcrequest(child, 'nvim_eval', 'complete_info()'), 'items', 1, 'word')
      == word
  end)
end

offered(':Tenon<CR>i/go', '/goal')
offered('<C-u>See @nts', '@docs/notes.md')
vim.rpcrequest(child, 'nvim_command', 'help tenon-keys')
vim.fn.jobstop(child)
