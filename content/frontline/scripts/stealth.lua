local stealth = {}

---Shows the attacker to the team that it has hurt, for a while.
---@param ctx Context
function stealth.give_away(ctx)
  if ctx.target.team then
    ctx:reveal(ctx.source, ctx.target.team, ctx.data.exposed_for)
  end
end

return stealth
