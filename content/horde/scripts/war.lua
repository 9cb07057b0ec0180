local war = {}

--- Ticks between two plans of one trooper.
local PERIOD = 30
--- How many cells a plan looks ahead.
local STRIDE = 10

--- Spreads the troopers' plans evenly over the ticks.
---@param ctx Context
function war.enlist(ctx)
  ctx:after(ctx:random(1, PERIOD), "war.plan")
end

--- Walks until a foe in sight is in range, or else on toward the enemy's side of the map.
---@param ctx Context
function war.plan(ctx)
  local unit = ctx.unit
  if not unit.alive then
    return
  end
  ctx:after(PERIOD, "war.plan")
  local foes = ctx:units({ enemies_of = unit, within = unit.stats.sight, of = unit })
  local path
  if #foes > 0 then
    local foe = foes[ctx:random(1, #foes)]
    path = ctx:path_to(unit, foe, { within = unit.stats.range, through_units = true })
  else
    local goal = table.clone(unit.at)
    goal.x = goal.x + (unit.team == "red" and STRIDE or -STRIDE)
    goal.x = math.clamp(goal.x, 1, ctx.map.width - 2)
    path = ctx:path_to(unit, goal, { within = 1, through_units = true })
  end
  ctx:order(unit, "march", { path = path or {} })
end

--- A hit finishes off a foe who has less hp left than the hitter's might, less its own guard.
---@param ctx Context
function war.hit(ctx)
  local foe = ctx.target
  local left = foe.stats.hp
  if left > 0 and left < ctx.source.stats.might - foe.stats.guard then
    ctx:damage(foe, left)
  end
end

return war
