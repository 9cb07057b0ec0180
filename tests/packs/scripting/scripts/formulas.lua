local formulas = {}

---Reads other stats when might is high than when it is low.
---@param ctx Context
---@return number
function formulas.by_stats(ctx)
  local might = ctx.source.stats.might
  return (might > 5 and might - ctx.target.stats.guard or 1) * ctx.data.factor
end

---@param ctx Context
---@return number
function formulas.by_time(ctx)
  return ctx.source.stats.might + ctx.tick
end

return formulas
