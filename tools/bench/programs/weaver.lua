-- Like Robocode's Crazy: it weaves, reverses when it is held up, and fires at what it last saw.

function update()
  vars.throttle = vars.throttle or 1
  if math.abs(state.speed) < 1 and state.time > (vars.reversed or 0) + 1 then
    vars.throttle, vars.reversed = -vars.throttle, state.time
  end
  drive.set(vars.throttle, state.time % 4 < 2 and 0.7 or -0.7)
  vars.sweep = (vars.sweep or 0) + 20
  radar.scan(vars.sweep)
  local contact = radar.contact()
  if contact then
    missiles.aim(contact.bearing)
    if missiles.ready() then
      missiles.fire()
    end
  end
end
