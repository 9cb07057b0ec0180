local lightning = {}

---@param ctx Context
---@param struck table<Unit, true>
---@return Unit?
local function nearest_unstruck(ctx, struck)
  local nearest, least = nil, math.huge
  local around = ctx:units({ enemies_of = ctx.source, within = ctx.data.range, of = ctx.at })
  for _, unit in ipairs(around) do
    local distance = ctx:distance_between(ctx.at, unit)
    if distance < least and not struck[unit] and ctx:clear_shot(ctx.at, unit) then
      nearest, least = unit, distance
    end
  end
  return nearest
end

---Every branch of one cast has the same `use_state`.
---@param ctx Context
function lightning.jump(ctx)
  local cast = ctx.use_state
  cast.struck = cast.struck or { [ctx.target] = true }
  cast.jumps = cast.jumps or 0
  for _ = 1, ctx:chance(ctx.data.fork) and 2 or 1 do
    local unit = nearest_unstruck(ctx, cast.struck)
    if unit and cast.jumps < ctx.data.jumps then
      -- Marked as the arc leaves, so that no other branch picks it meanwhile.
      cast.struck[unit] = true
      cast.jumps = cast.jumps + 1
      ctx:use(ctx.source, "arc", unit, { from = ctx.at })
    end
  end
end

return lightning
