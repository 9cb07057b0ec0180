local vetoes = {}

---@param ctx Context
---@return boolean|string
function vetoes.only_the_hurt(ctx)
  -- Within a check hook, this asks no check hook.
  assert(ctx:can_reach(ctx.unit, "finish", ctx.target))
  ctx:can_use(ctx.unit, "finish", ctx.target)
  return ctx.target.stats.hp < ctx.target.max.hp or "unhurt"
end

---@param ctx Context
function vetoes.ask(ctx)
  for _, enemy in ipairs(ctx:enemies()) do
    ctx:log(enemy.name, ctx:can_use(ctx.unit, "finish", enemy))
  end
end

return vetoes
