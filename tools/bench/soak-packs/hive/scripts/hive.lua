local hive = {}

---Kills the last brood, and fills the top row with a new one.
---@param ctx Context
function hive.hatch(ctx)
  for _, unit in ipairs(ctx:units()) do
    if unit.type == "drone" then
      ctx:damage(unit, 1)
    end
  end
  for x = 0, 49 do
    ctx:spawn("drone", { x, 0 }, { team = "hive" })
  end
end

return hive
