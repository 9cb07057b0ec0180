-- Circles its opponent at close range, and gets out of the way when its sensor warns of a missile.
-- It visits no station, so it scans sparingly and takes only the shots that should hit.

local MISSILE_SPEED = 40
local ORBIT = 28
local RANGE = 33

---@param from Point
---@param to Point
---@return number bearing
---@return number distance
local function towards(from, to)
  local east, north = to.x - from.x, from.y - to.y
  return math.deg(math.atan2(east, north)), math.sqrt(east * east + north * north)
end

--- The shortest turn from one bearing to another, from -180 to 180.
---@param from number
---@param to number
---@return number
local function turn(from, to)
  return (to - from + 180) % 360 - 180
end

--- Where the opponent will be in so many seconds, if it keeps its course.
---@param contact Contact
---@param seconds number
---@return Point
local function predict(contact, seconds)
  local run = contact.speed * (state.time - contact.seen_at + seconds)
  local angle, from = math.rad(contact.heading), contact.position
  return { x = from.x + run * math.sin(angle), y = from.y - run * math.cos(angle) }
end

--- Follows a bearing. When something holds it up, it swerves and then circles the other way.
---@param bearing number
---@param throttle number
local function steer(bearing, throttle)
  if math.abs(state.speed) > 1.5 then
    vars.moving_at = state.time
  elseif state.time - vars.moving_at > 1 then
    vars.side = -vars.side
    vars.swerve = state.heading + vars.side * math.random(90, 140)
    vars.swerve_until, vars.moving_at = state.time + 2.5, state.time + 1.5
  end
  local course = state.time < vars.swerve_until and vars.swerve or bearing
  drive.set(throttle, turn(state.heading, course) / 20)
end

--- Sweeps the radar, and roams about the middle of the arena.
local function search()
  if state.time >= vars.scan_at then
    vars.beam, vars.scan_at = vars.beam + 20 * vars.side, state.time + 0.15
    radar.scan(vars.beam)
  end
  if not vars.goal or select(2, towards(state.position, vars.goal)) < 15 then
    vars.goal = { x = math.random(60, 140), y = math.random(40, 110) }
  end
  steer(towards(state.position, vars.goal), 0.7)
end

--- Keeps the beam on the opponent, spirals in to the orbit, and leads its shots.
---@param contact Contact
local function fight(contact)
  local bearing, distance = towards(state.position, predict(contact, 0))
  if state.time >= vars.scan_at then
    vars.beam, vars.scan_at = bearing, state.time + (distance < 40 and 0.15 or 0.35)
    radar.scan(bearing)
  end
  vars.goal = contact.position
  steer(bearing + vars.side * math.clamp(90 - 4 * (distance - ORBIT), 15, 120), 0.6)

  local _, flight = towards(state.position, predict(contact, distance / MISSILE_SPEED))
  local lead = towards(state.position, predict(contact, flight / MISSILE_SPEED))
  -- The next shot is an update away, so the turret goes to where the lead will be by then.
  missiles.aim(lead + math.clamp(turn(vars.lead or lead, lead), -5, 5))
  vars.lead = lead
  local miss = math.rad(math.abs(turn(missiles.turret(), lead))) * flight
  local fresh = state.time - contact.seen_at < 0.15
  if fresh and flight < RANGE and miss < 0.8 and missiles.ready() and state.energy > 30 then
    missiles.fire()
  end
end

--- A shooter leads by the speed that it saw, so change speed hard, and turn across the missile.
---@param threat Threat
local function dodge(threat)
  if state.time > vars.dodge_until then
    vars.dodge = state.speed > 4 and -1 or 1
    vars.dodge_until = state.time + threat.time
  end
  local across = (threat.direction - state.heading) % 180 - 90
  drive.set(vars.dodge, across / 20)
  vars.moving_at = state.time
end

function update()
  if state.energy < 5 then
    return
  end
  if not vars.side then
    vars.side = math.random(2) == 1 and 1 or -1
    vars.beam = state.heading
    vars.scan_at, vars.moving_at, vars.swerve_until, vars.dodge_until = 0, 0, 0, 0
  end

  local contact = radar.contact()
  if contact and state.time - contact.seen_at < 1 then
    fight(contact)
  else
    search()
  end

  -- The last command counts, so a dodge replaces the course that was set above.
  local threat = warning.threat()
  if threat then
    dodge(threat)
  end
end
