---`:checkhealth tenon`.
local M = {}

local REPORTS = { ok = 'ok', note = 'warn', fail = 'error' }

function M.check()
  vim.health.start('Tenon')
  if vim.fn.has('nvim-0.11') == 0 then
    return vim.health.error('Tenon needs Neovim 0.11 or later.')
  end
  local cmd = vim.lsp.config.tenon.cmd
  if type(cmd) ~= 'table' or vim.fn.executable(cmd[1]) == 0 then
    return vim.health.error(
      'tenon is not on PATH.',
      'Run `cargo install --locked --path server` in its repository.'
    )
  end
  local findings = '\n' .. (vim.system({ cmd[1], 'doctor' }, { text = true }):wait().stdout or '')
  for finding in vim.gsplit((findings:gsub('\n%s+', ' ')), '\n', { trimempty = true }) do
    local mark, text = finding:match('^(%S+)%s+(.*)$')
    vim.health[REPORTS[mark] or 'info']((text:gsub('%s+', ': ', 1)))
  end
end

return M
