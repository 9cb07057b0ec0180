-- A brain for players: it readies the best attack that it can pay for, and kites with it.
local chase = require("std.chase")
local gear = require("gear")
local kite = require("std.kite")

local hunter = {}

local NOTHING = {}

---Whether a definition is not banned, and a unit has the levels that it requires.
---@param unit Unit
---@param definition table
---@return boolean
local function may_use(unit, definition)
  for stat, least in pairs(definition.requires and definition.requires.stats or NOTHING) do
    if type(least) == "number" and unit.stats[stat] < least then
      return false
    end
  end
  return not definition.disabled
end

---Whether some items and a weapon's supplies hold all the runes of a spell.
---@param items table<string, integer>
---@param weapon table
---@param spell table
---@return boolean
local function has_runes(items, weapon, spell)
  for rune, count in pairs(spell.cost and spell.cost.items or NOTHING) do
    if (items[rune] or 0) < count and not table.find(weapon.supplies or NOTHING, rune) then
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
  local best, most, items, names = nil, 0, unit.items, unit.abilities
  -- The strongest tend to be listed last. Of two that hit as hard, the earlier wins.
  for place = #names, 1, -1 do
    local spell = ctx:definition("ability", names[place])
    local max_hit = spell.data and spell.data.max_hit or 0
    if
      max_hit > 0
      and max_hit >= most
      and may_use(unit, spell)
      and has_runes(items, weapon, spell)
    then
      best, most = names[place], max_hit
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
  -- What its weapon needs matters only once it could attack.
  local is_ready = ctx:ready_in(unit, "attack") == 0
  if is_ready and prepare(ctx, unit) then
    return
  end
  local keep = math.min(ctx.data.keep, ctx:range_of(unit, "attack") or 1)
  local options = { walk = "walk", attack = "attack", keep = keep }
  local moves = kite.retreat(ctx, unit, options) or chase.approach(ctx, unit, options)
  if is_ready then
    -- A step may take it out of reach of all but the nearest.
    options.target = not moves and weakest(ctx, unit) or nil
    chase.attack(ctx, unit, options)
  end
end

return hunter
