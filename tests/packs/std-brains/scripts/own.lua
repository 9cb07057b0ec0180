local chase = require("std.chase")

local own = {}

---Goes after the unit named `far`, and logs which block gave an order.
---@param ctx Context
function own.think(ctx)
  local options = { walk = "walk", attack = { "punch" }, target = ctx:unit_named("far") }
  if chase.attack(ctx, ctx.unit, options) then
    ctx:log("attack")
  elseif chase.approach(ctx, ctx.unit, options) then
    ctx:log("approach")
  end
end

return own
