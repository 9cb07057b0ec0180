-- A brain for monsters. It gives a standing order, which strikes on the tick that its step arrives.
-- One that waited to see its target in reach would never catch a player who keeps walking.
local brute = {}

---@param ctx Context
function brute.think(ctx)
  local unit, nearest, least = ctx.unit, nil, math.huge
  for _, enemy in ipairs(ctx:enemies()) do
    local distance = ctx:distance_between(unit, enemy, "manhattan")
    if distance < least then
      nearest, least = enemy, distance
    end
  end
  if nearest and nearest ~= ctx.state.target then
    ctx.state.target = nearest
    ctx:order(unit, "attack", { target = nearest, standing = true })
  end
end

return brute
