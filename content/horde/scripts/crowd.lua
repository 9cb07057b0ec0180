local crowd = {}

--- How many metres each body has to go.
local FAR = 200

--- Sends each of a team's bodies straight across to the other side.
---@param ctx Context
function crowd.set_out(ctx)
  local by = ctx.team == "red" and FAR or -FAR
  for _, unit in ctx:units({ team = ctx.team }) do
    local at = unit.at
    ctx:order(unit, "cross", { target = { x = at.x + by, y = at.y } })
  end
end

return crowd
