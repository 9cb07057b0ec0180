--- All that a vehicle can learn. The rules work it out and store it; the libraries only read it.
local senses = {}

--- The tags of the stations, which are also their names in an echo.
local STATIONS = { "charger", "supply", "repair" }

--- Seconds since the match began, as this tick begins.
---@param ctx Context
---@return number
local function now(ctx)
  return (ctx.tick - 1) / ctx.ticks_per_second
end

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
    time = now(ctx),
    power_out = vehicle.tags.power_out == true,
  }
end

---@param ctx Context
---@param unit Unit
---@return table
local function sighting(ctx, unit)
  return {
    position = unit.at,
    distance = ctx:distance_between(ctx.source, unit),
    bearing = ctx:bearing(ctx.source, unit),
  }
end

---@param ctx Context
function senses.scan(ctx)
  local vehicle, bearing, beam = ctx.source, ctx.args.bearing % 360, ctx.data
  local known = ctx:state_of(vehicle)
  local blocker = ctx:ray(vehicle, bearing, beam.range) or {}
  local echo = { bearing = bearing, distance = blocker.distance, point = blocker.at }
  local contact = nil
  for _, unit in ipairs(ctx:beam(vehicle, bearing, beam.range, beam.width)) do
    local tags = unit ~= vehicle and unit.tags or {}
    if tags.vehicle and unit.team ~= vehicle.team and not contact then
      contact = sighting(ctx, unit)
      contact.heading, contact.speed, contact.seen_at = unit.heading, unit.speed, now(ctx)
    end
    for _, station in ipairs(STATIONS) do
      if tags[station] and not tags.empty and not echo[station] then
        echo[station] = sighting(ctx, unit)
      end
    end
  end
  known.echo, known.contact = echo, contact or known.contact
end

--- Just before an update: notes the first missile to threaten each vehicle with a sensor.
---@param ctx Context
function senses.warn(ctx)
  local sensor = ctx.data
  for _, vehicle in ipairs(ctx:units({ tag = "sensor" })) do
    local missile = ctx:incoming(vehicle, sensor.within, sensor.seconds)
    if missile then
      local known = ctx:state_of(vehicle)
      known.threat = { position = missile.at, direction = missile.bearing, time = missile.seconds }
      known.threat_for = ctx.tick + 1
    end
  end
end

return senses
