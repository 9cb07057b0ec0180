local program = require("std.program")

local shield = {}

--- A setting, from 0 to 1.
---@param level number
function shield.set_level(level)
  program.order("shield", level)
end

return shield
