local swing = {}

---The `data` of the weapon that a unit holds, with the skill of bare hands if it holds none.
---@param ctx Context
---@param unit Unit
---@return { skill: string, projectile: string? }
local function weapon_of(ctx, unit)
  local item = unit.equipped.weapon
  local data = item and ctx:definition("item", item).data or {}
  return {
    skill = data.skill or ctx:definition("rules").data.unarmed_skill,
    projectile = data.projectile,
  }
end

---What this swing is made with. A bolt has a skill of its own, and takes nothing from the weapon.
---@param ctx Context
---@return { skill: string, projectile: string? }
local function means(ctx)
  if not ctx.data.skill then
    return weapon_of(ctx, ctx.source)
  end
  local look = ctx:definition("ability", ctx.ability).look or {}
  return { skill = ctx.data.skill, projectile = look.art or ctx.ability }
end

---@param ctx Context
---@param skill string
local function practise(ctx, skill)
  local rules = ctx:definition("rules").data
  if not rules.skill_gain then
    return
  end
  local room = (ctx:definition("stat", skill).max or math.huge) - ctx.source.base[skill]
  if room > 0 then
    ctx:add_stat(ctx.source, skill, math.min(rules.skill_step, room))
  end
end

---Tells clients of a swing that came to a roll, and lets the attacker learn from it.
---@param ctx Context
---@param hit boolean
---@param damage number
local function resolve(ctx, hit, damage)
  local with = means(ctx)
  ctx:emit(with.projectile and "projectile" or "attacked", {
    source = ctx.source,
    target = ctx.target,
    art = with.projectile,
    damage = damage,
    hit = hit,
  })
  practise(ctx, with.skill)
end

---@param ctx Context
---@return number
function swing.chance(ctx)
  local attack = ctx.source.stats[means(ctx).skill]
  local defence = ctx.target.stats[weapon_of(ctx, ctx.target).skill]
  return math.min(1, (attack + 50) / (2 * (defence + 50)))
end

---@param ctx Context
function swing.hit(ctx)
  resolve(ctx, true, ctx.amount)
end

---@param ctx Context
function swing.missed(ctx)
  -- For any other reason the target got away, and nothing was loosed.
  if ctx.reason == "roll" then
    resolve(ctx, false, 0)
  end
end

return swing
