local ground = {}

---The `data` of a cell's terrain.
---@param ctx Context
---@param cell Place
---@return table<string, any>
local function data_at(ctx, cell)
  local terrain = ctx:terrain_at(cell)
  return terrain and ctx:definition("terrain", terrain).data or {}
end

---The best cover on those of a cell's four sides that face a shooter.
---@param ctx Context
---@param at Position|ReachableCell
---@param from Position|ReachableCell
---@return number
function ground.cover(ctx, at, from)
  local across = from.x ~= at.x and data_at(ctx, { at.x + (from.x > at.x and 1 or -1), at.y }).cover
  local along = from.y ~= at.y and data_at(ctx, { at.x, at.y + (from.y > at.y and 1 or -1) }).cover
  return math.max(across or 0, along or 0)
end

---@param ctx Context
function ground.crush(ctx)
  for _, cell in ipairs(ctx:cells_of(ctx.unit) or {}) do
    local remains = data_at(ctx, cell).crushed_into
    if remains then
      ctx:set_terrain(cell, remains)
    end
  end
end

---Refuses a cell that is of another terrain than the ability's, or that has somebody in it.
---@param ctx Context
---@return string?
function ground.check_door(ctx)
  local is_wrong = ctx:terrain_at(ctx.at) ~= ctx.data.terrain
  return is_wrong and "bad_target" or ctx:unit_at(ctx.at) and "blocked"
end

return ground
