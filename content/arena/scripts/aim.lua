-- Choosing an attack. It aims at tiles, as a player must, and never at a unit.
local aim = {}

-- Bank shots are tried at each tile of a square ring this far out.
local RING = 6
-- Ticks for which an opponent that has gone out of sight is still shot at.
local FRESH = 6

---Where the opponent should be after a tick's movement: a step on, if it is walking a line.
---@param ctx Context
---@param foe Foe
---@param tick integer
---@return Position
local function expected(ctx, foe, tick)
  if not ctx.data.leads or not foe.steady then
    return foe.at
  end
  local next_step = foe.stepped + ctx:definition("ability", "step").cadence.cooldown
  local ahead = { x = foe.at.x + foe.stride.x, y = foe.at.y + foe.stride.y }
  return next_step >= ctx.tick and next_step <= tick and ctx:passable(ahead) and ahead or foe.at
end

---The tick on which a shot would meet the opponent, if it would.
---@param ctx Context
---@param from Position
---@param target Position
---@param foe Foe
---@return integer?
local function meets(ctx, from, target, foe)
  local x, y = foe.at.x, foe.at.y
  for _, cell in ipairs(ctx:preview_shot(ctx.unit, "ranged", target, from) or {}) do
    local is_beside = math.abs(cell.x - x) <= 1 and math.abs(cell.y - y) <= 1
    local at = is_beside and expected(ctx, foe, cell.tick)
    if at and at.x == cell.x and at.y == cell.y then
      return cell.tick
    end
  end
  return nil
end

---The aim whose shot arrives soonest, off a wall if need be.
---@param ctx Context
---@param from Position
---@param foe Foe
---@return Position?
local function bank(ctx, from, foe)
  local best, soonest = nil, math.huge
  for along = -RING, RING - 1 do
    for _, offset in ipairs({
      { along, -RING },
      { RING, along },
      { -along, RING },
      { -RING, -along },
    }) do
      local target = { x = from.x + offset[1], y = from.y + offset[2] }
      local tick = meets(ctx, from, target, foe)
      if tick and tick < soonest then
        best, soonest = target, tick
      end
    end
  end
  return best
end

-- For each weapon: where to aim it from a tile, or nil to hold it.
---@type table<string, fun(ctx: Context, from: Position, foe: Foe): Position?>
local TARGETS = {}

function TARGETS.ranged(ctx, from, foe)
  for _, target in ipairs({ foe.at, expected(ctx, foe, math.huge) }) do
    if foe.unit.visible and meets(ctx, from, target, foe) then
      return target
    end
  end
  return ctx.data.banks and bank(ctx, from, foe) or nil
end

function TARGETS.frostburst(ctx, from, foe)
  local target = expected(ctx, foe, ctx.tick)
  return ctx:can_reach(ctx.unit, "frostburst", target, from) and target or nil
end

function TARGETS.repulsor(ctx, from, foe)
  return foe.unit.visible and ctx:distance_between(from, foe.at) == 1 and foe.at or nil
end

---Orders the first of `data.attacks` that is ready and has a target.
---@param ctx Context
---@param from Position Where this tick's move ends.
---@param foe Foe
function aim.attack(ctx, from, foe)
  local me = ctx.unit
  local statuses = me.statuses
  if ctx.tick - foe.seen > FRESH or statuses.stunned or statuses.recovering then
    return
  end
  for _, weapon in ipairs(ctx.data.attacks) do
    local target = ctx:ready_in(me, weapon) == 0 and TARGETS[weapon](ctx, from, foe)
    if target then
      ctx:order(me, weapon, { target = target })
      return
    end
  end
end

return aim
