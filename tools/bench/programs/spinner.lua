-- Like Robocode's SpinBot: it drives in circles, sweeps its radar, and fires at what it last saw.

function update()
  drive.set(0.6, 0.4)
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
