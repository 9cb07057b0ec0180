local experience = {}

---@param ctx Context
---@param unit Unit
---@param foe Unit
local function learn(ctx, unit, foe)
  local next_type = unit.alive and (ctx:definition("unit", unit.type).data or {}).next
  local gain = foe.stats.level * (foe.alive and 1 or ctx.data.kill_xp)
  if next_type and unit.stats.xp + gain >= unit.max.xp then
    ctx:add_pool(unit, "xp", -unit.stats.xp)
    ctx:heal(unit, unit.max.hp)
    ctx:transform(unit, next_type)
  elseif next_type then
    ctx:add_pool(unit, "xp", gain)
  end
end

---After a fight, each survivor learns from the other.
---@param ctx Context
function experience.share(ctx)
  learn(ctx, ctx.source, ctx.target)
  learn(ctx, ctx.target, ctx.source)
end

return experience
