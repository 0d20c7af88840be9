local user = require('user')

user.choose('Tenon voice', 'Runtime', 'install')
user.wait('it is installed', function()
  return vim.fn.execute('messages'):find('Done') ~= nil
end)
vim.cmd('Tenon dictate')
user.wait('tentative words', function()
  return vim.inspect(vim.api.nvim_buf_get_extmarks(0, -1, 0, -1, { details = true })):find('Please')
    ~= nil
end)
user.wait('settled words', function()
  return user.text():find('^Please change.*the tests again') ~= nil
end)
vim.cmd('Tenon dictate')
user.wait('the end', function()
  return #vim.api.nvim_buf_get_extmarks(0, -1, 0, -1, {}) == 0
end)
