local corner = {}

---Grows with each swing, so that it depends on both state and chance.
---@param ctx Context
---@return number
function corner.swing(ctx)
  ctx.state.swings = (ctx.state.swings or 0) + 1
  return ctx:random(1, 6) + ctx.state.swings % 3 / 10
end

---@param ctx Context
function corner.think(ctx)
  if ctx:random(1, 4) == 1 then
    ctx:order(ctx.unit, "hook", { target = ctx:enemies()[1] })
  end
end

return corner
