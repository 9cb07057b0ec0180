local program = require("std.program")

local sonar = {}

function sonar.ping()
  local ctx = program.context()
  ctx:order(ctx.unit, "ping")
end

---@return { x: integer, tick: integer }? echo The enemy's column at the last ping.
function sonar.echo()
  return program.stored("echo")
end

return sonar
