local chase = require("std.chase")

local sergeant = {}

---Gives one order a tick, and ends the turn when there is none to give.
---@param ctx Context
function sergeant.think(ctx)
  local units = ctx.active_unit and { ctx.active_unit } or ctx:allies()
  for _, unit in ipairs(units) do
    if chase.attack(ctx, unit) or chase.approach(ctx, unit) then
      return
    elseif ctx:can_use(unit, "overwatch") then
      ctx:order(unit, "overwatch")
      return
    end
  end
  ctx:order(units[1], "end_turn")
end

return sergeant
