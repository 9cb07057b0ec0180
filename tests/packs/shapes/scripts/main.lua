local main = {}

local function log(ctx, ...)
  local words = {}
  for index = 1, select("#", ...) do
    words[index] = tostring((select(index, ...)))
  end
  ctx:log(table.concat(words, " "))
end

function main.measure(ctx)
  local hall, own = ctx:unit_named("hall"), ctx.source
  local echo = ctx:ray(own, 270, 20, { units = true, ignore = own })
  log(
    ctx,
    hall.box.x,
    hall.box.y,
    ctx:gap_between(own, hall),
    ctx:unit_at({ 52.9, 51.9 }).name,
    ctx:unit_at({ 53.1, 51.9 }),
    echo.distance,
    echo.unit.name,
    #ctx:units({ of = hall, within = 3 }),
    #ctx:units({ of = own, within = 2.9 })
  )
end

function main.move(ctx)
  local b, c = ctx:unit_named("b"), ctx:unit_named("c")
  ctx:step(ctx.source, 30, 0.5)
  ctx:push(b, { 30.3, 30.4 }, 2.5)
  ctx:step(c, { 70, 70.5 }, 9)
  local free, stopped = ctx:preview_push(b, "W", 0.75), ctx:preview_push(b, 135, 50)
  local fixed = ctx:preview_push(stopped.other, "N", 1)
  log(ctx, free.outcome, free.amount, stopped.outcome, stopped.other.name, fixed.outcome)
end

return main
