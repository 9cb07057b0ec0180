-- Plays a side. It only gives orders: the engine finds the ways and does the steering.
local army = require("commander.army")
local base = require("commander.base")

local commander = {}

---@param units Unit[]
---@return Position|{ x: number, y: number }
local function middle_of(units)
  local x, y = 0, 0
  for _, unit in ipairs(units) do
    x, y = x + unit.at.x, y + unit.at.y
  end
  return { x = x / #units, y = y / #units }
end

---@param ctx Context
function commander.think(ctx)
  local own = ctx:allies()
  if #own == 0 then
    return
  end
  ctx.state.home = ctx.state.home or middle_of(own)
  base.think(ctx)
  army.think(ctx)
end

return commander
