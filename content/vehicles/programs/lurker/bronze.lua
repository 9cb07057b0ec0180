-- Maps the obstacles from its echoes and steers round them. When it is hit it runs for cover, and
-- waits there for its opponent to come round the corner. It reloads, but never charges.
local map = require("map")

local MISSILE_SPEED = 40
local RANGE = 45

--- Where the opponent will be in so many seconds, if it keeps its course.
---@param contact Contact
---@param seconds number
---@return Point
local function predict(contact, seconds)
  local run = contact.speed * (state.time - contact.seen_at + seconds)
  return map.along(contact.position, contact.heading, run)
end

--- Drives until it is within `near` metres of a place.
---@param place Point
---@param near number
---@return boolean stopped Whether it stands there now.
local function go(place, near)
  local _, distance = map.towards(state.position, place)
  if distance < near or state.speed > 1.5 then
    vars.moving_at = state.time
  elseif state.time - vars.moving_at > 1 then
    -- Something that is not on the map is in the way.
    vars.swerve = state.heading + (math.random(2) == 1 and 110 or -110)
    vars.swerve_until, vars.moving_at = state.time + 3, state.time + 2
  end
  if distance < near then
    drive.set(0, 0)
    return math.abs(state.speed) < 0.1
  end
  local course = state.time < vars.swerve_until and vars.swerve or map.course(place)
  local turn = map.turn(state.heading, course)
  drive.set(math.abs(turn) < 60 and math.clamp(distance / 18, 0.2, 0.8) or 0.2, turn / 20)
  return false
end

--- Reads the last echo and sends the next beam: at the opponent, back along a missile's path, or
--- else onwards in a sweep.
---@param contact Contact?
local function look(contact)
  if state.time < vars.scan_at then
    return
  end
  local echo = radar.echo()
  if echo then
    map.note(echo)
    vars.crate = vars.crate or echo.supply and echo.supply.position
  end
  local threat = warning.threat()
  if contact then
    vars.beam = map.towards(state.position, predict(contact, 0))
  elseif threat then
    vars.beam = threat.direction + 180
  else
    -- Uneven steps put the centre line on new ground in each sweep.
    vars.beam = vars.beam + math.random(16, 20)
  end
  vars.scan_at = state.time + (contact and contact.distance > 45 and 0.35 or 0.15)
  radar.scan(vars.beam)
end

--- Fires when the turret points to where a missile would meet the opponent.
---@param contact Contact
local function shoot(contact)
  local lead, flight = contact.bearing, contact.distance
  for _ = 1, 2 do
    lead, flight = map.towards(state.position, predict(contact, flight / MISSILE_SPEED))
  end
  -- The next shot is an update away, so the turret goes to where the lead will be by then.
  missiles.aim(lead + math.clamp(map.turn(vars.lead or lead, lead), -5, 5))
  vars.lead = lead
  local miss = math.rad(math.abs(map.turn(missiles.turret(), lead))) * flight
  local fresh = state.time - contact.seen_at < 0.15
  if fresh and flight < RANGE and miss < 0.8 and missiles.ready() and state.energy > 30 then
    missiles.fire()
  end
end

--- After a hit, picks a spot that is hidden from where the opponent was last seen.
local function mind_hits()
  local last = radar.contact()
  if last and state.health < vars.health and state.time > vars.hide_until then
    vars.cover = map.cover(last.position)
    if vars.cover then
      vars.hide_until = state.time + math.random(6, 9)
      log("taking cover")
    end
  end
  vars.health = state.health
end

--- Goes to the crate and asks once. It then forgets the crate, until an echo shows a stocked one.
local function reload()
  if go(vars.crate, 3.5) and not vars.reloaded_at then
    missiles.reload()
    vars.reloaded_at = state.time + 2.1
  end
end

function update()
  if state.energy < 5 then
    return
  end
  if not vars.marks then
    vars.marks, vars.beam, vars.health = {}, state.heading, state.health
    vars.scan_at, vars.moving_at, vars.swerve_until, vars.hide_until = 0, 0, 0, 0
  end
  if vars.reloaded_at and state.time > vars.reloaded_at then
    vars.crate, vars.reloaded_at = nil, nil
  end

  local last = radar.contact()
  local contact = last and state.time - last.seen_at < 1 and last or nil
  look(contact)
  mind_hits()
  if contact then
    shoot(contact)
    vars.goal = contact.position
  end

  if missiles.ammo() == 0 and vars.crate then
    reload()
  elseif state.time < vars.hide_until then
    go(vars.cover, 2)
  elseif contact then
    go(contact.position, 25)
  elseif not vars.goal or go(vars.goal, 12) then
    vars.goal = { x = math.random(50, 150), y = math.random(35, 115) }
  end
end
