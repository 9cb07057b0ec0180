local chase = require("std.chase")
local cover = require("std.cover")
local dodge = require("std.dodge")
local kite = require("std.kite")

local blocks = {}

---Calls each documented block, with each documented option.
---@param ctx Context
function blocks.think(ctx)
  local unit = ctx.unit
  local options = {
    walk = "walk",
    attack = { "throw", "punch" },
    keep = 2,
    within = 2,
    careful = true,
    target = ctx:enemies()[1],
  }
  if dodge.evade(ctx, unit, options) or chase.attack(ctx, unit, options) then
    return
  end
  if unit.stats.hp < unit.max.hp and cover.hide(ctx, unit, options) then
    return
  end
  if not kite.retreat(ctx, unit, options) then
    chase.approach(ctx, unit, options)
  end
end

return blocks
