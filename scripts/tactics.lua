-- What the built-in brains share. It is theirs alone: a pack calls the brains' own modules.
local tactics = {}

---What a built-in brain is told. A `think` reads it from the brain's `data`.
---@class BrainOptions
---@field walk string? The ability that walks.
---@field attack string|string[]? The abilities that attack, best first.
---@field target Unit? The only enemy to mind, while it is alive and in sight.
---@field keep number? The distance to keep from enemies.
---@field within integer? How many steps away a safe cell may be.
---@field careful boolean? Never walk into a cell that a shot or an area will hit.

local STEPS_TO_SAFETY = 3
-- Routes may form a loop.
local DEEPEST_ROUTE = 4

---@param definition table
---@param kind string
---@return table?
local function effect_of(definition, kind)
  for _, effect in pairs(definition.effects or {}) do
    if effect.type == kind and effect.to == nil then
      return effect
    end
  end
  return nil
end

---@param ctx Context
---@param ability string
---@param depth integer
---@return boolean
local function is_attack(ctx, ability, depth)
  local definition = ctx:definition("ability", ability)
  local sort = definition.reach and definition.reach.target
  if (type(sort) == "table" and sort.relation or sort) == "enemy" then
    return true
  end
  for _, route in pairs(depth < DEEPEST_ROUTE and definition.route or {}) do
    if route.to and is_attack(ctx, route.to, depth + 1) then
      return true
    end
  end
  -- With neither a reach nor a delivery, the damage would fall on its user.
  return (definition.reach or definition.delivery) ~= nil and effect_of(definition, "damage") ~= nil
end

---The abilities that a unit attacks with, best first.
---@param ctx Context
---@param unit Unit
---@param options BrainOptions
---@return string[]
function tactics.attacks(ctx, unit, options)
  local given = options.attack
  if given then
    return type(given) == "table" and given or { given }
  end
  local found = {}
  for _, ability in ipairs(unit.abilities) do
    if is_attack(ctx, ability, 0) then
      table.insert(found, ability)
    end
  end
  return found
end

---The ability that a unit walks with, if it is ready on this tick.
---@param ctx Context
---@param unit Unit
---@param options BrainOptions
---@return string?
function tactics.ready_walk(ctx, unit, options)
  local walk = options.walk
  for _, ability in ipairs(walk and {} or unit.abilities) do
    local step = effect_of(ctx:definition("ability", ability), "step")
    if step and (step.distance or 1) == 1 then
      walk = ability
      break
    end
    walk = walk or (step and ability)
  end
  return walk and ctx:ready_in(unit, walk) == 0 and walk or nil
end

---Whether an attack made now would get to an enemy. A reach alone does not say so for a shot that a
---wall will stop, or for a blast around its user.
---@param ctx Context
---@param unit Unit
---@param ability string
---@param enemy Unit
---@return boolean
function tactics.gets_to(ctx, unit, ability, enemy)
  if not ctx:can_reach(unit, ability, enemy) then
    return false
  end
  local definition = ctx:definition("ability", ability)
  local delivery = definition.delivery or {}
  local around = delivery.type == "area" and not definition.reach
  if not around and delivery.type ~= "projectile" then
    return true
  end
  local extent = delivery.radius or delivery.range
  local near = type(extent) ~= "number"
    or ctx:distance_between(unit, enemy, delivery.metric) <= extent
  return near and (delivery.shielded == false or ctx:clear_shot(unit, enemy))
end

---What the built-in brains remember for one unit.
---@param ctx Context
---@param unit Unit
---@return table
function tactics.memory(ctx, unit)
  local all = ctx.state.std or {}
  ctx.state.std = all
  if not all[unit] then
    -- A team's brain outlives its units.
    for other in pairs(all) do
      all[other] = other.alive and all[other] or nil
    end
    all[unit] = {}
  end
  return all[unit]
end

---The enemies in sight, nearest first. It remembers where the nearest was seen.
---@param ctx Context
---@param unit Unit
---@param options BrainOptions
---@return Unit[]
function tactics.enemies(ctx, unit, options)
  local target = options.target
  local enemies = target and target.alive and { target } or ctx:enemies()
  local distance = {}
  for _, enemy in ipairs(enemies) do
    distance[enemy] = ctx:distance_between(unit, enemy)
  end
  table.sort(enemies, function(a, b)
    return distance[a] < distance[b]
  end)
  if enemies[1] then
    tactics.memory(ctx, unit).last_seen = enemies[1].at
  end
  return enemies
end

---@param cell Position
---@return string
function tactics.key(cell)
  return cell.x .. "," .. cell.y
end

---The first tick on which each cell in danger is hit, by the cell's key.
---@param ctx Context
---@return table<string, integer>
function tactics.hit_on(ctx)
  local ticks = {}
  for _, danger in ipairs(ctx:danger()) do
    local key = tactics.key(danger.at)
    ticks[key] = math.min(ticks[key] or danger.tick, danger.tick)
  end
  return ticks
end

---Orders one step, unless it would be refused.
---@param ctx Context
---@param unit Unit
---@param walk string
---@param cell Position?
---@param careful boolean?
---@return boolean ordered
function tactics.step(ctx, unit, walk, cell, careful)
  if not cell or not ctx:can_use(unit, walk, cell) then
    return false
  end
  if careful and tactics.hit_on(ctx)[tactics.key(cell)] then
    return false
  end
  ctx:order(unit, walk, { target = cell })
  return true
end

---The first step of the shortest way to a safe cell.
---@param ctx Context
---@param unit Unit
---@param options BrainOptions
---@param safe fun(cell: Position): boolean
---@param may_enter fun(cell: Position): boolean Whether a way may begin with this cell.
---@return Position?
function tactics.toward_safety(ctx, unit, options, safe, may_enter)
  local within = options.within or STEPS_TO_SAFETY
  local cells, distance = {}, {}
  for _, cell in ipairs(ctx:cells_within(unit, within, "chebyshev")) do
    if ctx:has_room(unit, cell) and safe(cell) then
      table.insert(cells, cell)
      distance[tactics.key(cell)] = ctx:distance_between(unit, cell, "euclidean")
    end
  end
  table.sort(cells, function(a, b)
    return distance[tactics.key(a)] < distance[tactics.key(b)]
  end)
  local first, shortest = nil, within + 1
  for _, cell in ipairs(cells) do
    -- No way is shorter than the distance, which spares most of the searches.
    local path = ctx:distance_between(unit, cell, "chebyshev") < shortest
      and ctx:path_to(unit, cell)
    if path and path[1] and #path < shortest and may_enter(path[1]) then
      first, shortest = path[1], #path
    end
  end
  return first
end

---Plays a brain's unit, or each unit of a team's brain, with the brain's `data` as the options.
---@param ctx Context
---@param play fun(ctx: Context, unit: Unit, options: BrainOptions)
function tactics.play(ctx, play)
  for _, unit in ipairs(ctx.unit and { ctx.unit } or ctx:allies()) do
    play(ctx, unit, ctx.data or {})
  end
end

return tactics
