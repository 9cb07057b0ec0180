--- A map of the obstacles, drawn from radar echoes. Each mark is a point on an obstacle's face, with
--- the bearing of the beam that met it, so the ground just short of the mark is known to be clear.
local map = {}

local WIDTH, HEIGHT = 200, 150
--- It keeps one mark for each square of this size, since an update pays for all that it remembers.
local SQUARE = 6

---@param from Point
---@param to Point
---@return number bearing
---@return number distance
function map.towards(from, to)
  local east, north = to.x - from.x, from.y - to.y
  return math.deg(math.atan2(east, north)), math.sqrt(east * east + north * north)
end

--- The shortest turn from one bearing to another, from -180 to 180.
---@param from number
---@param to number
---@return number
function map.turn(from, to)
  return (to - from + 180) % 360 - 180
end

--- The point so many metres along a bearing.
---@param from Point
---@param bearing number
---@param metres number
---@return Point
function map.along(from, bearing, metres)
  local angle = math.rad(bearing)
  return { x = from.x + metres * math.sin(angle), y = from.y - metres * math.cos(angle) }
end

--- Marks what an echo met, unless that was a wall of the arena.
---@param echo RadarEcho
function map.note(echo)
  local point = echo.point
  if point and math.min(point.x, point.y, WIDTH - point.x, HEIGHT - point.y) > 1 then
    local square = math.floor(point.x / SQUARE) .. "," .. math.floor(point.y / SQUARE)
    vars.marks[square] = { x = point.x, y = point.y, facing = echo.bearing }
  end
end

--- The nearest clear spot that has an obstacle between it and a danger.
---@param danger Point
---@return Point?
function map.cover(danger)
  local best, least = nil, 45
  for _, mark in pairs(vars.marks) do
    local spot = map.along(mark, mark.facing, -4)
    local _, distance = map.towards(state.position, spot)
    if distance < least and math.abs(map.turn(mark.facing, (map.towards(spot, danger)))) < 45 then
      best, least = spot, distance
    end
  end
  return best
end

--- The bearing to a place, bent away from the nearest mark that is in the way.
---@param place Point
---@return number
function map.course(place)
  local direct, distance = map.towards(state.position, place)
  local course, least = direct, math.min(distance, 14)
  for _, mark in pairs(vars.marks) do
    local bearing, gap = map.towards(state.position, mark)
    if gap < least then
      local off, berth = map.turn(bearing, direct), math.deg(math.atan2(5, gap))
      if math.abs(off) < berth then
        course, least = bearing + (off < 0 and -berth or berth), gap
      end
    end
  end
  return course
end

return map
