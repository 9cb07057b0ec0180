-- Reads the `data` of what a unit wields, and of the style that it has chosen.
local gear = {}

---The `data` of the item in a slot. It is empty for an empty slot.
---@param ctx Context
---@param unit Unit
---@param slot string
---@return table
function gear.in_slot(ctx, unit, slot)
  local item = unit.equipped[slot]
  return item and ctx:definition("item", item).data or {}
end

---The `data` of a unit's style. It is empty unless the style is for this kind of attack.
---@param ctx Context
---@param unit Unit
---@param kind string
---@return table
function gear.style(ctx, unit, kind)
  if not unit.style then
    return {}
  end
  local weapon = unit.equipped.weapon
  local offered = weapon and ctx:definition("item", weapon).styles
    or ctx:definition("unit", unit.type).styles
  local name = offered and offered[unit.style]
  local data = name and ctx:definition("style", name).data
  return data and data.kind == kind and data or {}
end

---Whether a weapon can fire some ammunition, given the `data` of each.
---@param weapon table
---@param ammo table
---@return boolean
function gear.fires(weapon, ammo)
  return ammo.sort == (weapon.fires or "arrow") and (ammo.least_tier or 1) <= (weapon.tier or 1)
end

---Whether a unit's weapon can fire what its ammo slot holds.
---@param ctx Context
---@param unit Unit
---@return boolean
function gear.is_loaded(ctx, unit)
  return gear.fires(gear.in_slot(ctx, unit, "weapon"), gear.in_slot(ctx, unit, "ammo"))
end

return gear
