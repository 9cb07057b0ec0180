-- The simplest opponent: it rolls about, sweeps its radar, and shoots where it last saw you.

function update()
  local contact = radar.contact()
  if contact and state.time - contact.seen_at < 0.25 then
    radar.scan(contact.bearing)
    missiles.aim(contact.bearing)
    if
      math.abs((missiles.turret() - contact.bearing + 180) % 360 - 180) < 2 and missiles.ready()
    then
      missiles.fire()
    end
  else
    vars.sweep = (vars.sweep or state.heading) + 20
    radar.scan(vars.sweep)
  end
  -- When something holds it up, it turns away.
  drive.set(0.5, state.speed < 2 and 1 or 0.05)
end
