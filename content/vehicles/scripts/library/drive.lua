local command = require("library.command")
local program = require("std.program")

local drive = {}

--- A setting. Both run from -1 to 1, and are held to that. Turns are clockwise.
---@param throttle number
---@param turn number?
function drive.set(throttle, turn)
  command.give("drive", {
    throttle = math.clamp(command.number("throttle", throttle), -1, 1),
    turn = math.clamp(command.number("turn", turn or 0), -1, 1),
  })
end

--- Asks the charger in reach to fill the battery.
function drive.charge()
  command.give(program.context().unit.channelling == "charge" and "top_up" or "charge")
end

return drive
