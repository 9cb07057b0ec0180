--- Bearings and distances. A bearing of 0 is up, where y falls.
local geometry = {}

---@param from Point
---@param to Point
---@return number
function geometry.distance(from, to)
  return math.sqrt((to.x - from.x) ^ 2 + (to.y - from.y) ^ 2)
end

---@param from Point
---@param to Point
---@return number
function geometry.bearing(from, to)
  return math.deg(math.atan2(to.x - from.x, from.y - to.y))
end

--- The shortest turn from one bearing to another, from -180 to 180.
---@param from number
---@param to number
---@return number
function geometry.turn(from, to)
  return (to - from + 180) % 360 - 180
end

--- The point so many metres along a bearing.
---@param from Point
---@param bearing number
---@param metres number
---@return Point
function geometry.along(from, bearing, metres)
  local angle = math.rad(bearing)
  return { x = from.x + metres * math.sin(angle), y = from.y - metres * math.cos(angle) }
end

return geometry
