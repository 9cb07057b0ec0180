-- Where each unit goes in a turn: to a fight, to a village, or toward the next of either.
local fights = require("warlord.fights")
local geometry = require("std.geometry")
local villages = require("villages")

local march = {}

---What a team knows and has settled in this turn.
---@class Field
---@field enemies Unit[]
---@field hp table<Unit, number> What each enemy should have left after the attacks planned so far.
---@field villages Position[] Those that neither the alliance holds nor a unit is sent to.
---@field taken table<integer, true> The hexes that units are sent to, by `key`.

---@param hex Position|ReachableCell
---@return integer
local function key(hex)
  return hex.y * 4096 + hex.x
end

---The cells whose terrain has a tag.
---@param ctx Context
---@param tag string
---@return Position[]
local function cells_tagged(ctx, tag)
  local cells = {}
  for _, cell in ipairs(ctx:cells_within({ 0, 0 }, ctx.map.width + ctx.map.height)) do
    if table.find(ctx:definition("terrain", ctx:terrain_at(cell)).tags or {}, tag) then
      table.insert(cells, cell)
    end
  end
  return cells
end

---@param ctx Context
---@return Field
local function survey(ctx)
  local field = { enemies = ctx:enemies(), hp = {}, villages = {}, taken = {} }
  for _, enemy in ipairs(field.enemies) do
    field.hp[enemy] = enemy.stats.hp
  end
  local ours, alliance = {}, ctx:alliance_of(ctx.team)
  for _, team in ipairs(ctx:teams()) do
    ours[villages.flag_of(ctx, team) or ""] = ctx:alliance_of(team) == alliance
  end
  ctx.state.villages = ctx.state.villages or cells_tagged(ctx, "in_village")
  for _, village in ipairs(ctx.state.villages) do
    if not ours[ctx:terrain_at(village)] then
      table.insert(field.villages, village)
    end
  end
  return field
end

---Where to look for enemies when none is in sight: each keep, and after those each village.
---@param ctx Context
---@param unit Unit
---@return Position?
local function unsearched(ctx, unit)
  local left = {}
  for _, place in ipairs(ctx.state.unsearched or cells_tagged(ctx, "in_keep")) do
    if not ctx:units({ friends_of = unit, of = place, within = 2 })[1] then
      table.insert(left, place)
    end
  end
  ctx.state.unsearched = left[1] and left or table.clone(ctx.state.villages)
  return (geometry.nearest(ctx, unit, ctx.state.unsearched))
end

---The best attack within a unit's reach, and the hex to make it from.
---@param ctx Context
---@param field Field
---@param unit Unit
---@param reach table<integer, ReachableCell>
---@return PlannedFight?, ReachableCell?
local function pick_fight(ctx, field, unit, reach)
  local best, best_hex, range = nil, nil, unit.stats.moves + 1
  for _, enemy in ipairs(field.enemies) do
    if field.hp[enemy] > 0 and ctx:distance_between(unit, enemy) <= range then
      local from, most = nil, -math.huge
      for _, neighbour in ipairs(ctx:neighbours(enemy)) do
        local hex = reach[key(neighbour)]
        if hex then
          local terrain = ctx:terrain_at(neighbour) or ""
          local liking = string.find(terrain, "village", 1, true) and 3 or ctx.data.ground[terrain]
          liking = (liking or 0) - hex.cost / 100
          if liking > most then
            from, most = hex, liking
          end
        end
      end
      local attack = from and fights.best(ctx, unit, enemy, from, field.hp[enemy])
      if attack and (not best or attack.worth > best.worth) then
        best, best_hex = attack, from
      end
    end
  end
  return best, best_hex
end

---The hex in reach that is nearest to a goal.
---@param ctx Context
---@param field Field
---@param hexes ReachableCell[]
---@param goal Place
---@return ReachableCell?
local function toward(ctx, field, hexes, goal)
  local best, least = nil, math.huge
  for _, hex in ipairs(hexes) do
    local distance = ctx:distance_between(hex, goal)
    if distance < least and not field.taken[key(hex)] then
      best, least = hex, distance
    end
  end
  return best
end

---@param ctx Context
---@param field Field
---@param unit Unit
---@return ReachableCell? hex, PlannedFight? attack
local function plan(ctx, field, unit)
  local hexes, reach = ctx:reachable(unit) or {}, {}
  for _, hex in ipairs(hexes) do
    local id = key(hex)
    reach[id] = not field.taken[id] and hex or nil
  end
  local attack, from = pick_fight(ctx, field, unit, reach)
  if not attack or attack.worth < ctx.data.village then
    for index, village in ipairs(field.villages) do
      if reach[key(village)] then
        table.remove(field.villages, index)
        return reach[key(village)], nil
      end
    end
  end
  if attack then
    field.hp[attack.enemy] = field.hp[attack.enemy] - attack.damage
    return from, attack
  end
  local enemy, to_enemy = geometry.nearest(ctx, unit, field.enemies)
  local village, to_village = geometry.nearest(ctx, unit, field.villages)
  if village and to_village < (to_enemy or math.huge) then
    table.remove(field.villages, table.find(field.villages, village))
    return toward(ctx, field, hexes, village), nil
  end
  local goal = enemy or unsearched(ctx, unit)
  return goal and toward(ctx, field, hexes, goal), nil
end

---Orders every walk of the turn. A leader stays in its keep.
---@param ctx Context
---@return PlannedFight[] attacks, integer walks_end
function march.order_all(ctx)
  local field, attacks, longest = survey(ctx), {}, 0
  for _, unit in ipairs(ctx:allies()) do
    local hex, attack
    if unit.tags.leader and unit.tags.in_keep then
      attack = fights.best_here(ctx, unit)
    else
      hex, attack = plan(ctx, field, unit)
    end
    attacks[#attacks + 1] = attack
    if hex and hex.cost > 0 then
      field.taken[key(hex)], longest = true, math.max(longest, hex.cost)
      ctx:order(unit, "walk", { target = hex })
    end
  end
  return attacks, ctx.tick + longest
end

return march
