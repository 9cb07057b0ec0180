local main = {}

function main.heal(ctx)
  ctx:heal(ctx.unit, ctx.data.heals)
end

function main.enter(ctx)
  ctx:emit("entered", { who = ctx.unit })
end

function main.leave(ctx)
  ctx:emit("left", { who = ctx.unit })
end

function main.raise(ctx)
  ctx:set_terrain(ctx.at, "peak")
end

function main.survey(ctx)
  local path = ctx:path_to(ctx.unit, { x = 6, y = 0 })
  local cell = { x = 5, y = 0 }
  local facts = { ctx:terrain_at(cell), ctx:height_at(cell), tostring(ctx:passable(cell)) }
  ctx:log(table.concat(facts, " ") .. " " .. tostring(path and #path))
end

return main
