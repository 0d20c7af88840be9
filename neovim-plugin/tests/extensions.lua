local user = require('user')

local function current()
  return require('tenon.session').current
end

local function type_in(text)
  vim.ui.input = function(_, typed)
    typed(text)
  end
end

local function done(count)
  user.wait('a change is made', function()
    return select(2, vim.fn.execute('messages'):gsub('Tenon: Done', '')) == count
  end)
end

type_in('ship')
user.choose('Tenon skills', 'for all projects')
user.wait('the new skill opens', function()
  return user.text():find('name: ship') ~= nil
end)
user.choose('Tenon skills', 'ship  (global)', 'Delete')
done(1)
type_in('../shop')
user.choose('Tenon plugins', 'Add a marketplace')
done(2)
user.choose('Tenon plugins', 'kit  (available)', 'install')
done(3)
user.choose('Tenon skills', 'tidy  (plugin)', 'Use')
user.keys('Anow<Esc><CR>')
user.sees('✓ Find')
user.idle()

vim.cmd('Tenon devices')
user.wait('the scan ends', function()
  return user.text():find('Shy') ~= nil and not user.text():find('Scanning')
end)
local opened = ''
vim.ui.open = function(url)
  opened = url
  return {}
end
user.keys('gg<CR><Space>jj<Space>')
user.equal(select(2, user.text():gsub('%[x%]', '')), 1)
user.keys('gI')
user.wait('the prompt and the inspector', function()
  return user.text():find('^/bricks%-ctor.*Studio') and opened:find('10.9.1.2', 1, true)
end)
assert(require('tenon.status').choices():find('The Shop'), 'the profile is not shown')

vim.cmd('Tenon register .')
user.choose('Tenon projects', 'Main chat', 'Start')
user.wait('the main chat', function()
  return current().info.main
end)
user.choose('Tenon profile', 'The Shop')
user.choose('Tenon engine', 'odd')
user.wait('its options', function()
  return current().overview.engine
    and current().overview.engine.options[1]
    and current().info.status == 'idle'
end)
user.choose('Tenon model', 'Mode', 'bold')
vim.cmd('Tenon ask ask')
user.sees('g1 Forever')
user.keys('g1')
user.sees('You chose Forever.')
user.equal(require('tenon.status').choices(), 'odd · bold · The Shop')
