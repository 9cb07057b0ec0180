-- The weakest sample. It rolls about, sweeps its radar, and shoots at where it last saw you. It never
-- leads a shot or visits a station, so its battery and its six missiles are all that it has.

local MIDDLE = { x = 100, y = 75 }

--- The shortest turn from one bearing to another, from -180 to 180.
---@param from number
---@param to number
---@return number
local function turn(from, to)
  return (to - from + 180) % 360 - 180
end

--- Drives towards the middle, give or take, with a new course every few seconds.
local function roll()
  if state.time >= (vars.course_until or 0) then
    local inwards = math.atan2(MIDDLE.x - state.position.x, state.position.y - MIDDLE.y)
    vars.course = math.deg(inwards) + math.random(-80, 80)
    vars.course_until = state.time + math.random(3, 6)
  end
  drive.set(0.4, turn(state.heading, vars.course) / 30)
end

function update()
  if state.energy < 5 then
    return
  end
  roll()

  local contact = radar.contact()
  local seen = contact and state.time - contact.seen_at < 0.5
  if contact and seen then
    vars.beam = contact.bearing
    missiles.aim(contact.bearing)
    local on_target = math.abs(turn(missiles.turret(), contact.bearing)) < 2
    if on_target and contact.distance < 40 and missiles.ready() and state.energy > 30 then
      missiles.fire()
    end
  end
  if state.time >= (vars.scan_at or 0) then
    vars.beam = (vars.beam or state.heading) + (seen and 0 or 20)
    vars.scan_at = state.time + 0.25
    radar.scan(vars.beam)
  end
end
