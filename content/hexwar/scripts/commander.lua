local commander = {}

---@param units Unit[]
---@param cost fun(unit: Unit): number
---@return Unit?
local function cheapest(units, cost)
  local best, lowest = nil, math.huge
  for _, unit in ipairs(units) do
    local price = cost(unit)
    if price < lowest then
      best, lowest = unit, price
    end
  end
  return best
end

--- The enemy for one unit to go after: near, weakened, valuable, or a threat to the hq.
---@param ctx Context
---@param unit Unit
---@param enemies Unit[]
---@param hq Unit?
---@return Unit?
local function quarry(ctx, unit, enemies, hq)
  return cheapest(enemies, function(enemy)
    local threatens = hq and ctx:distance_between(enemy, hq) <= ctx.data.alarm
    return ctx:distance_between(unit, enemy)
      + 2 * enemy.stats.hp / enemy.max.hp
      - (ctx.data.worth[enemy.type] or 0)
      - (threatens and 4 or 0)
      -- A little whim keeps two equal commanders from mirroring each other.
      + ctx:random(0, 10) / 10
  end)
end

--- Sends a unit to the nearest hex from which it can shoot its quarry.
---@param ctx Context
---@param unit Unit
---@param enemy Unit
local function engage(ctx, unit, enemy)
  local path = ctx:path_into_reach(unit, "fire", enemy)
    -- With every firing position taken, it queues up behind the others.
    or ctx:path_to(unit, enemy, { through_units = true, within = 1 })
  if path then
    ctx:order(unit, "move", { path = path })
  end
end

--- Places a reinforcement on the side of the hq that faces the enemy.
---@param ctx Context
---@param hq Unit
---@param enemy Unit
local function reinforce(ctx, hq, enemy)
  local types = ctx.data.reinforcements
  local args = { type = types[ctx:random(1, #types)] }
  local best, nearest = nil, math.huge
  for _, hex in ipairs(ctx:neighbours(hq)) do
    local distance = ctx:distance_between(hex, enemy)
    if distance < nearest and ctx:can_use(hq, "place", hex, args) then
      best, nearest = hex, distance
    end
  end
  if best then
    ctx:order(hq, "place", { target = best, args = args })
  end
end

--- Speeds up the slowest ally in reach.
---@param ctx Context
---@param hq Unit
---@param allies Unit[]
local function rally(ctx, hq, allies)
  local slowest = cheapest(allies, function(ally)
    return ctx:can_use(hq, "rally", ally) and ally.stats.moves or math.huge
  end)
  if slowest then
    ctx:order(hq, "rally", { target = slowest })
  end
end

---@param ctx Context
function commander.think(ctx)
  local allies, enemies = ctx:allies(), ctx:enemies()
  local hq = ctx:units({ team = ctx.team, type = "hq" })[1]
  for _, unit in ipairs(allies) do
    local enemy = quarry(ctx, unit, enemies, hq)
    if enemy and unit == hq then
      rally(ctx, unit, allies)
      if ctx.turn % 2 == 0 then
        reinforce(ctx, unit, enemy)
      end
    elseif enemy and unit.stats.moves > 0 then
      engage(ctx, unit, enemy)
    end
  end
end

return commander
