-- The brain of a fighter. The skills that `ctx.data` switches on decide its strength.
local aim = require("aim")
local footwork = require("footwork")
local plans = require("plans")

local duellist = {}

---Picks a move, and then an attack from where that move ends.
---@param ctx Context
function duellist.think(ctx)
  local foe = plans.track_foe(ctx)
  local move = footwork.choose(ctx, foe)
  if move.ability then
    ctx:order(ctx.unit, move.ability, { dir = move.dir })
  end
  if foe then
    aim.attack(ctx, move.to, foe)
  end
end

return duellist
