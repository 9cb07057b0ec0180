local chase = require("std.chase")
local cover = require("std.cover")

local knight = {}

---@param ctx Context
function knight.think(ctx)
  local unit, options = ctx.unit, ctx.data
  if chase.attack(ctx, unit, options) then
    return
  end
  for _, enemy in ipairs(unit.winding_up and {} or ctx:enemies()) do
    -- It gains more by staying on an enemy beside it than by stepping away.
    if enemy.winding_up and not ctx:can_reach(unit, options.attack, enemy) then
      local _, reason = ctx:can_reach(enemy, enemy.winding_up, unit)
      if reason ~= "out_of_range" then
        local ordered, hidden = cover.hide(ctx, unit, { target = enemy, within = options.within })
        if ordered or hidden then
          return
        end
      end
    end
  end
  chase.approach(ctx, unit, options)
end

return knight
