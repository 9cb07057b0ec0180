local herald = {}

---@param ctx Context
function herald.count(ctx)
  ctx:publish("tenfold", ctx.tick * 10)
end

return herald
