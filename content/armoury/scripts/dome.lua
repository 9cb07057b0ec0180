local dome = {}

---Returns the place to send a shot to, false to stop it, or nothing to let it in.
---@param ctx Context
---@return Position|false|nil
function dome.meet(ctx)
  local warden, cost = ctx.source, math.max(ctx.amount, ctx.data.least_cost)
  if ctx.other.team == warden.team or warden.stats.shield < cost then
    return nil
  end
  ctx:add_pool(warden, "shield", -cost)
  return warden.stats.shield >= warden.max.shield * ctx.data.deflects_from and ctx.other.at
end

return dome
