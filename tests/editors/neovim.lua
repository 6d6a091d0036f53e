-- Edits workspace/locks.net as a user would, under the configuration that the manual shows.

local function eventually(what, holds)
  assert(vim.wait(60000, holds, 20), what .. " never came to pass: " .. vim.inspect(vim.diagnostic.get()))
  print("ok: " .. what .. "\n")
end

local function diagnostic(word)
  return vim.iter(vim.diagnostic.get(0)):find(function(each) return each.message:find(word, 1, true) end)
end

local function hover(line, character)
  local at = { textDocument = { uri = vim.uri_from_bufnr(0) }, position = { line = line, character = character } }
  local _, answer = next(vim.lsp.buf_request_sync(0, "textDocument/hover", at, 10000) or {})
  return vim.tbl_get(answer or {}, "result", "contents", "value") or ""
end

vim.cmd.edit("locks.net")
local net = vim.api.nvim_get_current_buf()
eventually("the server attaches", function() return #vim.lsp.get_clients({ bufnr = net }) == 1 end)
eventually("a hover gives a bound", function() return hover(5, 4):find("bound is 1") end)
assert(#vim.diagnostic.get(0) == 0)

vim.api.nvim_buf_set_lines(0, 12, 14, true, { "tr start2 idle2 printer -> half2", "tr work2 half2 disk -> busy2" })
eventually("taking the locks in the other order shows a deadlock", function() return diagnostic("deadlock") end)
local deadlock = diagnostic("deadlock")
assert(deadlock.severity == vim.diagnostic.severity.WARN and #deadlock.user_data.lsp.relatedInformation == 2)

vim.cmd.undo()
eventually("undo removes it", function() return not diagnostic("deadlock") and hover(5, 4):find("bound is 1") end)
assert(#vim.diagnostic.get(0) == 0)

vim.cmd.split("locks.props")
eventually("verdicts stand beside the properties", function()
  local labels = vim.tbl_map(function(each) return each.inlay_hint.label end, vim.lsp.inlay_hint.get({ bufnr = 0 }))
  return vim.deep_equal(labels, { "true", "= 1" })
end)

vim.fn.search("busy1")
vim.lsp.buf.rename("printing")
eventually("a rename reaches both files", function()
  return vim.fn.getline(1) == "exclusion: AG printing + busy2 <= 1"
    and vim.fn.getbufoneline(net, 10) == "tr work1 half1 printer -> printing"
end)

vim.fn.append("$", '"é😀": AG bussy2 = 0')
eventually("a misspelt name is marked", function() return diagnostic("busy2") end)
assert(diagnostic("busy2").col == #'"é😀": AG ')

vim.fn.writefile({ "<pnml><net id='n'>" }, "broken.pnml")
vim.cmd.split("broken.pnml")
eventually("PNML is served too", function() return #vim.diagnostic.get(0) > 0 end)
assert(#vim.lsp.get_clients() == 1)
