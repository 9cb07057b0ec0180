-- Ammunition whose `data` has an `enchantment`.
local gear = require("runes:gear")

local enchantment = {}

---Decides at launch, because the last bolt has left its slot by the time that it lands.
---@param ctx Context
function enchantment.roll(ctx)
  local unit = ctx.source
  local spell = gear.in_slot(ctx, unit, "ammo").enchantment
  if spell and ctx.hit and ctx:chance(spell.chance) then
    ctx.use_state.enchantment = {
      item = unit.equipped.ammo,
      damage = math.floor(unit.stats.ranged * spell.damage_percent / 100),
      heals = spell.heals,
    }
  end
end

---Adds the enchantment's damage to a hit that its target has survived.
---@param ctx Context
function enchantment.strike(ctx)
  local spell, target = ctx.use_state.enchantment, ctx.target
  if not spell or target.stats.hp <= 0 then
    return
  end
  ctx:emit("enchanted", { source = ctx.source, target = target, item = spell.item })
  ctx:damage(target, spell.damage, { next = spell.heals and "enchantment.drain" or nil })
end

---Heals the shooter by the hp that the enchantment really took.
---@param ctx Context
function enchantment.drain(ctx)
  ctx:heal(ctx.source, ctx.amount)
end

return enchantment
