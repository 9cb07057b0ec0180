-- Keeps out of the way of shots and areas.
local chase = require("std.chase")
local tactics = require("std.tactics")

local dodge = {}

---If a shot or an area will hit the unit's cell, steps toward the nearest cell that none will hit.
---@param ctx Context
---@param unit Unit
---@param options BrainOptions?
---@return boolean ordered
function dodge.evade(ctx, unit, options)
  options = options or {}
  local hit_on = tactics.hit_on(ctx)
  local due = hit_on[tactics.key(unit.at)]
  local walk = due and tactics.ready_walk(ctx, unit, options)
  if not walk then
    return false
  end
  local cell = tactics.toward_safety(ctx, unit, options, function(goal)
    return not hit_on[tactics.key(goal)]
  end, function(first)
    return (hit_on[tactics.key(first)] or due) >= due
  end)
  return tactics.step(ctx, unit, walk, cell)
end

---@param ctx Context
---@param unit Unit
---@param options BrainOptions
local function play(ctx, unit, options)
  if not dodge.evade(ctx, unit, options) then
    chase.approach(ctx, unit, { walk = options.walk, attack = options.attack, careful = true })
  end
  chase.attack(ctx, unit, options)
end

---A whole brain: it evades or else approaches with care, and attacks.
---@param ctx Context
function dodge.think(ctx)
  tactics.play(ctx, play)
end

return dodge
