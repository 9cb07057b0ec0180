local formula = {}

--- The attacker's might, less the defender's guard.
---@param ctx Context
---@return number
function formula.wound(ctx)
  return ctx.source.stats.might - ctx.target.stats.guard
end

--- The same beside the defender. It reads more than stats, so no earlier answer can serve for it.
---@param ctx Context
---@return number
function formula.wound_from_afar(ctx)
  return ctx.source.stats.might - ctx.target.stats.guard * ctx.distance
end

return formula
