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

---@param bearing number
---@param speed number
---@return number x
---@return number y
local function velocity(bearing, speed)
  return speed * math.sin(math.rad(bearing)), -speed * math.cos(math.rad(bearing))
end

--- Seconds until a missile is nearest to a vehicle, if it will be near enough and soon enough
--- with both keeping their course, and no obstacle stops it first.
---@param ctx Context
---@param vehicle Unit
---@param missile Projectile
---@return number?
local function arrival(ctx, vehicle, missile)
  local speed = missile.speed * ctx.ticks_per_second
  local missile_x, missile_y = velocity(missile.bearing, speed)
  local own_x, own_y = velocity(vehicle.heading, vehicle.speed)
  local closing_x, closing_y = missile_x - own_x, missile_y - own_y
  local gap_x, gap_y = vehicle.at.x - missile.at.x, vehicle.at.y - missile.at.y
  local time = (gap_x * closing_x + gap_y * closing_y)
    / (closing_x * closing_x + closing_y * closing_y)
  if not (time > 0 and time <= ctx.data.seconds) then
    return nil
  end
  local miss_x, miss_y = gap_x - closing_x * time, gap_y - closing_y * time
  local near = miss_x * miss_x + miss_y * miss_y <= ctx.data.within * ctx.data.within
  local to_hull = math.max(0, speed * time - vehicle.radius)
  return near and not ctx:ray(missile.at, missile.bearing, to_hull, { shot = true }) and time or nil
end

--- On the tick before an update: notes the first missile to threaten each vehicle with a sensor.
---@param ctx Context
function senses.warn(ctx)
  if ctx.tick % ctx:definition("rules").programs.every ~= 0 then
    return
  end
  local missiles = ctx:projectiles()
  for _, vehicle in ipairs(#missiles > 0 and ctx:units({ tag = "sensor" }) or {}) do
    local first = nil
    for _, missile in ipairs(missiles) do
      local time = missile.team ~= vehicle.team and arrival(ctx, vehicle, missile)
      if time and (not first or time < first.time) then
        first = { position = missile.at, direction = missile.bearing, time = time }
      end
    end
    if first then
      local known = ctx:state_of(vehicle)
      known.threat, known.threat_for = first, ctx.tick + 1
    end
  end
end

return senses
