-- Attacks from a distance, and backs away from whoever comes closer.
local chase = require("std.chase")
local tactics = require("std.tactics")

local kite = {}

-- The distance that it keeps if its attack has no range.
local KEEP = 4

---How far a place is from the nearest enemy.
---@param ctx Context
---@param place Place
---@param enemies Unit[]
---@param metric Metric?
---@return number
local function room(ctx, place, enemies, metric)
  local least = math.huge
  for _, enemy in ipairs(enemies) do
    least = math.min(least, ctx:distance_between(place, enemy, metric))
  end
  return least
end

---Steps away from the enemies while one is nearer than `keep`.
---@param ctx Context
---@param unit Unit
---@param options BrainOptions?
---@return boolean ordered
function kite.retreat(ctx, unit, options)
  options = options or {}
  local enemies = tactics.enemies(ctx, unit, options)
  local walk = tactics.ready_walk(ctx, unit, options)
  local attack = tactics.attacks(ctx, unit, options)[1]
  local keep = options.keep or (attack and ctx:range_of(unit, attack)) or KEEP
  if not walk or room(ctx, unit, enemies) >= keep then
    return false
  end
  local hit_on = options.careful and tactics.hit_on(ctx) or {}
  local best, most, widest = nil, room(ctx, unit, enemies), room(ctx, unit, enemies, "euclidean")
  for _, cell in ipairs(ctx:neighbours(unit)) do
    -- The straight distance breaks ties, so that it slides along a wall at its back.
    local far, wide = room(ctx, cell, enemies), room(ctx, cell, enemies, "euclidean")
    local better = far > most or (far == most and wide > widest)
    if better and not hit_on[tactics.key(cell)] and ctx:can_use(unit, walk, cell) then
      best, most, widest = cell, far, wide
    end
  end
  return tactics.step(ctx, unit, walk, best)
end

---@param ctx Context
---@param unit Unit
---@param options BrainOptions
local function play(ctx, unit, options)
  if not kite.retreat(ctx, unit, options) then
    chase.approach(ctx, unit, options)
  end
  chase.attack(ctx, unit, options)
end

---A whole brain: it retreats or else approaches, and attacks.
---@param ctx Context
function kite.think(ctx)
  tactics.play(ctx, play)
end

return kite
