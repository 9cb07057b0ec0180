-- Questions about cells that brains and rules often ask. Each gives positions that `==` and keys work on.
local geometry = {}

---The cells beside a place. With a unit, only those that have room for it.
---@param ctx Context
---@param place Place
---@param unit Unit?
---@return Position[]
function geometry.neighbours(ctx, place, unit)
  local cells = {}
  for _, cell in ipairs(ctx:neighbours(place)) do
    if not unit or ctx:has_room(unit, cell) then
      table.insert(cells, cell)
    end
  end
  return cells
end

---The cells of the map that are within `radius` of a place, but not within one less. Row by row.
---@param ctx Context
---@param centre Place
---@param radius number
---@return Position[]
function geometry.ring(ctx, centre, radius)
  local cells = {}
  for _, cell in ipairs(ctx:cells_within(centre, radius)) do
    if ctx:distance_between(centre, cell) > radius - 1 then
      table.insert(cells, cell)
    end
  end
  return cells
end

---The cells of the straight line from one place to another, with both ends.
---@param ctx Context
---@param from Place
---@param to Place
---@return Position[]
function geometry.line(ctx, from, to)
  local cells = ctx:cells_between(from, to)
  table.insert(cells, 1, ctx:position(from))
  return cells
end

---The cell on the far side of `through`, as seen from `from`. Nil if they are the same place.
---@param ctx Context
---@param from Place
---@param through Place
---@return Position?
function geometry.beyond(ctx, from, through)
  local dir = ctx:direction(from, through)
  return dir and ctx:step_from(through, dir)
end

---The nearest of some units or positions, and its distance. Chance decides among those that are as near.
---@generic T: Place
---@param ctx Context
---@param from Place
---@param places T[]
---@return T? nearest
---@return number? distance
function geometry.nearest(ctx, from, places)
  local best, least = {}, nil
  for _, place in ipairs(places) do
    local distance = ctx:distance_between(from, place)
    if not least or distance < least then
      best, least = { place }, distance
    elseif distance == least then
      table.insert(best, place)
    end
  end
  return best[#best > 1 and ctx:random(1, #best) or 1], least
end

return geometry
