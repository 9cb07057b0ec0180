-- A full shield costs more than full throttle, so it is up only while a missile is about to land,
-- and only while the battery is well charged.

function update()
  local threat = warning.threat()
  local level = threat and threat.time < 0.3 and state.energy > 500 and 0.5 or 0
  -- A setting lasts, so only a change needs a command.
  if level ~= vars.level then
    vars.level = level
    shield.set_level(level)
  end
end
