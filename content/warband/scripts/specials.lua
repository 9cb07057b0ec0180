local geometry = require("std.geometry")

local specials = {}

---The turn in which an attacker is slowed is not its next one.
---@param ctx Context
---@return integer
function specials.slow_turns(ctx)
  return ctx.active_team == ctx.source.team and 1 or 2
end

---The damage of a strike. One that is not in its striker's turn is an answer, and never doubled.
---@param ctx Context
---@return number
function specials.backstab(ctx)
  local is_attack = ctx.active_team == ctx.source.team
  local far_side = is_attack and geometry.beyond(ctx, ctx.from, ctx.target)
  local foes = far_side and ctx:units({ enemies_of = ctx.target, of = far_side, within = 0 })
  return ctx.source.stats.melee_damage * (foes and foes[1] and 2 or 1)
end

---@param ctx Context
function specials.poison(ctx)
  if not ctx.unit.tags.in_village and ctx.unit.stats.hp > 1 then
    ctx:damage(ctx.unit, math.min(ctx.data.damage, ctx.unit.stats.hp - 1))
  end
end

return specials
