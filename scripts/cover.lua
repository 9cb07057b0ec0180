-- Attacks, then gets behind something.
local chase = require("std.chase")
local tactics = require("std.tactics")

local cover = {}

-- Two that take cover can duck each other's every shot. After this many such ticks, they stop.
local PATIENCE = 200

---Steps toward the nearest cell that no enemy has a line of sight to. Against an enemy who is
---winding up, a cell beyond that ability's range will do. In fog with no enemy in sight, it hides
---from where one was last seen.
---@param ctx Context
---@param unit Unit
---@param options BrainOptions?
---@return boolean ordered
---@return boolean hidden Whether it is in such a cell already.
function cover.hide(ctx, unit, options)
  options = options or {}
  local threats = {}
  for _, enemy in ipairs(tactics.enemies(ctx, unit, options)) do
    local range = enemy.winding_up and ctx:range_of(enemy, enemy.winding_up)
    table.insert(threats, { at = enemy.at, range = range or math.huge })
  end
  local last_seen = tactics.memory(ctx, unit).last_seen
  if not threats[1] and last_seen then
    threats[1] = { at = last_seen, range = math.huge }
  end

  local function hidden(cell)
    for _, threat in ipairs(threats) do
      local near = ctx:distance_between(threat.at, cell) <= threat.range
      if near and ctx:line_of_sight(threat.at, cell) then
        return false
      end
    end
    return true
  end

  if hidden(unit.at) then
    return false, threats[1] ~= nil
  end
  local walk = tactics.ready_walk(ctx, unit, options)
  if not walk then
    return false, false
  end
  local hit_on = options.careful and tactics.hit_on(ctx) or {}
  local cell = tactics.toward_safety(ctx, unit, options, hidden, function(first)
    return not hit_on[tactics.key(first)]
  end)
  return tactics.step(ctx, unit, walk, cell), false
end

---Whether the unit's attack is cooling down, or an enemy is winding up something that could reach it.
---@param ctx Context
---@param unit Unit
---@param options BrainOptions
---@return boolean
local function wary(ctx, unit, options)
  for _, enemy in ipairs(tactics.enemies(ctx, unit, options)) do
    local ability = enemy.winding_up
    local range = ability and (ctx:range_of(enemy, ability) or math.huge)
    if range and ctx:distance_between(unit, enemy) <= range then
      return true
    end
  end
  local attack = tactics.attacks(ctx, unit, options)[1]
  return not attack or ctx:ready_in(unit, attack) ~= 0
end

---Whether the unit or its nearest enemy has lost hp of late, or the match is still young.
---@param ctx Context
---@param unit Unit
---@param options BrainOptions
---@return boolean
local function patient(ctx, unit, options)
  local memory, enemy = tactics.memory(ctx, unit), tactics.enemies(ctx, unit, options)[1]
  local hp, enemy_hp = unit.stats.hp, enemy and enemy.stats.hp or memory.enemy_hp
  if hp < (memory.hp or math.huge) or (enemy_hp or 0) < (memory.enemy_hp or 0) then
    memory.hurt_on = ctx.tick
  end
  memory.hp, memory.enemy_hp = hp, enemy_hp
  return ctx.tick < memory.hurt_on + PATIENCE
end

---@param ctx Context
---@param unit Unit
---@param options BrainOptions
local function play(ctx, unit, options)
  local hides = patient(ctx, unit, options)
  if chase.attack(ctx, unit, options) then
    return
  end
  -- Hiding would spoil its own wind-up, so it keeps its enemy in reach until that is over.
  if hides and not unit.winding_up and wary(ctx, unit, options) then
    local ordered, hidden = cover.hide(ctx, unit, options)
    if ordered or hidden then
      return
    end
  end
  chase.approach(ctx, unit, options)
end

---A whole brain: it approaches and attacks, and hides while its attack cools down or an enemy winds
---up. When a fight has stalled, it stays in the open until someone is hurt.
---@param ctx Context
function cover.think(ctx)
  tactics.play(ctx, play)
end

return cover
