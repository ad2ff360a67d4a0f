-- Edits a dump through Neovim's own client, with the set-up that the docs give. `fxi` must be on PATH.
--   nvim --headless --clean -l tools/clients/neovim.lua
dofile("editors/neovim/fxi.lua")

local function expect(what, wanted, get)
  local found
  local holds = vim.wait(20000, function()
    found = get()
    return vim.deep_equal(found, wanted)
  end, 20)
  assert(holds, ("%s: wanted %s, found %s"):format(what, vim.inspect(wanted), vim.inspect(found)))
  io.write("ok ", what, "\n")
end

local folder = vim.fn.tempname() .. " é"
vim.fn.mkdir(folder, "p")

local function open(name, lines)
  vim.fn.writefile(lines, folder .. "/" .. name)
  vim.cmd.edit({ vim.fn.fnameescape(folder .. "/" .. name), bang = true })
  expect("attaches to " .. name, 1, function()
    return #vim.lsp.get_clients({ bufnr = 0, name = "fxi" })
  end)
end

local function go_to(text)
  vim.fn.cursor(1, 1)
  assert(vim.fn.search("\\V" .. text) > 0, text)
end

--- Each diagnostic's code, and the text that it marks.
local function marked()
  return vim.tbl_map(function(it)
    return it.code .. " " .. vim.api.nvim_buf_get_text(0, it.lnum, it.col, it.end_lnum, it.end_col, {})[1]
  end, vim.diagnostic.get(0))
end

local function ask(method)
  local client = vim.lsp.get_clients({ bufnr = 0 })[1]
  return client:request_sync(method, vim.lsp.util.make_position_params(0, client.offset_encoding), 20000, 0).result
end

open("model.py", { "class Net:", "    def forward(self, x):", "        return undefined(x" })
expect("is silent on Python", { {}, {} }, function()
  return { ask("textDocument/diagnostic").items, marked() }
end)

open("graph.py", {
  "def forward(self, mode = '𝛼é', x: \"f32[4, 8][8, 1]cpu\" = None):\r",
  "    # File: /elsewhere/model.py:3 in forward, code: return undefined(x\r",
  "    note = str('𝛼é'); relu = torch.ops.aten.rellu.default(x);  x = None  # fxi: ignore[no-rule]\r",
  '    t: "f32[4, 8]" = torch.ops.aten.t.default(relu);  relu = None\r',
  "    return (t,)\r",
})
expect("marks a span after wide characters", { "unknown-operator torch.ops.aten.rellu.default" }, marked)

go_to("rellu")
vim.lsp.buf.code_action({
  apply = true,
  filter = function(action)
    return action.title:find("aten.relu.default", 1, true) ~= nil
  end,
})
expect("checks again after a quick fix", { 'annotation-mismatch "f32[4, 8]"' }, marked)
vim.lsp.buf.code_action({ apply = true, context = { only = { "source.fixAll" }, diagnostics = {} } })
expect("fixes all", {}, marked)
expect("shows an inlay hint", { ": f32[4, 8][8, 1]cpu" }, function()
  return vim.tbl_map(function(hint)
    return hint.inlay_hint.label
  end, vim.lsp.inlay_hint.get({ bufnr = 0 }))
end)

go_to("relu =")
vim.lsp.buf.rename("hidden")
expect("renames", '    t: "f32[8, 4]" = torch.ops.aten.t.default(hidden);  hidden = None', function()
  return vim.fn.getline(4)
end)
go_to("hidden)")
expect("hovers", "- Aliases: `t`", function()
  return ask("textDocument/hover").contents.value:match("%- Aliases[^\n]*")
end)

vim.fn.append(4, "    y = torch.ops.aten.mm.default(t, ")
expect("reports a half-typed line alone", { "syntax-error (" }, marked)
vim.o.virtualedit = "onemore"
vim.fn.cursor(5, 100)
expect("helps with the signature", "Tensor mat2", function()
  local help = ask("textDocument/signatureHelp")
  return help.signatures[1].parameters[help.activeParameter + 1].label
end)
go_to("default(t, ")
expect("completes an overload", "default", function()
  return ask("textDocument/completion").items[1].label
end)

go_to("File:")
vim.o.hidden = true
vim.lsp.buf.definition()
expect("jumps to the model", { "model.py", 3 }, function()
  return { vim.fn.expand("%:t"), vim.fn.line(".") }
end)
