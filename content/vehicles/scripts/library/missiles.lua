local program = require("std.program")

local missiles = {}

--- A setting: the bearing that the turret turns to.
---@param bearing number
function missiles.aim(bearing)
  program.order("aim", type(bearing) == "number" and bearing % 360 or bearing)
end

--- Fires along the turret as it points now.
function missiles.fire()
  program.order("fire")
end

--- Asks the supply crate in reach to refill the launcher.
function missiles.reload()
  program.order("reload")
end

--- The bearing that the turret points along.
---@return number
function missiles.turret()
  return program.context().unit.mounts.turret
end

---@return integer
function missiles.ammo()
  return program.context().unit.stats.ammo
end

--- Whether a shot could be fired now. A scan in the same update may still take its energy.
---@return boolean
function missiles.ready()
  local ctx = program.context()
  return (ctx:can_use(ctx.unit, "fire"))
end

return missiles
