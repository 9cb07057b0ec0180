-- Keeps out of the way of shots and areas.
local tactics = require("std.tactics")

local dodge = {}

---If a shot or an area will hit the unit's cell, steps toward the nearest cell that none will hit.
---@param _ctx Context
---@param unit Unit
---@param options BrainOptions?
---@return boolean ordered
function dodge.evade(_ctx, unit, options)
  return (tactics.block("evade", unit, options))
end

---A whole brain: it evades or else approaches with care, and attacks.
dodge.think = tactics.think.dodge

return dodge
