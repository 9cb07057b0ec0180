local leaders = {}

---@param ctx Context
---@return boolean|string
function leaders.is_castle(ctx)
  return ctx:terrain_at(ctx.at) == "castle" or "not_a_castle"
end

---A team that is out leaves the field to the others.
---@param ctx Context
function leaders.disband(ctx)
  for _, unit in ipairs(ctx:units({ team = ctx.team })) do
    ctx:remove(unit)
  end
end

return leaders
