-- What a brain remembers of its opponent and the pads, and where it wants to be.
local zone = require("zone")

local plans = {}

-- Ticks for which a sighting is worth acting on.
local MEMORY = 20
-- Ticks after which a place to search is given up, in case it cannot be reached.
local PATIENCE = 40
-- The farthest that a pad is worth walking to, in tiles.
local DETOUR = 8
local PADS = { tag = "pad" }

---@class Foe
---@field unit Unit
---@field at Position Where it was last seen.
---@field seen integer When that was.
---@field stride Position? Its last step, as an offset.
---@field stepped integer? The tick of that step.
---@field steady boolean? Whether the step before went the same way.

---The nearest opponent in sight, or else the one seen last.
---@param ctx Context
---@return Foe?
function plans.track_foe(ctx)
  local nearest, least = nil, math.huge
  for _, enemy in ipairs(ctx:enemies()) do
    local distance = ctx:distance_between(ctx.unit, enemy)
    if distance < least then
      nearest, least = enemy, distance
    end
  end
  local foe = ctx.state.foe
  if not nearest then
    local stale = foe and (ctx.tick - foe.seen > MEMORY or ctx:sees(ctx.unit, foe.at))
    ctx.state.foe = not stale and foe or nil
    return ctx.state.foe
  end
  local at = nearest.at
  if not foe or foe.unit ~= nearest or foe.seen < ctx.tick - 1 then
    foe = { unit = nearest }
  elseif ctx:distance_between(foe.at, at) == 1 then
    local stride = { x = at.x - foe.at.x, y = at.y - foe.at.y }
    foe.steady = foe.stride ~= nil and foe.stride.x == stride.x and foe.stride.y == stride.y
    foe.stride, foe.stepped = stride, ctx.tick - 1
  end
  foe.at, foe.seen = at, ctx.tick
  ctx.state.foe = foe
  return foe
end

---The tiles that will stay safe. Nil on the first tick, before the zone is published.
---@param ctx Context
---@return SafeZone?
function plans.safe_zone(ctx)
  local published = ctx:published("zone")
  return published and (published.next or published.safe) or nil
end

---The nearest pad that it has seen, has a use for, and expects to be stocked.
---@param ctx Context
---@param safe SafeZone?
---@return Position?
local function best_pad(ctx, safe)
  local me, state, now = ctx.unit, ctx.state, ctx.tick
  -- Three entries for each pad: where it is, what it heals, and when it will be stocked.
  local known = state.known_pads or {}
  state.known_pads = known
  for _, pad in ipairs(ctx:units(PADS)) do
    local at, gift = pad.at, pad.abilities[1]
    local first = table.find(known, at) or #known + 1
    known[first] = at
    known[first + 1] = ctx:definition("ability", gift).effects.gift.amount or 0
    local wait = ctx:ready_in(pad, gift) or 0
    known[first + 2] = wait > 0 and now + wait or 0
  end
  local best, least, wounds = nil, DETOUR + 1, me.max.hp - me.stats.hp
  for first = 1, #known, 3 do
    local at, heal, stocked = known[first], known[first + 1], known[first + 2]
    local distance = wounds >= heal and ctx:distance_between(me, at) or math.huge
    if distance < least and stocked <= now + distance and (not safe or zone.covers(safe, at)) then
      best, least = at, distance
    end
  end
  return best
end

---@param ctx Context
---@return Position
local function centre_of(ctx)
  return { x = math.floor(ctx.map.width / 2), y = math.floor(ctx.map.height / 2) }
end

---A place to look for an opponent: the centre first, and then anywhere safe.
---@param ctx Context
---@param safe SafeZone?
---@return Position
local function search(ctx, safe)
  local state = ctx.state
  if not state.search then
    state.search, state.search_began = centre_of(ctx), ctx.tick
  elseif
    ctx:distance_between(ctx.unit, state.search) <= 1 or ctx.tick - state.search_began > PATIENCE
  then
    local min = safe and safe.min or { x = 0, y = 0 }
    local max = safe and safe.max or { x = ctx.map.width - 1, y = ctx.map.height - 1 }
    state.search = { x = ctx:random(min.x, max.x), y = ctx:random(min.y, max.y) }
    state.search_began = ctx.tick
  end
  return state.search
end

---The next tile on the way to where it wants to be. Nil if it is content where it is.
---@param ctx Context
---@param foe Foe?
---@param safe SafeZone?
---@return Position?
function plans.destination(ctx, foe, safe)
  local me = ctx.unit
  local pad = ctx.data.takes_pads and best_pad(ctx, safe)
  local path
  if safe and not zone.covers(safe, me.at) then
    path = ctx:path_to(me, centre_of(ctx), { within = 1 })
  elseif pad then
    path = ctx:path_to(me, pad)
  elseif foe then
    path = ctx:path_to(me, foe.at, { within = foe.unit.visible and ctx.data.distance or 0 })
  else
    path = ctx:path_to(me, search(ctx, safe), { within = 1 })
  end
  return path and path[1]
end

return plans
