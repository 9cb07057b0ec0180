--- Driving. Every section steers through it, so what it remembers is in `memory`.
local geometry = require("geometry")

local pilot = {}

--- Drives to a place and slows as it arrives. When something holds it up, it makes a detour.
---@param place Point
function pilot.go(place)
  if state.speed > 1.5 or not memory.moving_at then
    memory.moving_at = state.time
  elseif state.time - memory.moving_at > 1 then
    -- Keeping to one side takes it round an obstacle, and not to and fro in front of it.
    memory.side = memory.side or (math.random(2) == 1 and 1 or -1)
    memory.detour = geometry.along(state.position, state.heading + memory.side * 100, 40)
    memory.detour_until, memory.moving_at = state.time + 3.5, state.time + 2
  end
  local goal = state.time < (memory.detour_until or 0) and memory.detour or place
  local turn = geometry.turn(state.heading, geometry.bearing(state.position, goal))
  local throttle = math.clamp(geometry.distance(state.position, goal) / 18, 0.2, 0.9)
  drive.set(math.abs(turn) < 45 and throttle or 0.2, turn / 20)
end

--- Stops on purpose, which is not being held up.
function pilot.stop()
  memory.moving_at = state.time
  drive.set(0, 0)
end

return pilot
