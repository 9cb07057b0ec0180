local robot = {}

---@param ctx Context
---@return { position: Position, tick: integer }
function robot.state(ctx)
  return { position = ctx.unit.at, tick = ctx.tick }
end

---@param ctx Context
function robot.ping(ctx)
  ctx:state_of(ctx.unit).echo = { x = ctx:enemies()[1].at.x, tick = ctx.tick }
end

return robot
