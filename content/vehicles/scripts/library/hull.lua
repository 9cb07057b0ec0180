local command = require("library.command")

local hull = {}

--- Asks the repair depot in reach to mend the vehicle.
function hull.repair()
  command.give("repair")
end

return hull
