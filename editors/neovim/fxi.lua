vim.lsp.config("fxi", {
  cmd = { "fxi", "lsp" },
  filetypes = { "python" },
  root_markers = { "fxi.toml", "pyproject.toml", ".git" },
})
vim.lsp.enable("fxi")
vim.lsp.inlay_hint.enable()
