-- A brain for players: it readies the best attack that it can pay for, and kites with it.
local chase = require("std.chase")
local gear = require("gear")
local kite = require("std.kite")

local hunter = {}

---Whether a definition is not banned, and a unit has the levels that it requires.
---@param unit Unit
---@param definition table
---@return boolean
local function may_use(unit, definition)
  for stat, least in pairs(definition.requires and definition.requires.stats or {}) do
    if type(least) == "number" and unit.stats[stat] < least then
      return false
    end
  end
  return not definition.disabled
end

---Whether a unit carries, or its weapon supplies, all the runes of a spell.
---@param unit Unit
---@param weapon table
---@param spell table
---@return boolean
local function has_runes(unit, weapon, spell)
  local supplied = {}
  for _, rune in ipairs(weapon.supplies or {}) do
    supplied[rune] = true
  end
  for rune, count in pairs(spell.cost and spell.cost.items or {}) do
    if not supplied[rune] and (unit.items[rune] or 0) < count then
      return false
    end
  end
  return true
end

---The hardest-hitting spell that a unit can cast.
---@param ctx Context
---@param unit Unit
---@param weapon table
---@return string?
local function best_spell(ctx, unit, weapon)
  local best, most = nil, 0
  for _, name in ipairs(unit.abilities) do
    local spell = ctx:definition("ability", name)
    local max_hit = spell.data and spell.data.max_hit or 0
    if max_hit > most and may_use(unit, spell) and has_runes(unit, weapon, spell) then
      best, most = name, max_hit
    end
  end
  return best
end

---The highest tier of carried ammunition that a unit can equip and its weapon can fire.
---@param ctx Context
---@param unit Unit
---@param weapon table
---@return string?
local function best_ammunition(ctx, unit, weapon)
  local best, most = nil, 0
  for name in pairs(unit.items) do
    local item = ctx:definition("item", name)
    local tier = item.data and item.data.least_tier or 0
    if tier > most and gear.fires(weapon.data, item.data) and may_use(unit, item) then
      best, most = name, tier
    end
  end
  return best
end

---Orders whatever the weapon needs before it can attack.
---@param ctx Context
---@param unit Unit
---@return boolean ordered
local function prepare(ctx, unit)
  local name = unit.equipped.weapon
  local weapon = name and ctx:definition("item", name) or {}
  if weapon.styles and weapon.styles.autocast then
    local spell = best_spell(ctx, unit, weapon)
    if spell ~= unit.selected then
      ctx:order(unit, "autocast", { args = spell and { spell = spell } or {} })
      return true
    end
  elseif weapon.data and weapon.data.fires and not gear.is_loaded(ctx, unit) then
    -- With nothing left to fire, bare hands beat a bow.
    local ammunition = best_ammunition(ctx, unit, weapon)
    ctx:order(unit, ammunition and "equip" or "unequip", { args = { item = ammunition or name } })
    return true
  end
  return false
end

---The enemy in reach with the least hp.
---@param ctx Context
---@param unit Unit
---@return Unit?
local function weakest(ctx, unit)
  local found = nil
  for _, enemy in ipairs(ctx:enemies()) do
    if ctx:can_reach(unit, "attack", enemy) and (not found or enemy.stats.hp < found.stats.hp) then
      found = enemy
    end
  end
  return found
end

---@param ctx Context
function hunter.think(ctx)
  local unit = ctx.unit
  if prepare(ctx, unit) then
    return
  end
  local keep = math.min(ctx.data.keep, ctx:range_of(unit, "attack") or 1)
  local options = { walk = "walk", attack = "attack", keep = keep }
  local moves = kite.retreat(ctx, unit, options) or chase.approach(ctx, unit, options)
  -- A step may take it out of reach of all but the nearest.
  local target = not moves and weakest(ctx, unit) or nil
  chase.attack(ctx, unit, { attack = "attack", target = target })
end

return hunter
