-- How far off the map a shot may be aimed.
local bounds = {}

---Refuses a target off the map with a coordinate past `data.farthest_coordinate`, either way.
---@param ctx Context
---@return string? reason
function bounds.check(ctx)
  local farthest = math.max(math.abs(ctx.at.x), math.abs(ctx.at.y))
  if farthest > ctx.data.farthest_coordinate and not ctx:terrain_at(ctx.at) then
    return "bad_target"
  end
  return nil
end

return bounds
