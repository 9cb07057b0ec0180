-- Attacks, then gets behind something.
local tactics = require("std.tactics")

local cover = {}

---Steps toward the nearest cell that no enemy has a line of sight to. Against an enemy who is
---winding up, a cell beyond that ability's range will do. In fog with no enemy in sight, it hides
---from where one was last seen.
---@param _ctx Context
---@param unit Unit
---@param options BrainOptions?
---@return boolean ordered
---@return boolean hidden Whether it is in such a cell already.
function cover.hide(_ctx, unit, options)
  return tactics.block("hide", unit, options)
end

---A whole brain: it approaches and attacks, and hides while its attack cools down or an enemy winds
---up. When a fight has stalled, it stays in the open until someone is hurt.
cover.think = tactics.think.cover

return cover
