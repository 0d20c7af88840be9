local user = require('user')
vim.lsp.enable('tenon')
vim.cmd.edit('src/internal/util/args.ts')
user.wait('the server attaches', function()
  return #vim.lsp.get_clients({ bufnr = 0 }) == 1
end)

vim.fn.search('isScheduler(last')
local place = vim.lsp.util.make_position_params(0, 'utf-16')
assert(vim.inspect(user.ask_server('textDocument/definition', place)):find('isScheduler.ts'))
place.context = { includeDeclaration = true }
assert(#user.ask_server('textDocument/references', place) > 5, 'references are missing')

user.keys('GoNumber.oops;<Esc>')
user.wait('a diagnostic', function()
  return #vim.diagnostic.get(0, { severity = vim.diagnostic.severity.ERROR }) == 1
end)
user.keys('u')
vim.cmd.write()

vim.cmd('Tenon ask Give createObject a prototype parameter.')
user.sees('Run this command?')
user.equal(
  vim.tbl_map(function(it)
    return vim.fs.basename(vim.fn.bufname(it.bufnr))
  end, vim.fn.getqflist()),
  { 'combineLatest.ts', 'forkJoin.ts' }
)
user.equal(vim.fn.expand('%:t'), 'args.ts')
assert(require('tenon').status():find('Tenon waiting'))
user.keys('<Plug>(tenon-allow)')
user.sees('Changed')
user.idle()
user.equal(vim.fn.getqflist(), {})
