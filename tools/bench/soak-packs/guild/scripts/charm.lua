local charm = {}

---@param ctx Context
function charm.on(ctx)
  ctx:add_stat(ctx.target, "skill", 50)
end

---@param ctx Context
function charm.off(ctx)
  ctx:add_stat(ctx.target, "skill", -50)
end

return charm
