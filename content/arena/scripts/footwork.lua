-- Choosing between standing, stepping and dashing. Every score is in hp.
local plans = require("plans")
local zone = require("zone")

local footwork = {}

local DIRECTIONS = { "N", "NE", "E", "SE", "S", "SW", "W", "NW" }
-- Ticks that it looks ahead, which is enough to see a frostburst explode.
local HORIZON = 6
local WORTH = { progress = 3, step = -1, dash = -6, unsafe = -5, slam = 16, exposed = -8 }
-- The most that chance adds to a score, to break ties.
local LUCK = 0.45

---@class Move
---@field to Position
---@field ability string? Nil to stand still.
---@field dir Direction?

---@return number
local function no_damage()
  return 0
end

---Makes a function that gives the least damage that a move must lead to, with the best steps after.
---@param ctx Context
---@return fun(to: Position, ability: string?): number
local function forecast(ctx)
  local dangers, now = ctx:danger(), ctx.tick
  if #dangers == 0 then
    return no_damage
  end
  -- Each tile under threat has a number, from which its ticks are counted in `hits`.
  local tiles, count, hits, frozen, known = {}, 0, {}, {}, {}
  for _, danger in ipairs(dangers) do
    local at, ahead = danger.at, danger.tick - now
    if not tiles[at] then
      tiles[at], count = count, count + HORIZON + 1
    end
    if ahead <= HORIZON then
      hits[tiles[at] + ahead] = (hits[tiles[at] + ahead] or 0) + danger.damage
    end
    frozen[at] = frozen[at] or danger.ability == "frostburst" or nil
  end
  local cooldown = ctx:definition("ability", "step").cadence.cooldown
  local slow = ctx:definition("status", "slowed").adjust.slow.add
  local function wait_after_leaving(at)
    return frozen[at] and cooldown + slow or cooldown
  end

  local exits = {}
  local function exits_from(at)
    if not exits[at] then
      exits[at] = {}
      for _, to in ipairs(ctx:neighbours(at)) do
        local is_straight = to.x == at.x or to.y == at.y
        if
          ctx:passable(to)
          and (is_straight or ctx:passable({ at.x, to.y }) and ctx:passable({ to.x, at.y }))
        then
          table.insert(exits[at], to)
        end
      end
    end
    return exits[at]
  end

  -- For a fighter that ends the movement of a tick at `at`, and may step from the tick `ready`.
  -- Both are counted from now.
  local function least_from(at, tick, ready)
    local tile = tiles[at]
    if not tile or tick > HORIZON then
      return 0
    end
    local case = math.max(ready, tick) * count + tile + tick
    if not known[case] then
      local later = least_from(at, tick + 1, ready)
      if later > 0 and ready <= tick + 1 then
        for _, to in ipairs(exits_from(at)) do
          later = math.min(later, least_from(to, tick + 1, tick + 1 + wait_after_leaving(at)))
          if later == 0 then
            break
          end
        end
      end
      known[case] = (hits[tile + tick] or 0) + later
    end
    return known[case]
  end

  local ready = ctx:ready_in(ctx.unit, "step") or 0
  return function(to, ability)
    if ability == "dash" then
      return least_from(to, 1, math.max(ready, 2))
    end
    return least_from(to, 0, ability and wait_after_leaving(ctx.unit.at) or ready)
  end
end

---What it is worth to end beside the opponent: a slam to give, or one to take.
---@param ctx Context
---@param at Position
---@param foe Unit
---@return number
local function close_quarters(ctx, at, foe)
  local toward = ctx:distance_between(at, foe) <= 1 and ctx:direction(at, foe)
  local away = toward and ctx:direction(foe, at)
  if not toward or not away then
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

---Whether a move of some length could end where a slam can be given.
---@param ctx Context
---@param rival Unit?
---@param distance integer
---@return boolean
local function may_slam(ctx, rival, distance)
  return rival ~= nil
    and ctx:distance_between(ctx.unit, rival) <= distance + 1
    and ctx:ready_in(ctx.unit, "repulsor") == 0
end

---The best move. It tries the likeliest first, and no sort of move that could not beat the best so far.
---@param ctx Context
---@param foe Foe?
---@return Move
function footwork.choose(ctx, foe)
  local me, data = ctx.unit, ctx.data
  local best = { to = me.at }
  local can_step = ctx:ready_in(me, "step") == 0
  local can_dash = data.dashes and ctx:ready_in(me, "dash") == 0
  if not can_step and not can_dash then
    return best
  end
  local damage_after, safe = forecast(ctx), plans.safe_zone(ctx)
  local rival = data.slams and foe and foe.unit.visible and foe.unit or nil

  local function worth(to, ability)
    -- A little chance breaks ties, so that two like brains do not mirror each other for ever.
    return (WORTH[ability] or 0)
      - damage_after(to, ability)
      + LUCK * ctx:random(0, 9) / 9
      + (safe and not zone.covers(safe, to) and WORTH.unsafe or 0)
      + (rival and close_quarters(ctx, to, rival) or 0)
  end

  local most = worth(best.to)
  local function try(ability, dir, distance, bonus)
    -- Whatever stops a push stops a move too.
    local ending = ctx:can_use(me, ability, dir) and ctx:preview_push(me, dir, distance)
    if not ending then
      return
    end
    local score = worth(ending.at, ability) + bonus
    if score > most then
      best, most = { to = ending.at, ability = ability, dir = dir }, score
    end
  end
  local function try_all(ability)
    local distance = ctx:definition("ability", ability).effects.move.distance or 1
    local ceiling = WORTH[ability] + (may_slam(ctx, rival, distance) and WORTH.slam or 0)
    if ceiling + LUCK > most then
      for _, dir in ipairs(DIRECTIONS) do
        try(ability, dir, distance, 0)
      end
    end
  end

  if can_step then
    local wanted = plans.destination(ctx, foe, safe)
    local onward = wanted and ctx:direction(me, wanted)
    if onward then
      try("step", onward, 1, WORTH.progress)
    end
    try_all("step")
  end
  if can_dash then
    try_all("dash")
  end
  return best
end

return footwork
