local program = require("std.program")

local drive = {}

--- A setting. Both run from -1 to 1, and are held to that. Turns are clockwise.
---@param throttle number
---@param turn number?
function drive.set(throttle, turn)
  program.order("drive", throttle, turn)
end

--- Asks the charger in reach to fill the battery.
function drive.charge()
  program.order(program.context().unit.channelling == "charge" and "top_up" or "charge")
end

return drive
