-- Which attack to make, by the engine's forecasts.
local attacks = {}

-- What each is worth less for being scarce, in hp.
local PRICES = { shoot = 0, shotgun = 0, rail_gun = 0.5, grenade = 2.5 }
local KILL = 2

---@class RatedAttack
---@field ability string
---@field target Unit
---@field worth number

---The hp that an attack should take from some units, with more for a kill.
---@param ctx Context
---@param unit Unit
---@param ability string
---@param target Unit
---@param victims Unit[]
---@return number
local function harm(ctx, unit, ability, target, victims)
  local sum = 0
  for _, victim in ipairs(victims) do
    local odds = ctx:forecast(unit, ability, target, nil, { victim = victim })
    if odds then
      local hp = victim.stats.hp
      sum = sum
        + math.min(odds.expected, hp * odds.chance)
        + (odds.least >= hp and KILL * odds.chance or 0)
    end
  end
  return sum
end

---@param ctx Context
---@param unit Unit
---@param enemies Unit[]
---@return RatedAttack?
function attacks.best(ctx, unit, enemies)
  local best = nil
  for ability, price in pairs(PRICES) do
    for _, enemy in ipairs(enemies) do
      if ctx:can_use(unit, ability, enemy) then
        local friends = ctx:units({ friends_of = unit, within = 3, of = enemy })
        local worth = harm(ctx, unit, ability, enemy, enemies)
          - 2 * harm(ctx, unit, ability, enemy, friends)
          - price
        if worth > (best and best.worth or 0) then
          best = { ability = ability, target = enemy, worth = worth }
        end
      end
    end
  end
  return best
end

return attacks
