-- The brain. It gives one order at a time, and looks again once that is carried out.
local attacks = require("tactics.attacks")
local positions = require("tactics.positions")
local search = require("tactics.search")

local tactician = {}

-- An order can fail on what the team does not see, so a unit gets only so many in a turn.
local MOST_ORDERS = 6
-- In hp. Overwatch is better than a poor attack, and for the wounded, smoke than all but a good one.
local POOR_ATTACK, GOOD_ATTACK = 1.8, 4

---@param ctx Context
---@param unit Unit
---@param ability string
---@param target Place?
---@return boolean ordered
local function try(ctx, unit, ability, target)
  local can = ctx:can_use(unit, ability, target)
  if can then
    ctx:order(unit, ability, { target = target })
  end
  return can
end

---@param ctx Context
---@param unit Unit
---@param cell Place?
---@return boolean ordered
local function walk(ctx, unit, cell)
  local path = cell and ctx:path_to(unit, cell) or {}
  ctx:order(unit, "walk", { path = path })
  return #path > 0
end

---Makes one move toward a place, by way of a door if that is shorter.
---@param ctx Context
---@param unit Unit
---@param goal Position
---@return boolean ordered
local function advance(ctx, unit, goal)
  local door = not unit.tags.machine and search.door_toward(ctx, unit, goal) or nil
  return door and try(ctx, unit, "open_door", door)
    or walk(ctx, unit, positions.toward(ctx, unit, door or goal))
end

---Picks up a fallen comrade, and takes it to the exit. Only with no enemy in sight does it go to fetch one.
---@param ctx Context
---@param unit Unit
---@param is_quiet boolean
---@return boolean ordered
local function rescue(ctx, unit, is_quiet)
  local exit = unit.tags.squad and search.exit(ctx)
  if not exit then
    return false
  elseif #unit.passengers > 0 then
    return try(ctx, unit, "evacuate") or advance(ctx, unit, exit)
  end
  for _, comrade in ipairs(ctx:units({ team = ctx.team, tag = "fallen", within = 6, of = unit })) do
    if is_quiet or unit.stats.hp <= unit.max.hp / 3 then
      return try(ctx, unit, "carry", comrade) or is_quiet and advance(ctx, unit, comrade.at)
    end
  end
  return false
end

---@param ctx Context
---@param unit Unit
---@param enemies Unit[]
---@return boolean ordered
local function fight(ctx, unit, enemies)
  if unit.stats.actions > 1 then
    local cell = positions.for_a_shot(ctx, unit, enemies)
    if cell and walk(ctx, unit, cell) or not cell and advance(ctx, unit, enemies[1].at) then
      return true
    end
  end
  local best = attacks.best(ctx, unit, enemies)
  local worth = best and best.worth or 0
  local is_hurt = unit.stats.hp <= unit.max.hp / 2
  local in_front = ctx:cells_between(unit, enemies[1])[1]
  if is_hurt and worth < GOOD_ATTACK and try(ctx, unit, "smoke", in_front) then
    return true
  end
  -- Overwatch is wasted on enemies that stay put, so in every second round any attack will do.
  local will_do = worth >= POOR_ATTACK or ctx.round % 2 == 1
  return best ~= nil and will_do and try(ctx, unit, best.ability, best.target)
end

---@param ctx Context
---@param unit Unit
---@param enemies Unit[]
---@return boolean ordered
local function act(ctx, unit, enemies)
  if unit.stats.actions < 1 then
    return #unit.passengers > 0 and try(ctx, unit, "evacuate")
  end
  return rescue(ctx, unit, #enemies == 0)
    or #enemies > 0 and fight(ctx, unit, enemies)
    or #enemies == 0 and unit.stats.actions > 1 and advance(ctx, unit, search.goal(ctx))
    or try(ctx, unit, "overwatch")
end

---@param ctx Context
function tactician.think(ctx)
  local units = ctx.active_unit and { ctx.active_unit } or ctx:allies()
  for _, unit in ipairs(units) do
    if #unit.path > 0 then
      return
    end
  end
  if #ctx:projectiles() > 0 then
    return
  end
  local enemies = search.enemies(ctx)
  if ctx.state.turn ~= ctx.turn then
    ctx.state.turn, ctx.state.orders = ctx.turn, {}
  end
  for _, unit in ipairs(units) do
    local given = ctx.state.orders[unit] or 0
    if given < MOST_ORDERS and act(ctx, unit, enemies) then
      ctx.state.orders[unit] = given + 1
      return
    end
  end
  ctx:order(units[1], "end_turn")
end

return tactician
