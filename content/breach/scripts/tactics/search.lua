-- Finding the enemy, doors and the exit.
local search = {}

-- A goal that has not been reached in so many rounds is given up.
local PATIENCE = 5

---The enemies in sight that can still fight. The team remembers where the first is.
---@param ctx Context
---@return Unit[]
function search.enemies(ctx)
  local enemies = {}
  for _, enemy in ipairs(ctx:enemies()) do
    if not enemy.tags.fallen then
      table.insert(enemies, enemy)
    end
  end
  if enemies[1] then
    ctx.state.goal, ctx.state.since = enemies[1].at, ctx.round
  end
  return enemies
end

---The open cell, of a few drawn at random, that is furthest from the team.
---@param ctx Context
---@return Position
local function far_cell(ctx)
  local leader = ctx.active_unit or ctx:allies()[1]
  local best = leader.at
  for _ = 1, 4 do
    local cell =
      ctx:position({ ctx:random(0, ctx.map.width - 1), ctx:random(0, ctx.map.height - 1) })
    if
      ctx:passable(cell)
      and ctx:distance_between(leader, cell) > ctx:distance_between(leader, best)
    then
      best = cell
    end
  end
  return best
end

---Where the team looks next: where it last saw an enemy, and then far and wide.
---@param ctx Context
---@return Position
function search.goal(ctx)
  local state = ctx.state
  local is_done = not state.goal or ctx.round - state.since > PATIENCE
  for _, unit in ipairs(ctx:allies()) do
    is_done = is_done or ctx:distance_between(unit, state.goal) <= 2 and ctx:sees(unit, state.goal)
  end
  if is_done then
    state.goal, state.since = far_cell(ctx), ctx.round
  end
  return state.goal
end

---A shut door nearby that should make the way to a goal shorter.
---@param ctx Context
---@param unit Unit
---@param goal Position
---@return Position?
function search.door_toward(ctx, unit, goal)
  local way = ctx:path_to(unit, goal, { through_units = true, within = 1 })
  local best, shortest = nil, way and #way or math.huge
  for _, cell in ipairs(ctx:cells_within(unit, 6)) do
    if
      ctx:terrain_at(cell) == "door"
      and ctx:distance_between(cell, goal) < ctx:distance_between(unit, goal)
    then
      local length = ctx:distance_between(unit, cell) + ctx:distance_between(cell, goal)
      if length <= shortest then
        best, shortest = cell, length
      end
    end
  end
  return best
end

---A cell of the exit, if the map has one.
---@param ctx Context
---@return Position|false
function search.exit(ctx)
  if ctx.state.exit == nil then
    ctx.state.exit = false
    for _, cell in ipairs(ctx:cells_within({ 0, 0 }, ctx.map.width + ctx.map.height)) do
      if ctx:terrain_at(cell) == "exit" then
        ctx.state.exit = cell
      end
    end
  end
  return ctx.state.exit
end

return search
