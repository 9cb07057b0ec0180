local program = require("std.program")

local legs = {}

---@param way "east"|"west"
function legs.walk(way)
  if way ~= "east" and way ~= "west" then
    error("legs.walk: the way must be east or west")
  end
  local ctx = program.context()
  local at = ctx.unit.at
  ctx:order(ctx.unit, "walk", { target = { x = at.x + (way == "east" and 1 or -1), y = at.y } })
end

return legs
