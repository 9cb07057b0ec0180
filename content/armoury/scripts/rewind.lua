local rewind = {}

---The history is script state, so it is in every save and outlives a reload.
---@param ctx Context
function rewind.note(ctx)
  for _, unit in ipairs(ctx:units({ tag = "rewinds" })) do
    local state = ctx:state_of(unit)
    state.past = state.past or {}
    table.insert(state.past, { at = unit.at, hp = unit.stats.hp })
    while #state.past > ctx.data.ticks + 1 do
      table.remove(state.past, 1)
    end
  end
end

---@param ctx Context
---@return boolean done
function rewind.back(ctx)
  local unit, past = ctx.source, ctx:state_of(ctx.source).past
  if not past then
    return false
  end
  -- Not healing or damage, so nothing adjusts it or hears of it.
  ctx:add_pool(unit, "hp", past[1].hp - unit.stats.hp)
  for range = 0, ctx.data.within do
    for _, cell in ipairs(ctx:cells_within(past[1].at, range)) do
      if ctx:has_room(unit, cell) and ctx:clear_shot(past[1].at, cell) then
        ctx:teleport(unit, cell)
        return true
      end
    end
  end
  return true
end

return rewind
