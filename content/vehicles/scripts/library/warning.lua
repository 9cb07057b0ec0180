local program = require("std.program")

local warning = {}

--- The first enemy missile that will hit or nearly hit within a second, or nil: its `position`, the
--- bearing of its `direction`, and the `time` until it arrives.
---@return table?
function warning.threat()
  local sensor = program.context():definition("item", "sensor").data
  local missile = program.incoming(sensor.within, sensor.seconds)
  return missile and { position = missile.at, direction = missile.bearing, time = missile.seconds }
end

return warning
