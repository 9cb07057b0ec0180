--- What a vehicle knows of itself.
local senses = {}

--- The `state` that a program reads.
---@param ctx Context
---@return table
function senses.state(ctx)
  local vehicle = ctx.unit
  local stats = vehicle.stats
  return {
    position = vehicle.at,
    heading = vehicle.heading,
    speed = vehicle.speed,
    health = stats.hp,
    energy = stats.energy,
    time = (ctx.tick - 1) / ctx.ticks_per_second,
    power_out = vehicle.tags.power_out == true,
  }
end

return senses
