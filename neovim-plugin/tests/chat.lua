local user = require('user')
local function overview()
  return require('tenon.session').current.overview
end

vim.cmd.edit('notes.md')
user.choose('Tenon sessions', 'Begun elsewhere')
user.sees('Earlier reply.')
user.choose('Tenon model', 'gpt')
user.choose('Tenon thinking', 'high')
user.choose('Tenon sandbox', 'without asking')
user.wait('the choices apply', function()
  return overview().model == 'gpt/gpt'
    and overview().thinking == 'high'
    and overview().sandbox == 'auto'
end)

vim.cmd.wincmd('t')
user.keys('jV<Plug>(tenon-ask)')
user.keys('iExplain<C-s><Esc>')
user.sees('g2 Blue')
user.wait('the input is cleared', function()
  return user.text() == ''
end)
user.sees('notes.md:2')
user.keys('g2')
user.sees('Streaming')

vim.cmd.wincmd('k')
user.keys('gg')
vim.cmd('Tenon /compact')
user.sees('Queued: /compact')
user.equal(vim.fn.line('.'), 1)
assert(vim.fn.foldclosed(vim.fn.search('Thinking', 'n')) > 0, 'thinking is not folded')
user.choose('Tenon withdraw', '/compact')
user.wait('it is back in the input', function()
  return user.text() == '/compact'
end)
user.keys('ddgx')
user.sees('Aborted.')
user.idle()

user.choose('Tenon edit', 'Explain')
user.keys('A more<Esc><CR>')
user.sees('Second try.')
user.idle()
assert(not user.transcript():find('Streaming'), 'the replaced reply is still shown')
vim.cmd('Tenon fork')
user.sees('Forked from Begun elsewhere')

user.equal(
  vim.fn.getcompletion('Tenon re', 'cmdline'),
  { 'register', 'reject', 'rename', 'resume', 'review' }
)
vim.cmd('checkhealth tenon')
user.wait('the health report', function()
  return user.text():find('OK Model: local/m') ~= nil
end)
