local formula = {}

--- The attacker's might, less the defender's guard.
---@param ctx Context
---@return number
function formula.wound(ctx)
  return ctx.source.stats.might - ctx.target.stats.guard
end

return formula
