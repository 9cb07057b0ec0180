local program = require("std.program")

local hull = {}

--- Asks the repair depot in reach to mend the vehicle.
function hull.repair()
  program.order("repair")
end

return hull
