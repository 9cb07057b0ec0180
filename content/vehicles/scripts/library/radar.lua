local program = require("std.program")

local radar = {}

--- Sweeps one beam. What it finds can be read from the next update on.
---@param bearing number
function radar.scan(bearing)
  program.order("scan", type(bearing) == "number" and bearing % 360 or bearing)
end

--- The last sighting of an opponent, or nil: its `position`, `heading` and `speed`, its `distance`
--- and `bearing` from where this vehicle was, and the time that it was `seen_at`.
---@return table?
function radar.contact()
  return program.stored("contact")
end

--- What the last scan met, or nil before the first: its `bearing`; the `distance` and `point` of the
--- first blocker on its centre line; and any `charger`, `supply` or `repair` in the beam.
---@return table?
function radar.echo()
  return program.stored("echo")
end

return radar
