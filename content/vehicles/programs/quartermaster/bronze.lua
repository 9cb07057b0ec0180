-- The quartermaster outlasts its opponent. Bronze hunts and shoots, and can play by itself, as it
-- must in a clone. Silver runs errands to the stations, and gold works the shield.
local geometry = require("geometry")
local pilot = require("pilot")

local MISSILE_SPEED = 40
local RANGE = 50

--- Where the opponent will be in so many seconds, if it keeps its course.
---@param contact Contact
---@param seconds number
---@return Point
local function predict(contact, seconds)
  local run = contact.speed * (state.time - contact.seen_at + seconds)
  return geometry.along(contact.position, contact.heading, run)
end

--- Scans on every second update, which halves the cost.
---@param bearing number
local function scan(bearing)
  if state.time >= (vars.scan_at or 0) then
    vars.beam, vars.scan_at = bearing, state.time + 0.15
    radar.scan(bearing)
  end
end

--- Fires when the turret points to where a missile would meet the opponent.
---@param contact Contact
local function shoot(contact)
  local target = contact.position
  for _ = 1, 3 do
    target = predict(contact, geometry.distance(state.position, target) / MISSILE_SPEED)
  end
  local lead = geometry.bearing(state.position, target)
  local flight = geometry.distance(state.position, target)
  -- The next shot is an update away, so the turret goes to where the lead will be by then.
  missiles.aim(lead + math.clamp(geometry.turn(vars.lead or lead, lead), -5, 5))
  vars.lead = lead
  local miss = math.rad(math.abs(geometry.turn(missiles.turret(), lead))) * flight
  local fresh = state.time - contact.seen_at < 0.15
  -- It keeps enough energy back to reach a charger.
  if fresh and flight < RANGE and miss < 0.8 and missiles.ready() and state.energy > 150 then
    missiles.fire()
  end
end

function update()
  if state.energy < 5 then
    return
  end
  local contact = radar.contact()
  if contact and state.time - contact.seen_at < 1 then
    local bearing = geometry.bearing(state.position, predict(contact, 0))
    scan(bearing)
    shoot(contact)
    -- Heading for a point beside the opponent makes a circle round it.
    pilot.go(geometry.along(contact.position, bearing + 130, 32))
    vars.goal = contact.position
  else
    -- A missile from an unseen opponent shows where to look.
    local threat = warning.threat()
    scan(threat and threat.direction + 180 or (vars.beam or math.random(360)) + 20)
    if not vars.goal or geometry.distance(state.position, vars.goal) < 15 then
      vars.goal = { x = math.random(40, 160), y = math.random(30, 120) }
    end
    pilot.go(vars.goal)
  end
end
