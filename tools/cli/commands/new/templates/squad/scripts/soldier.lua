local soldier = {}

---The weapon's aim, less the cover of the cell between the target and the shooter.
---@param ctx Context
---@return number
function soldier.chance_to_hit(ctx)
  local before = ctx:cells_between(ctx.target, ctx.from)[1]
  local data = ctx:definition("terrain", ctx:terrain_at(before)).data
  return ctx.data.aim - (data and data.cover or 0)
end

---@param ctx Context
---@return boolean
function soldier.target_moved(ctx)
  return ctx.target.moved
end

return soldier
