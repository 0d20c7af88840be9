if vim.g.loaded_tenon then
  return
end
vim.g.loaded_tenon = true

vim.api.nvim_create_user_command('Tenon', function(invocation)
  require('tenon.commands').run(invocation)
end, {
  nargs = '*',
  range = true,
  desc = 'Talk to the Tenon agent',
  complete = function(lead, line)
    return require('tenon.commands').complete(lead, line)
  end,
})

for _, name in ipairs({
  'toggle',
  'ask',
  'diagnostic',
  'allow',
  'always',
  'reject',
  'abort',
  'review',
  'sessions',
  'dictate',
}) do
  vim.keymap.set('n', ('<Plug>(tenon-%s)'):format(name), ('<Cmd>Tenon %s<CR>'):format(name))
end
vim.keymap.set('x', '<Plug>(tenon-ask)', ':Tenon ask<CR>', { silent = true })

for group, link in pairs({
  TenonUser = 'Title',
  TenonTool = 'Function',
  TenonMuted = 'Comment',
  TenonOk = 'DiagnosticOk',
  TenonError = 'DiagnosticError',
  TenonApproval = 'DiagnosticWarn',
  TenonButtress = 'Keyword',
  TenonAdded = 'Added',
  TenonRemoved = 'Removed',
}) do
  vim.api.nvim_set_hl(0, group, { link = link, default = true })
end
