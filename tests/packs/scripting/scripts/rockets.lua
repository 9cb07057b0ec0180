local rockets = {}

---@param ctx Context
function rockets.burst(ctx)
  ctx:emit("burst", { at = ctx.at })
  ctx:use(ctx.source, "blast", ctx.at)
end

return rockets
