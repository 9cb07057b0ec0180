-- Goes after the nearest enemy, and attacks it.
local tactics = require("std.tactics")

local chase = {}

-- How far off a search picks its next goal, along each axis.
local SEARCH = 24

---Orders the first attack that is ready and gets to an enemy, at the nearest such enemy.
---@param ctx Context
---@param unit Unit
---@param options BrainOptions?
---@return boolean ordered
function chase.attack(ctx, unit, options)
  options = options or {}
  local enemies = tactics.enemies(ctx, unit, options)
  for _, ability in ipairs(tactics.attacks(ctx, unit, options)) do
    for _, enemy in ipairs(ctx:ready_in(unit, ability) == 0 and enemies or {}) do
      if ctx:can_use(unit, ability, enemy) and tactics.gets_to(ctx, unit, ability, enemy) then
        ctx:order(unit, ability, { target = enemy })
        return true
      end
    end
  end
  return false
end

---@param ctx Context
---@param unit Unit
---@param attack string?
---@param enemies Unit[]
---@return Position? cell Nil if the unit should stay.
local function toward_enemy(ctx, unit, attack, enemies)
  for _, enemy in ipairs(enemies) do
    if attack and tactics.gets_to(ctx, unit, attack, enemy) then
      return nil
    end
  end
  local enemy = enemies[1]
  local path = attack and ctx:path_into_reach(unit, attack, enemy)
  if not path or #path == 0 then
    path = ctx:path_to(unit, enemy, { within = 1 })
      -- With every way taken, it queues up behind the others.
      or ctx:path_to(unit, enemy, { within = 1, through_units = true })
  end
  return path and path[1]
end

---@param ctx Context
---@param middle integer
---@param size integer
---@return integer
local function near(ctx, middle, size)
  return ctx:random(math.max(0, middle - SEARCH), math.min(size - 1, middle + SEARCH))
end

---The next cell toward where an enemy was last seen, or else toward somewhere picked at random.
---@param ctx Context
---@param unit Unit
---@param memory table
---@return Position?
local function search(ctx, unit, memory)
  local goal = memory.last_seen
    or memory.goal
    or { x = near(ctx, unit.at.x, ctx.map.width), y = near(ctx, unit.at.y, ctx.map.height) }
  local path = ctx:has_room(unit, goal) and ctx:path_to(unit, goal) or {}
  memory.last_seen = path[1] and memory.last_seen
  memory.goal = path[1] and goal
  return path[1]
end

---Steps toward a cell from which the first attack gets to an enemy. In fog with no enemy in sight,
---it goes to where one was last seen, and then searches.
---@param ctx Context
---@param unit Unit
---@param options BrainOptions?
---@return boolean ordered
function chase.approach(ctx, unit, options)
  options = options or {}
  local enemies = tactics.enemies(ctx, unit, options)
  local walk = tactics.ready_walk(ctx, unit, options)
  if not walk then
    return false
  end
  local memory, cell = tactics.memory(ctx, unit), nil
  if enemies[1] then
    cell = toward_enemy(ctx, unit, tactics.attacks(ctx, unit, options)[1], enemies)
  elseif ctx:definition("rules").sight then
    cell = search(ctx, unit, memory)
  end
  if not cell then
    return false
  end
  -- Two units that move in step can block or circle each other for ever. So one that is getting
  -- nowhere sometimes waits.
  local here = tactics.key(unit.at)
  if (memory.left == here or memory.left == tactics.key(cell)) and ctx:chance(0.5) then
    return false
  end
  local ordered = tactics.step(ctx, unit, walk, cell, options.careful)
  memory.left = ordered and here or memory.left
  return ordered
end

---@param ctx Context
---@param unit Unit
---@param options BrainOptions
local function play(ctx, unit, options)
  chase.approach(ctx, unit, options)
  chase.attack(ctx, unit, options)
end

---A whole brain: it approaches and attacks.
---@param ctx Context
function chase.think(ctx)
  tactics.play(ctx, play)
end

return chase
