local judge = {}

--- At the time limit, the side with more health wins. A tie is a draw.
---@param ctx Context
---@return table?
function judge.result(ctx)
  local teams = ctx:teams()
  if ctx.reason ~= "time" or #teams < 2 then
    return nil
  end
  ---@type string|false
  local winner = false
  local most = 0
  for _, team in ipairs(teams) do
    local health = 0
    for _, vehicle in ipairs(ctx:units({ team = team })) do
      health = health + vehicle.stats.hp
    end
    if health >= most then
      winner, most = health > most and team, health
    end
  end
  return { winner = winner }
end

return judge
