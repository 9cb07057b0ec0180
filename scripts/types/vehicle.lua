---@meta
-- The globals of a program for the `vehicles` pack. Its driving.md is the reference.

---Metres from the top left.
---@alias Point { x: number, y: number }

---Something in a beam, measured from where the scan was made.
---@class Sighting
---@field position Point
---@field distance number
---@field bearing number

---@class Contact: Sighting
---@field heading number
---@field speed number
---@field seen_at number The `state.time` of the scan.

---@class RadarEcho
---@field bearing number
---@field distance number? To the first blocker on the beam's centre line.
---@field point Point?
---@field charger Sighting?
---@field supply Sighting?
---@field repair Sighting?

---@class Threat
---@field position Point
---@field direction number The bearing that the missile flies along.
---@field time number Seconds until it is nearest.

---@class VehicleState
---@field position Point
---@field heading number
---@field speed number
---@field health number
---@field energy number
---@field time number
---@field power_out boolean
state = {}

drive = {}

---A setting. Both run from -1 to 1, and turns are clockwise.
---@param throttle number
---@param turn? number
function drive.set(throttle, turn) end

---Asks the charger in reach to fill the battery.
function drive.charge() end

radar = {}

---Sends one beam. What it finds can be read from the next update on.
---@param bearing number
function radar.scan(bearing) end

---The last sighting of an opponent, however old.
---@return Contact?
function radar.contact() end

---What the last scan met.
---@return RadarEcho?
function radar.echo() end

missiles = {}

---A setting: the bearing that the turret turns to.
---@param bearing number
function missiles.aim(bearing) end

---Fires along the turret as it points now.
function missiles.fire() end

---Asks the supply crate in reach to refill the launcher.
function missiles.reload() end

---The bearing that the turret points along.
---@return number
function missiles.turret() end

---How many missiles are left.
---@return integer
function missiles.ammo() end

---Whether a shot could be fired now.
---@return boolean
function missiles.ready() end

shield = {}

---A setting, from 0 to 1.
---@param level number
function shield.set_level(level) end

warning = {}

---The first enemy missile that will hit or nearly hit within a second.
---@return Threat?
function warning.threat() end

hull = {}

---Asks the repair depot in reach to mend the vehicle.
function hull.repair() end

---A section of a program defines this, and it is called ten times a second.
---@type fun()
update = nil
