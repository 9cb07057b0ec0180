local dispersion = {}

---Returns the damage that the bearer takes.
---@param ctx Context
---@return number
function dispersion.spread(ctx)
  -- Otherwise two bearers would pass one hit back and forth.
  if ctx.tags.dispersed then
    return ctx.amount
  end
  local bearer, range, share = ctx.unit, ctx.data.range, ctx.amount * ctx.data.share
  for _, enemy in ipairs(ctx:units({ enemies_of = bearer, within = range, of = bearer })) do
    local faded = (ctx:distance_between(bearer, enemy) - 1) / range
    ctx:damage(enemy, share * (1 - faded), { tags = { "dispersed" } })
  end
  return ctx.amount - share
end

return dispersion
