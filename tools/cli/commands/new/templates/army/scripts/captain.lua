local chase = require("std.chase")

local captain = {}

---@param ctx Context
---@param unit Unit
---@return boolean ordered
local function recruit(ctx, unit)
  for _, hex in ipairs(ctx:neighbours(unit)) do
    if ctx:can_use(unit, "recruit", hex) then
      ctx:order(unit, "recruit", { target = hex })
      return true
    end
  end
  return false
end

---Gives one order a tick, and ends the turn when there is none to give.
---@param ctx Context
function captain.think(ctx)
  local units = ctx.active_unit and { ctx.active_unit } or ctx:allies()
  for _, unit in ipairs(units) do
    local stays_home = unit.type == "leader" and #ctx:allies() > 1
    if recruit(ctx, unit) or chase.attack(ctx, unit) then
      return
    elseif not stays_home and chase.approach(ctx, unit) then
      return
    end
  end
  ctx:order(units[1], "end_turn")
end

return captain
