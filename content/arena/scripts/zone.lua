-- The safe zone, which closes in on the centre of the map.
local zone = {}

---@class SafeZone
---@field tick integer The tick at whose end it takes effect.
---@field radius number
---@field min Position Its top left tile.
---@field max Position Its bottom right tile.

---The safe tiles after a shrink. Each axis keeps the same share of its length.
---@param ctx Context
---@param shrink { tick: integer, radius: number }
---@return SafeZone
local function after(ctx, shrink)
  local map = ctx.map
  local right, bottom, whole = map.width - 1, map.height - 1, ctx.data.radius
  local x = math.floor(right * (whole - shrink.radius) / (2 * whole))
  local y = math.floor(bottom * (whole - shrink.radius) / (2 * whole))
  return {
    tick = shrink.tick,
    radius = shrink.radius,
    min = { x = x, y = y },
    max = { x = right - x, y = bottom - y },
  }
end

---The zone as a tick leaves it, and the next one if that has been announced.
---@param ctx Context
---@param tick integer
---@return SafeZone, SafeZone?
local function at_end_of(ctx, tick)
  local data = ctx.data
  local latest = { tick = 0, radius = data.radius }
  for _, shrink in ipairs(data.shrinks) do
    if shrink.tick > tick then
      return after(ctx, latest), shrink.tick - data.notice <= tick and after(ctx, shrink) or nil
    end
    latest = shrink
  end
  return after(ctx, latest), nil
end

---@param safe SafeZone
---@param at Position
---@return boolean
function zone.covers(safe, at)
  return at.x >= safe.min.x and at.x <= safe.max.x and at.y >= safe.min.y and at.y <= safe.max.y
end

---What viewers draw: the ground that hurts, and the outline of what will be left.
---@param safe SafeZone
---@param coming SafeZone?
---@return { markers: table[] }?
local function drawing(safe, coming)
  local markers = {}
  if safe.tick > 0 then
    local look = { colour = "#f43f5e", glow = 1 }
    markers[1] = { shape = "rect", min = safe.min, max = safe.max, fill = "outside", look = look }
  end
  if coming then
    local look = { colour = "#fbbf24" }
    markers[#markers + 1] =
      { shape = "rect", min = coming.min, max = coming.max, dashed = true, look = look }
  end
  return markers[1] and { markers = markers }
end

---@param a SafeZone?
---@param b SafeZone?
---@return boolean
local function is_same(a, b)
  if not a or not b then
    return a == b
  end
  return a.tick == b.tick
    and a.radius == b.radius
    and zone.covers(a, b.min)
    and zone.covers(a, b.max)
    and zone.covers(b, a.min)
    and zone.covers(b, a.max)
end

---Hurts the fighters outside, and then shrinks. Publishes `zone` as `{ safe, next }`.
---@param ctx Context
function zone.close_in(ctx)
  local data, now = ctx.data, ctx.tick
  -- Until the first shrink is announced, nobody can be outside, and there is nothing new to publish.
  local first, map = data.shrinks[1], ctx.map
  local is_whole = not first or now < first.tick - data.notice
  local whole = is_whole and map.width .. " " .. map.height .. " " .. data.radius or nil
  if whole and ctx.state.whole == whole then
    return
  end
  ctx.state.whole = whole
  local safe, coming = at_end_of(ctx, now)
  local before = safe.tick == now and at_end_of(ctx, now - 1) or safe
  local earlier, outside = ctx.state.ticks_outside or {}, {}
  for _, fighter in ipairs(ctx:units({ tag = "fighter" })) do
    if not zone.covers(before, fighter.at) then
      local ticks = earlier[fighter] or 0
      ctx:damage(fighter, data.damage + data.growth * math.floor(ticks / data.growth_ticks))
      outside[fighter] = ticks + 1
    end
  end
  ctx.state.ticks_outside = outside

  if safe.tick == now then
    ctx:emit("zone_shrunk", { radius = safe.radius, min = safe.min, max = safe.max })
  end
  if coming and coming.tick - data.notice == now then
    ctx:emit("zone_announced", { radius = coming.radius, shrinks = coming.tick })
  end
  local shown = ctx:published("zone")
  if not (shown and is_same(shown.safe, safe) and is_same(shown.next, coming)) then
    ctx:publish("zone", { safe = safe, next = coming })
    ctx:publish("zone_drawing", drawing(safe, coming))
  end
end

return zone
