local program = require("std.program")

local warning = {}

--- The first enemy missile that will hit or nearly hit within a second, or nil: its `position`, the
--- bearing of its `direction`, and the `time` until it arrives.
---@return table?
function warning.threat()
  return program.stored("threat_for") == program.context().tick and program.stored("threat") or nil
end

return warning
