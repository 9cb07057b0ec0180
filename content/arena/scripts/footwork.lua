-- Choosing between standing, stepping and dashing. Every score is in hp.
local plans = require("plans")
local zone = require("zone")

local footwork = {}

local DIRECTIONS = { "N", "NE", "E", "SE", "S", "SW", "W", "NW" }
-- Ticks that it looks ahead, which is enough to see a frostburst explode.
local HORIZON = 6
local WORTH = { progress = 3, step = -1, dash = -6, unsafe = -5, slam = 16, exposed = -8 }

---@class Move
---@field to Position
---@field ability string? Nil to stand still.
---@field dir Direction?

---@param at Position
---@return string
local function key(at)
  return at.x .. "," .. at.y
end

---The moves that it can make now.
---@param ctx Context
---@return Move[]
local function moves(ctx)
  local me = ctx.unit
  local all = { { to = me.at } }
  for _, ability in ipairs(ctx.data.dashes and { "step", "dash" } or { "step" }) do
    local distance = ctx:definition("ability", ability).effects.move.distance or 1
    for _, dir in ipairs(DIRECTIONS) do
      -- Whatever stops a push stops a move too.
      local ending = ctx:can_use(me, ability, dir) and ctx:preview_push(me, dir, distance)
      if ending then
        table.insert(all, { to = ending.at, ability = ability, dir = dir })
      end
    end
  end
  return all
end

---Makes a function that gives the least damage that a move must lead to, with the best steps after.
---@param ctx Context
---@return fun(move: Move): number
local function forecast(ctx)
  local hits, frozen, known = {}, {}, {}
  for _, danger in ipairs(ctx:danger()) do
    local tile = key(danger.at)
    hits[tile] = hits[tile] or {}
    hits[tile][danger.tick] = (hits[tile][danger.tick] or 0) + danger.damage
    frozen[tile] = frozen[tile] or danger.ability == "frostburst"
  end
  local cooldown = ctx:definition("ability", "step").cadence.cooldown
  local slow = ctx:definition("status", "slowed").adjust.slow.add
  local function wait_after_leaving(at)
    return frozen[key(at)] and cooldown + slow or cooldown
  end

  -- For a fighter that ends the movement of `tick` at `at`, and may step from the tick `ready`.
  local function least_from(at, tick, ready)
    local tile = key(at)
    if not hits[tile] or tick > ctx.tick + HORIZON then
      return 0
    end
    local case = tile .. "," .. tick .. "," .. math.max(ready, tick)
    if not known[case] then
      local later = least_from(at, tick + 1, ready)
      for _, to in ipairs(later > 0 and ready <= tick + 1 and ctx:neighbours(at) or {}) do
        if ctx:passable(to) and ctx:passable({ at.x, to.y }) and ctx:passable({ to.x, at.y }) then
          later = math.min(later, least_from(to, tick + 1, tick + 1 + wait_after_leaving(at)))
        end
      end
      known[case] = (hits[tile][tick] or 0) + later
    end
    return known[case]
  end

  local ready = ctx.tick + (ctx:ready_in(ctx.unit, "step") or 0)
  return function(move)
    if move.ability == "dash" then
      return least_from(move.to, ctx.tick + 1, math.max(ready, ctx.tick + 2))
    end
    return least_from(
      move.to,
      ctx.tick,
      move.ability and ctx.tick + wait_after_leaving(ctx.unit.at) or ready
    )
  end
end

---What it is worth to end beside the opponent: a slam to give, or one to take.
---@param ctx Context
---@param at Position
---@param foe Unit
---@return number
local function close_quarters(ctx, at, foe)
  local toward, away = ctx:direction(at, foe), ctx:direction(foe, at)
  if not toward or not away or ctx:distance_between(at, foe) > 1 then
    return 0
  end
  local distance = ctx:definition("ability", "repulsor").effects.push.distance
  local push, worth = ctx:preview_push(foe, toward, distance), 0
  if push and push.outcome == "wall" and ctx:can_use(ctx.unit, "repulsor") then
    worth = WORTH.slam
  end
  for _ = 1, ctx:ready_in(foe, "repulsor") == 0 and distance or 0 do
    at = ctx:step_from(at, away) or at
    if not ctx:passable(at) then
      return worth + WORTH.exposed
    end
  end
  return worth
end

---The best move, given the tile that it would like to enter.
---@param ctx Context
---@param wanted Position?
---@param foe Foe?
---@return Move
function footwork.choose(ctx, wanted, foe)
  local damage_after, safe = forecast(ctx), plans.safe_zone(ctx)
  local best, most = { to = ctx.unit.at }, -math.huge
  for _, move in ipairs(moves(ctx)) do
    -- A little chance breaks ties, so that two like brains do not mirror each other for ever.
    local score = (WORTH[move.ability] or 0) - damage_after(move) + ctx:random(0, 9) / 20
    if wanted and key(wanted) == key(move.to) then
      score = score + WORTH.progress
    end
    if safe and not zone.covers(safe, move.to) then
      score = score + WORTH.unsafe
    end
    if ctx.data.slams and foe and foe.unit.visible then
      score = score + close_quarters(ctx, move.to, foe.unit)
    end
    if score > most then
      best, most = move, score
    end
  end
  return best
end

return footwork
