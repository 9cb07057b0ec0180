local gold = {}

---Pays the `income` of the unit type or terrain that has this hook.
---@param ctx Context
function gold.collect(ctx)
  ctx:add_team_stat(ctx.team, "gold", ctx.data.income)
end

return gold
