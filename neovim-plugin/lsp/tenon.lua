---Calls a module's function when the message comes, so that nothing loads before it is needed.
---@param module string
---@param name string
---@return lsp.Handler
local function handler(module, name)
  return function(_, params)
    return require('tenon.' .. module)[name](params)
  end
end

---@type vim.lsp.Config
return {
  cmd = { 'tenon', 'lsp' },
  filetypes = { 'typescript', 'typescriptreact', 'javascript', 'javascriptreact' },
  root_markers = { '.git', 'package.json', 'tsconfig.json' },
  -- One process serves every project, and the chat.
  reuse_client = function(client)
    return client.name == 'tenon' and not client:is_stopped()
  end,
  capabilities = { experimental = { tenon = { applyEdit = true, chat = true } } },
  handlers = {
    ['tenon/event'] = handler('session', 'on_event'),
    ['tenon/devices'] = handler('devices', 'on_found'),
    ['tenon/dictation'] = handler('voice', 'on_heard'),
    ['tenon/reveal'] = handler('chat', 'on_reveal'),
    ['tenon/status'] = handler('status', 'on_compiler'),
    ['tenon/settingsChanged'] = handler('session', 'load_settings'),
    ['tenon/signInPrompt'] = handler('pickers', 'on_sign_in'),
    ['tenon/applyEdit'] = handler('buffers', 'apply_edit'),
  },
  on_init = function()
    require('tenon.buffers').watch()
  end,
  on_exit = vim.schedule_wrap(function(code)
    require('tenon.session').on_exit(code)
  end),
}
