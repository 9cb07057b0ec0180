local ground = require("ground")

local aim = {}

---@param ctx Context
---@return number
function aim.chance_to_hit(ctx)
  local cover = ctx.target.tags.machine and 0 or ground.cover(ctx, ctx.target.at, ctx.source.at)
  local is_above = ctx:height_at(ctx.source.at) > ctx:height_at(ctx.target.at)
  return (ctx.source.stats.aim - cover + (is_above and ctx.data.higher_ground or 0)) / 100
end

---@param ctx Context
---@return number
function aim.damage(ctx)
  local critical, target = ctx.data.critical, ctx.target
  local is_flanked = not target.tags.machine and ground.cover(ctx, target.at, ctx.source.at) == 0
  local is_critical = ctx:chance(is_flanked and critical.flanked or critical.chance)
  return ctx.source.stats.damage + (is_critical and critical.extra or 0)
end

return aim
