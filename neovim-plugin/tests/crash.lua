local user = require('user')
vim.cmd('Tenon ask Go')
user.sees('Run this command?')
local server = vim.api.nvim_get_proc_children(vim.fn.getpid())[1]
vim.uv.kill(server, 'sigkill')
user.sees(':Tenon resume')
vim.cmd('Tenon resume')
user.sees('Resumed.')
