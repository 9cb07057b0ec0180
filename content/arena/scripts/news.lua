-- Retells the engine's events in the words of the arena's dialect.
local news = {}

---@param ctx Context
---@param ability string
---@return boolean
function news.is_attack(ctx, ability)
  return ctx:definition("ability", ability).group == "attack"
end

---@alias Teller fun(ctx: Context, event: table): table?, table?

---For each of the engine's events, up to two of the dialect's.
---@type table<string, Teller>
local TELLERS = {}

function TELLERS.used(ctx, event)
  local ability = ctx:definition("ability", event.ability)
  if ability.group == "attack" then
    local ring = (ability.effects or {}).push
      and { kind = "repulse", unit = event.unit, pos = event.at }
    return { kind = "attack", unit = event.unit, attack = event.ability, target = event.at }, ring
  elseif table.find(ability.tags or {}, "dash") then
    return { kind = "dash", unit = event.unit }
  elseif ability.phase == "pickups" then
    return { kind = "pickup", unit = event.target, pickup = event.ability }
  end
  return nil
end

function TELLERS.refused(_, event)
  return { kind = "rejected", unit = event.unit, attack = event.ability, reason = event.reason }
end

function TELLERS.damage(_, event)
  -- An attacker that the seat does not see is left out too, but its ability is not.
  if not event.source and not event.ability then
    return { kind = "zone_damage", unit = event.target, damage = event.amount, hp = event.hp }
  end
  return {
    kind = "hit",
    unit = event.target,
    owner = event.source,
    attack = event.ability,
    damage = event.amount,
    hp = event.hp,
    ricochet = event.ricochet,
  }
end

function TELLERS.bounced(_, event)
  return { kind = "projectile_bounce", owner = event.source, attack = event.ability, pos = event.at }
end

function TELLERS.area_added(_, event)
  local kind, owner, attack = "area_spawn", event.source, event.ability
  return { kind = kind, owner = owner, attack = attack, pos = event.at, explodes = event.strikes }
end

function TELLERS.area_struck(_, event)
  local kind, owner, attack = "area_explode", event.source, event.ability
  -- A ring does not linger, and so has no id.
  return event.id
    and { kind = kind, owner = owner, attack = attack, pos = event.at, tiles = event.cells }
end

function TELLERS.moved(_, event)
  local pushed = event.reason == "push"
  return pushed and { kind = "knockback", unit = event.unit, from = event.from, to = event.to }
    or nil
end

function TELLERS.stopped(_, event)
  local kind = event.reason == "push" and (event.by == "wall" and "wall_slam" or "collision")
  return kind and { kind = kind, unit = event.unit, pos = event.at, other = event.other } or nil
end

function TELLERS.status_added(_, event)
  local stunned = event.status == "stunned"
  return stunned and { kind = "stunned", unit = event.unit, last_tick = event["until"] } or nil
end

function TELLERS.died(_, event)
  return { kind = "death", unit = event.unit, owner = event.source }
end

---@param ctx Context
---@return table[]
function news.retell(ctx)
  local told = {}
  for _, event in ipairs(ctx.events) do
    local teller = TELLERS[event.event]
    if teller then
      for _, retold in ipairs({ teller(ctx, event) }) do
        retold.tick = event.tick
        table.insert(told, retold)
      end
    end
  end
  return told
end

return news
