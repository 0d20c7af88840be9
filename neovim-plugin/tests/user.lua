-- What the tests do in a user's place. `tests/neovim.rs` runs them, and scripts the model.
local M = {}

function M.wait(what, holds)
  local is_done = vim.wait(60000, holds, 5)
  assert(
    is_done,
    ('never happened: %s\n%s\n%s'):format(what, M.transcript(), vim.fn.execute('messages'))
  )
end

function M.equal(actual, expected)
  assert(
    vim.deep_equal(actual, expected),
    vim.inspect(actual) .. ' is not ' .. vim.inspect(expected)
  )
end

function M.text(buffer)
  return table.concat(vim.api.nvim_buf_get_lines(buffer or 0, 0, -1, true), '\n')
end

function M.transcript()
  local buffer = vim.fn.bufnr('tenon://transcript')
  return buffer == -1 and '' or M.text(buffer)
end

function M.sees(text)
  M.wait(text, function()
    return M.transcript():find(text, 1, true) ~= nil
  end)
end

function M.idle()
  M.wait('the end of the turn', function()
    return require('tenon.session').current.info.status == 'idle'
  end)
end

function M.keys(keys)
  vim.api.nvim_feedkeys(vim.keycode(keys), 'mtx', false)
end

-- Runs a command that opens pickers, and chooses in each the first item that has the next text.
function M.choose(command, ...)
  local texts = { ... }
  vim.ui.select = function(items, options, choose)
    local text = table.remove(texts, 1)
    choose((assert(vim.iter(items):find(function(item)
      return options.format_item(item):find(text, 1, true)
    end))))
  end
  vim.cmd(command)
  M.wait(command, function()
    return #texts == 0
  end)
end

function M.ask_server(method, params)
  local answers = assert(vim.lsp.buf_request_sync(0, method, params, 60000))
  return select(2, next(answers)).result
end

return M
