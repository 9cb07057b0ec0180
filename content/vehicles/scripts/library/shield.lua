local command = require("library.command")

local shield = {}

--- A setting, from 0 to 1.
---@param level number
function shield.set_level(level)
  command.give("shield", { level = math.clamp(command.number("level", level), 0, 1) })
end

return shield
