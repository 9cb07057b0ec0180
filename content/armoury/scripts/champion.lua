local chase = require("std.chase")

local champion = {}

---@param ctx Context
function champion.think(ctx)
  local unit = ctx.unit
  if unit.stats.hp < unit.max.hp * ctx.data.guards_below then
    for _, ability in ipairs(unit.abilities) do
      local tags = ctx:definition("ability", ability).tags or {}
      if table.find(tags, "guard") and ctx:can_use(unit, ability) then
        ctx:order(unit, ability)
      end
    end
  end
  chase.think(ctx)
end

return champion
