--- Losing power, charging and mending.
local power = {}

--- A battery that starts flat never empties, so it would otherwise drive for nothing.
---@param ctx Context
function power.start(ctx)
  if ctx.target.stats.energy == 0 then
    ctx:add_status(ctx.target, "power_out")
  end
end

---@param ctx Context
function power.emptied(ctx)
  if ctx.stat == "energy" then
    ctx:add_status(ctx.target, "power_out")
  end
end

---@param ctx Context
function power.connect(ctx)
  ctx:set_stat(ctx.source, "charging", 1)
end

--- One tick at a charger. Once the battery is full nothing flows, but the point stays taken.
---@param ctx Context
function power.charge(ctx)
  local vehicle = ctx.source
  if vehicle.stats.charging == 0 then
    return
  end
  -- Rounded up to what a stat can hold, so that a whole second gives the whole amount.
  local gain = math.ceil(1e6 * ctx.data.each_second / ctx.ticks_per_second) / 1e6
  local energy = vehicle.stats.energy + gain
  ctx:add_pool(vehicle, "energy", gain)
  if energy >= vehicle.max.energy then
    ctx:set_stat(vehicle, "charging", 0)
  end
  if energy >= math.min(vehicle.stats.reserve, vehicle.max.energy) and vehicle.tags.power_out then
    ctx:cleanse(vehicle, "power_out")
  end
end

---@param ctx Context
---@return number
function power.mend(ctx)
  return ctx.source.max.hp * ctx.data.share
end

return power
