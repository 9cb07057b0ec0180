-- Goes after the nearest enemy, and attacks it.
local tactics = require("std.tactics")

local chase = {}

---Orders the first attack that is ready and gets to an enemy, at the nearest such enemy.
---@param _ctx Context
---@param unit Unit
---@param options BrainOptions?
---@return boolean ordered
function chase.attack(_ctx, unit, options)
  return (tactics.block("attack", unit, options))
end

---Steps toward a cell from which the first attack gets to an enemy. In fog with no enemy in sight,
---it goes to where one was last seen, and then searches.
---@param _ctx Context
---@param unit Unit
---@param options BrainOptions?
---@return boolean ordered
function chase.approach(_ctx, unit, options)
  return (tactics.block("approach", unit, options))
end

---A whole brain: it approaches and attacks.
chase.think = tactics.think.chase

return chase
