-- Attacks from a distance, and backs away from whoever comes closer.
local tactics = require("std.tactics")

local kite = {}

---Steps away from the enemies while one is nearer than `keep`.
---@param _ctx Context
---@param unit Unit
---@param options BrainOptions?
---@return boolean ordered
function kite.retreat(_ctx, unit, options)
  return (tactics.block("retreat", unit, options))
end

---A whole brain: it retreats or else approaches, and attacks.
kite.think = tactics.think.kite

return kite
