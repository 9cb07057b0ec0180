-- A turn has three parts: everyone walks at once, the fights follow one by one, and the leader recruits.
local fights = require("warlord.fights")
local march = require("warlord.march")

local warlord = {}

---Whether anyone is still on the way. A walk that a friend has blocked is given up.
---@param ctx Context
---@return boolean
local function is_walking(ctx)
  if ctx.tick < ctx.state.walks_end then
    for _, unit in ipairs(ctx:allies()) do
      if unit.path[1] then
        return true
      end
    end
  end
  ctx.state.walks_end = 0
  return false
end

---Orders the next attack that is still worth making.
---@param ctx Context
---@return boolean ordered
local function attack(ctx)
  local plans = ctx.state.plans
  while plans[1] do
    ---@type PlannedFight?
    local plan = table.remove(plans, 1)
    if plan and not ctx:can_use(plan.unit, plan.ability, plan.enemy) then
      plan = fights.best_here(ctx, plan.unit)
    end
    if plan then
      ctx:order(plan.unit, plan.ability, { target = plan.enemy })
      return true
    end
  end
  return false
end

---Fills the castle with recruits picked by chance, and saves up for one that it cannot afford.
---@param ctx Context
---@param leader Unit
local function recruit(ctx, leader)
  local gold, state = leader.stats.gold, ctx.state
  if gold < (state.price or 0) then
    return
  end
  local offers = {}
  for _, ability in ipairs(leader.abilities) do
    if string.find(ability, "recruit_", 1, true) then
      table.insert(offers, ability)
    end
  end
  for _, hex in ipairs(offers[1] and ctx:neighbours(leader) or {}) do
    if ctx:terrain_at(hex) == "castle" and not ctx:unit_at(hex) then
      state.wanted = state.wanted or offers[ctx:random(1, #offers)]
      state.price = ctx:definition("ability", state.wanted).cost.pools.gold
      if gold < state.price then
        return
      end
      ctx:order(leader, state.wanted, { target = hex })
      gold, state.wanted, state.price = gold - state.price, nil, nil
    end
  end
end

---@param ctx Context
function warlord.think(ctx)
  if ctx.state.turn ~= ctx.turn then
    ctx.state.turn = ctx.turn
    ctx.state.plans, ctx.state.walks_end = march.order_all(ctx)
    if ctx.state.walks_end > ctx.tick then
      return
    end
  end
  if is_walking(ctx) or attack(ctx) then
    return
  end
  local allies = ctx:allies()
  for _, unit in ipairs(allies) do
    if unit.tags.leader and unit.tags.in_keep then
      recruit(ctx, unit)
    end
  end
  ctx:order(allies[1], "end_turn")
end

return warlord
