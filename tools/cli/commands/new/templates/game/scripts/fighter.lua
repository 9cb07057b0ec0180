local fighter = {}

---A kill gives back some hp.
---@param ctx Context
function fighter.second_wind(ctx)
  ctx:heal(ctx.source, ctx.data.recovers)
end

return fighter
