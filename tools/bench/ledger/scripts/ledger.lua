local ledger = {}

---@param ctx Context
function ledger.book(ctx)
  local state, accounts = ctx.state, ctx.data.accounts
  state.balances = state.balances or table.create(accounts, 0)
  local account = ctx:random(1, accounts)
  state.balances[account] = state.balances[account] + 1
end

return ledger
