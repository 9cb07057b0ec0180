-- Where to go with one action point.
local ground = require("ground")

local positions = {}

-- In points of the chance to hit.
local FLANK, HEIGHT, REAR, POINT_BLANK = 25, 20, 50, 40
-- How much the enemies' shots at a cell count, against the unit's own from it.
local CAUTION = 0.6

---@param ctx Context
---@param unit Unit
---@return ReachableCell[]
local function one_move(ctx, unit)
  return ctx:reachable(unit, { within = unit.max.moves / unit.max.actions }) or {}
end

---How good a shot from one cell at another is.
---@param ctx Context
---@param from Position|ReachableCell
---@param at Position|ReachableCell
---@param target Unit
---@return number
local function exposure(ctx, from, at, target)
  local height = ctx:height_at(from) > ctx:height_at(at) and HEIGHT or 0
  if target.tags.machine then
    local turn = (ctx:bearing(at, from) - target.heading) % 360
    return 75 + height + (math.abs(turn - 180) < 45 and REAR or 0)
  end
  local cover = ground.cover(ctx, at, from)
  return 75 + height + (cover == 0 and FLANK or -cover)
end

---The cell with the best shot for the least risk. Nil if none has a shot.
---@param ctx Context
---@param unit Unit
---@param enemies Unit[]
---@return ReachableCell?
function positions.for_a_shot(ctx, unit, enemies)
  local best, highest = nil, -math.huge
  for _, cell in ipairs(one_move(ctx, unit)) do
    local shot, risk, threats = 0, 0, 0
    for _, enemy in ipairs(enemies) do
      if ctx:can_reach(unit, "shoot", enemy, cell) then
        local is_close = unit.items.shotgun and ctx:can_reach(unit, "shotgun", enemy, cell)
        shot =
          math.max(shot, exposure(ctx, cell, enemy.at, enemy) + (is_close and POINT_BLANK or 0))
        risk, threats = risk + exposure(ctx, enemy.at, cell, unit), threats + 1
      end
    end
    if threats > 0 then
      local score = shot - CAUTION * risk / math.sqrt(threats) - cell.cost
      if score > highest then
        best, highest = cell, score
      end
    end
  end
  return best
end

---The cell that is furthest along the way to a goal, or one in cover beside that.
---@param ctx Context
---@param unit Unit
---@param goal Position
---@return ReachableCell?
function positions.toward(ctx, unit, goal)
  local onto = ctx:has_room(unit, goal) and not unit.tags.machine
  local way = ctx:path_to(
    unit,
    goal,
    { through_units = true, within = onto and 0 or unit.tags.machine and 3 or 1 }
  )
  local stride = unit.max.moves / unit.max.actions
  if not way or #way == 0 then
    return nil
  end
  local mark, best, lowest = way[math.min(#way, stride)], nil, math.huge
  for _, cell in ipairs(one_move(ctx, unit)) do
    local is_covered = #way > stride and ground.cover(ctx, cell, goal) > 0
    local score = ctx:distance_between(cell, mark, "euclidean") - (is_covered and 1.5 or 0)
    if cell.cost > 0 and score < lowest then
      best, lowest = cell, score
    end
  end
  return best
end

return positions
