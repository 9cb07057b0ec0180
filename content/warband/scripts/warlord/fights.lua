-- What an attack is worth, by its forecast.
local fights = {}

---@class PlannedFight
---@field unit Unit
---@field enemy Unit
---@field ability string
---@field worth number
---@field damage number What the enemy can expect to lose.

---The mean of what each side loses. A berserk fight goes on until one of them is spent.
---@param odds Forecast
---@param hp number
---@param enemy_hp number
---@return number dealt, number taken
local function losses(odds, hp, enemy_hp)
  local more = odds.more or {}
  local dealt = odds.expected * odds.shots
  local taken = more.answer_chance * more.answer_damage * more.answer_strikes
  local rounds = math.min(more.rounds, enemy_hp / math.max(dealt, 1), hp / math.max(taken, 1))
  return dealt * rounds, taken * rounds
end

---The better of a unit's attacks on an enemy, if either is worth making.
---@param ctx Context
---@param unit Unit
---@param enemy Unit
---@param from Place
---@param enemy_hp number What the enemy should have left by then.
---@return PlannedFight?
function fights.best(ctx, unit, enemy, from, enemy_hp)
  local data, hp, best = ctx.data, unit.stats.hp, nil
  local gain = enemy.tags.leader and data.leader or 1
  local risk = data.caution * (unit.tags.leader and data.leader ^ 2 or 1)
  for _, ability in ipairs(unit.stats.ranged_strikes > 0 and { "ranged", "melee" } or { "melee" }) do
    local odds = ctx:forecast(unit, ability, enemy, from)
    if odds and odds.more then
      local dealt, taken = losses(odds, hp, enemy_hp)
      local worth = gain * (dealt + data.kill * (dealt / enemy_hp) ^ 2)
        - risk * (taken + data.kill * (taken / hp) ^ 2)
      if worth > (best and best.worth or 0) then
        best = { unit = unit, enemy = enemy, ability = ability, worth = worth, damage = dealt }
      end
    end
  end
  return best
end

---The best attack that a unit can make from where it stands.
---@param ctx Context
---@param unit Unit
---@return PlannedFight?
function fights.best_here(ctx, unit)
  if not unit.alive or unit.stats.attacks < 1 then
    return nil
  end
  local best = nil
  for _, enemy in ipairs(ctx:units({ enemies_of = unit, of = unit, within = 1 })) do
    local attack = fights.best(ctx, unit, enemy, unit, enemy.stats.hp)
    if attack and (not best or attack.worth > best.worth) then
      best = attack
    end
  end
  return best
end

return fights
