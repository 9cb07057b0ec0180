local soldier = {}

---A walk takes each action point that it has begun to use. What is left of that point is lost as it ends.
---@param ctx Context
function soldier.spend_actions(ctx)
  local unit = ctx.unit
  local stride = unit.max.moves / unit.max.actions
  local left = math.floor(unit.stats.moves / stride)
  ctx:add_pool(unit, "actions", left - unit.stats.actions)
  if (unit.path[#unit.path] or unit.at) == unit.at then
    ctx:add_pool(unit, "moves", left * stride - unit.stats.moves)
  end
end

---@param ctx Context
---@return boolean
function soldier.target_moved(ctx)
  return ctx.target.moved
end

---@param ctx Context
function soldier.reveal_squad(ctx)
  for _, unit in ipairs(ctx:units({ team = ctx.unit.team, tag = "concealed" })) do
    ctx:take(unit, "concealment")
  end
end

---A soldier falls in place of dying, and drops whomever it carries.
---@param ctx Context
---@return false
function soldier.fall(ctx)
  ctx:cleanse(ctx.unit)
  ctx:unload(ctx.unit)
  ctx:transform(ctx.unit, "fallen")
  return false
end

return soldier
