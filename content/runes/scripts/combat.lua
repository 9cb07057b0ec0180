-- The formulas of an attack. `ctx.data.kind` says whether it is melee, ranged or magic.
local gear = require("gear")

local combat = {}

local MILLION = 1000000

-- The levels and the prayer that each kind of attack draws on.
local KINDS = {
  melee = { aim = "attack", power = "strength" },
  ranged = { aim = "ranged", power = "ranged", prayer = "ranged_prayer" },
  magic = { aim = "magic", prayer = "magic_prayer" },
}

---What a unit's style adds to one of its levels.
---@param ctx Context
---@param unit Unit
---@param kind string
---@param skill string
---@return integer
local function style_bonus(ctx, unit, kind, skill)
  local bonus = gear.style(ctx, unit, kind).bonus
  return bonus and bonus[skill] or 0
end

---The attacker's effective level in a skill.
---@param ctx Context
---@param skill string
---@return number
local function effective(ctx, skill)
  local unit, kind = ctx.source, ctx.data.kind
  local level, prayer = unit.stats[skill], KINDS[kind].prayer
  if unit.tags.monster then
    return level + 9
  end
  if prayer then
    -- In millionths, because 100 x 1.15 falls just short of 115 in floating point.
    level = math.floor(level * math.floor(unit.stats[prayer] * MILLION + 0.5) / MILLION)
  end
  return level + style_bonus(ctx, unit, kind, skill) + 8
end

---A level weighted by a bonus. A bonus below -64 counts as -64.
---@param level number
---@param bonus number
---@return integer
local function weighted(level, bonus)
  return math.floor(level * math.max(bonus + 64, 0))
end

---The level with which the target defends itself.
---@param ctx Context
---@return number
local function defending_level(ctx)
  local unit = ctx.target
  local stats, magic = unit.stats, ctx.data.kind == "magic"
  if unit.tags.monster then
    return magic and stats.magic or stats.defence
  elseif magic then
    return math.floor((7 * stats.magic + 3 * stats.defence) / 10)
  end
  return stats.defence + style_bonus(ctx, unit, "melee", "defence")
end

---@param ctx Context
---@return integer attack
---@return integer defence
local function rolls(ctx)
  local kind = ctx.data.kind
  return weighted(effective(ctx, KINDS[kind].aim), ctx.source.stats[kind .. "_attack"]),
    weighted(defending_level(ctx) + 9, ctx.target.stats[kind .. "_defence"])
end

---@param attack integer
---@param defence integer
---@return number
local function chance(attack, defence)
  if attack > defence then
    return 1 - (defence + 2) / (2 * (attack + 1))
  end
  return attack / (2 * (defence + 1))
end

---@param ctx Context
---@return number
function combat.hit_chance(ctx)
  return chance(rolls(ctx))
end

---@param ctx Context
---@return number
function combat.max_hit(ctx)
  local kind, stats = ctx.data.kind, ctx.source.stats
  if kind == "magic" then
    return ctx.data.max_hit or stats.weapon_max_hit
  end
  local power = weighted(effective(ctx, KINDS[kind].power), stats[kind .. "_strength"])
  return math.floor((320 + power) / 640)
end

---The ticks from launch to landing.
---@param ctx Context
---@return integer
function combat.flight(ctx)
  local flight = ctx.data.flight
  return 1 + math.floor((flight.lead + ctx.distance) / flight.tiles_per_tick)
end

---Refuses ammunition of the wrong sort, or too good for the weapon.
---@param ctx Context
---@return true|string
function combat.check_ammunition(ctx)
  return gear.is_loaded(ctx, ctx.source) or "cannot_pay"
end

---Emits `rolled`.
---@param ctx Context
function combat.report(ctx)
  local attack, defence = rolls(ctx)
  local damage = ctx.hit and ctx.amount or 0
  ctx:emit("rolled", {
    source = ctx.source,
    target = ctx.target,
    attack_roll = attack,
    defence_roll = defence,
    hit_chance = chance(attack, defence),
    max_hit = combat.max_hit(ctx),
    hit = ctx.hit,
    damage = damage,
    splashed = ctx.data.kind == "magic" and ctx.hit and damage == 0,
  })
end

return combat
