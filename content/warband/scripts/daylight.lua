local daylight = {}

---Shows the time of day, and gives each unit the status that it has for the unit's alignment.
---@param ctx Context
function daylight.pass(ctx)
  local time = ctx.data.times[(ctx.round - 1) % #ctx.data.times + 1]
  local at = { x = math.floor(ctx.map.width / 2), y = 0 }
  ctx:publish("daylight", { time = time, markers = { { shape = "text", at = at, text = time } } })
  for _, unit in ipairs(ctx:units()) do
    local tags, statuses = unit.tags, unit.statuses
    for status, alignments in pairs(ctx.data.statuses) do
      local is_due = tags[alignments[time] or ""]
      if is_due and not statuses[status] then
        ctx:add_status(unit, status)
      elseif statuses[status] and not is_due then
        ctx:cleanse(unit, status)
      end
    end
  end
end

return daylight
