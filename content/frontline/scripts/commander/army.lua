-- Scouting, remembering what was found, and sending the army there.
local army = {}

local FEWEST, MOST = 5, 22 -- the units that it gathers for an attack
local GUARDED = 35 -- enemies within so many metres of home are fought at once
local MARGIN = 10

---@param units Unit[]
---@return Unit[]
local function idle(units)
  local found = {}
  for _, unit in ipairs(units) do
    if #unit.orders == 0 then
      table.insert(found, unit)
    end
  end
  return found
end

---Notes where enemy buildings stand, and forgets those that are seen to be gone.
---@param ctx Context
---@param enemies Unit[]
local function remember(ctx, enemies)
  local known = {}
  for name, at in pairs(ctx.state.buildings or {}) do
    if #ctx:units({ team = ctx.team, within = MARGIN, of = at }) == 0 then
      known[name] = at
    end
  end
  for _, enemy in ipairs(enemies) do
    if enemy.tags.building then
      known[enemy.name] = enemy.at
    end
  end
  ctx.state.buildings = known
end

---@param ctx Context
---@param places Position[]|table<string, Position>
---@param from Place
---@return Position?, number
local function nearest(ctx, places, from)
  local best, least = nil, math.huge
  for _, at in pairs(places) do
    local distance = ctx:distance_between(from, at)
    if distance < least then
      best, least = at, distance
    end
  end
  return best, least
end

---Where to look for the enemy: first across the map from home, and then anywhere.
---@param ctx Context
---@param searcher string
---@return { x: number, y: number }
local function unexplored(ctx, searcher)
  local map, state = ctx.map, ctx.state
  if not state[searcher] then
    state[searcher] = true
    return { x = map.width - state.home.x, y = map.height - state.home.y }
  end
  return { x = ctx:random(MARGIN, map.width - MARGIN), y = ctx:random(MARGIN, map.height - MARGIN) }
end

---Whether some of its army is at an enemy building, so that all who are ready should join them.
---@param ctx Context
---@return boolean
local function is_besieging(ctx)
  for _, at in pairs(ctx.state.buildings) do
    if #ctx:units({ team = ctx.team, tag = "army", within = GUARDED, of = at }) > 0 then
      return true
    end
  end
  return false
end

---@param ctx Context
function army.think(ctx)
  local enemies, seen = ctx:enemies(), {}
  for index, enemy in ipairs(enemies) do
    seen[index] = enemy.at
  end
  remember(ctx, enemies)
  for _, scout in ipairs(idle(ctx:units({ team = ctx.team, type = "scout" }))) do
    ctx:order(scout, "move", { target = unexplored(ctx, "has_scouted") })
  end

  local ready, home = idle(ctx:units({ team = ctx.team, tag = "army" })), ctx.state.home
  if #ready == 0 then
    return
  end
  local intruder, distance = nearest(ctx, seen, home)
  local has_base = #ctx:units({ team = ctx.team, tag = "building" }) > 0
  ctx.state.wave = ctx.state.wave or ctx:random(FEWEST, MOST)
  if intruder and distance <= GUARDED then
    ctx:order(ready, "attack_move", { target = intruder })
  elseif #ready >= ctx.state.wave or not has_base or is_besieging(ctx) then
    local target = nearest(ctx, ctx.state.buildings, home)
      or intruder
      or unexplored(ctx, "has_marched")
    ctx:order(ready, "attack_move", { target = target })
    ctx.state.wave = nil
  end
end

return army
