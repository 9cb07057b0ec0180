local rupture = {}

---A hook acts for its bearer. Having the giver use an ability makes the hit, and a kill, the giver's.
---@param ctx Context
function rupture.bleed(ctx)
  if ctx.reason ~= "teleport" then
    local giver = ctx.unit.statuses.ruptured.giver or ctx.unit
    ctx:use(giver, "tear", ctx.unit, { args = { tiles = ctx.amount } })
  end
end

return rupture
