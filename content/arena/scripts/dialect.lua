-- The messages of outside bots: `hello`, an observation before each tick, and a turn in answer.
local news = require("news")

local dialect = {}

local DIRECTIONS = { "N", "NE", "E", "SE", "S", "SW", "W", "NW" }

---@param ctx Context
---@return string[]
local function attacks_of(ctx)
  local names = {}
  for _, name in ipairs(ctx.unit.abilities) do
    if news.is_attack(ctx, name) then
      table.insert(names, name)
    end
  end
  return names
end

---The ticks that an area's status adds to the cooldown of a step.
---@param ctx Context
---@param attack string
---@return number
local function slow_of(ctx, attack)
  local status = (ctx:definition("ability", attack).delivery or {}).status
  local adjust = status and ctx:definition("status", status).adjust or {}
  return adjust.slow and adjust.slow.add or 0
end

---The loaded numbers of one attack. Those that do not apply are left out.
---@param ctx Context
---@param name string
---@return table
local function numbers_of(ctx, name)
  local ability = ctx:definition("ability", name)
  local delivery, effects = ability.delivery or {}, ability.effects or {}
  local hurt, push = effects.hit or effects.blast or {}, effects.push or {}
  local slam, bump = (push.on or {}).wall or {}, (push.on or {}).unit or {}
  local stun = slam.stun and ctx:definition("status", slam.stun.status)
  return {
    kind = delivery.type or "instant",
    damage = hurt.amount,
    cooldown = (ability.cadence or {}).cooldown,
    range = (ability.reach or {}).range,
    speed = delivery.speed,
    bounces = delivery.bounces,
    radius = delivery.radius,
    fuse = delivery.fuse,
    slow = delivery.status and slow_of(ctx, name),
    push = push.distance,
    slam_damage = slam.slam and slam.slam.amount,
    stun = stun and stun.duration,
    collision_damage = bump.collision and bump.collision.amount,
  }
end

---@param ctx Context
---@return table
function dialect.hello(ctx)
  local attacks, walls = {}, {}
  for _, name in ipairs(attacks_of(ctx)) do
    attacks[name] = numbers_of(ctx, name)
  end
  for y = 0, ctx.map.height - 1 do
    for x = 0, ctx.map.width - 1 do
      if not ctx:passable({ x, y }) then
        table.insert(walls, { x, y })
      end
    end
  end
  local dash = ctx:definition("ability", "dash")
  return {
    id = ctx.unit,
    map = { width = ctx.map.width, height = ctx.map.height, walls = walls },
    rules = {
      attacks = attacks,
      hp = ctx.unit.max.hp,
      sight = ctx.unit.stats.sight,
      ticks = ctx.last_tick,
      ticks_per_second = ctx.ticks_per_second,
      step = { cooldown = ctx:definition("ability", "step").cadence.cooldown },
      dash = { cooldown = dash.cadence.cooldown, distance = dash.effects.move.distance },
    },
  }
end

---@param ctx Context
---@param unit Unit
---@param areas Area[]
---@return table
local function fighter(ctx, unit, areas)
  local statuses, team, at, slowed = unit.statuses, unit.team, unit.at, 0
  for _, area in ipairs(areas) do
    local slows = area.team ~= team and area.strikes_on and slow_of(ctx, area.ability) > 0
    if slows and table.find(area.cells, at) then
      slowed = math.max(slowed, area.strikes_on - ctx.tick + 1)
    end
  end
  return {
    id = unit,
    team = team,
    pos = at,
    hp = unit.stats.hp,
    state = not unit.alive and "dead"
      or statuses.stunned and "stunned"
      or statuses.recovering and "recovering"
      or "normal",
    dash_cooldown = ctx:ready_in(unit, "dash"),
    slow_ticks_left = slowed,
    power_ticks_left = statuses.powered and statuses.powered.ticks_left or 0,
  }
end

---Shots, areas and the tiles that they will hit.
---@param ctx Context
---@param seen table
---@param areas Area[]
local function add_hazards(ctx, seen, areas)
  seen.projectiles, seen.areas, seen.danger = {}, {}, {}
  for index, shot in ipairs(ctx:projectiles()) do
    seen.projectiles[index] = {
      attack = shot.ability,
      owner = shot.source or ctx.null,
      team = shot.team,
      speed = shot.speed,
      origin = shot.from,
      target = shot.toward,
      pos = shot.at,
      exact_pos = shot.exact,
      bounces_left = shot.bounces,
    }
  end
  for index, area in ipairs(areas) do
    seen.areas[index] = {
      attack = area.ability,
      owner = area.source or ctx.null,
      team = area.team,
      pos = area.at,
      damage = area.damage,
      radius = area.radius,
      slow = slow_of(ctx, area.ability),
      ticks_left = (area.strikes_on or area.last_tick) - ctx.tick + 1,
      tiles = area.cells,
    }
  end
  for index, danger in ipairs(ctx:danger()) do
    seen.danger[index] = {
      tile = danger.at,
      tick = danger.tick,
      attack = danger.ability,
      owner = danger.source or ctx.null,
      damage = danger.damage,
    }
  end
end

---@param ctx Context
---@return table[]
function dialect.observe(ctx)
  local own, areas, zone = ctx.unit, ctx:areas(), ctx:published("zone")
  local seen = {
    type = "observation",
    tick = ctx.tick,
    self = fighter(ctx, own, areas),
    allies = {},
    enemies = {},
    pickups = {},
    zone = zone and { safe = zone.safe, next = zone.next or ctx.null } or ctx.null,
    events = news.retell(ctx),
  }
  local cooldowns = { step = ctx:ready_in(own, "step"), dash = seen.self.dash_cooldown }
  for _, name in ipairs(attacks_of(ctx)) do
    cooldowns[name] = ctx:ready_in(own, name)
  end
  seen.self.cooldowns = cooldowns
  for _, unit in ipairs(ctx:units()) do
    local tags = unit.tags
    if tags.pad then
      local gift = unit.abilities[1]
      table.insert(
        seen.pickups,
        { kind = gift, pos = unit.at, ready_in = ctx:ready_in(unit, gift) }
      )
    elseif tags.fighter and unit ~= own then
      table.insert(unit.team == ctx.team and seen.allies or seen.enemies, fighter(ctx, unit, areas))
    end
  end
  add_hazards(ctx, seen, areas)
  return { seen }
end

---@param target any
---@return boolean
local function is_tile(target)
  local function is_near(n)
    return type(n) == "number" and n % 1 == 0 and math.abs(n) <= 100000
  end
  return type(target) == "table" and #target == 2 and is_near(target[1]) and is_near(target[2])
end

---Gives the orders of a turn. A bad attack leaves the move standing.
---@param ctx Context
---@return string|table|nil
function dialect.read(ctx)
  local turn = ctx.message
  local dir, attack = turn.dash or turn.move, turn.attack
  if turn.dash and turn.move then
    return "a turn has `move` or `dash`, not both"
  elseif dir and not table.find(DIRECTIONS, dir) then
    return "a direction is one of " .. table.concat(DIRECTIONS, ", ")
  elseif dir then
    ctx:order(ctx.unit, turn.dash and "dash" or "step", { dir = dir })
  end
  if not attack then
    return nil
  end
  local name = type(attack) == "table" and attack.name or nil
  local reason
  if not (name and table.find(ctx.unit.abilities, name) and news.is_attack(ctx, name)) then
    reason = "unknown_attack"
  elseif not ctx:definition("ability", name).reach then
    ctx:order(ctx.unit, name)
  elseif is_tile(attack.target) then
    ctx:order(ctx.unit, name, { target = attack.target })
  else
    reason = "bad_target"
  end
  return reason
    and { event = "refused", tick = ctx.tick, unit = ctx.unit, ability = name, reason = reason }
end

return dialect
