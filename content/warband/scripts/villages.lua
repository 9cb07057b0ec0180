local villages = {}

---The terrain of a team's villages.
---@param ctx Context
---@param team string
---@return string?
function villages.flag_of(ctx, team)
  return ctx:definition("system", "villages").data.flags[table.find(ctx:teams(), team)]
end

---@param ctx Context
function villages.take(ctx)
  local flag = villages.flag_of(ctx, ctx.team)
  if flag and ctx:terrain_at(ctx.unit) ~= flag then
    ctx:set_terrain(ctx.unit, flag)
  end
end

---@param ctx Context
function villages.pay(ctx)
  local flag = villages.flag_of(ctx, ctx.team)
  for _, cell in ipairs(ctx:cells_within({ 0, 0 }, ctx.map.width + ctx.map.height)) do
    if ctx:terrain_at(cell) == flag then
      ctx:add_team_stat(ctx.team, "gold", ctx.data.gold)
    end
  end
end

---@param ctx Context
function villages.rest(ctx)
  ctx:cleanse(ctx.unit, "poisoned")
  ctx:heal(ctx.unit, ctx.data.heals)
end

return villages
