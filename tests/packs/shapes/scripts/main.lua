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

function main.sound(ctx)
  local sight, shot = ctx:ray(ctx.source, 90, 50), ctx:ray(ctx.source, 90, 50, { shot = true })
  local echo = ctx:state_of(ctx.source).echo
  local metres = math.round(sight.distance)
  log(
    ctx,
    metres,
    sight.unit and sight.unit.name,
    shot.distance,
    echo and math.round(echo.distance)
  )
end

function main.survey(ctx)
  local own, struck = ctx.source, {}
  log(
    ctx,
    ctx:terrain_at({ 2.9, 0.1 }),
    ctx:terrain_at({ 1, 0 }),
    ctx:terrain_at({ 4.2, 1 }),
    ctx:terrain_at({ -0.1, 0 }),
    ctx:height_at({ 4.2, 1 })
  )
  for _, danger in ipairs(ctx:danger()) do
    struck[danger.at] = true
  end
  log(
    ctx,
    #ctx:neighbours(own),
    #ctx:cells_within({ 2.5, 2.5 }, 1),
    #ctx:field_of_view(own, 1.1),
    #ctx:cells_between(own, { 3.2, 0.9 }),
    ctx:cells_between(own, { 3.2, 0.9 })[2].x,
    #ctx:areas()[1].cells
  )
  log(
    ctx,
    struck[ctx:position({ 3.5, 3.5 })] == true,
    struck[ctx:position({ 3.5, 4.5 })] == true,
    ctx:can_step(own, { 0.55, 0.5 }),
    ctx:can_step(own, "E"),
    ctx:has_room(own, { 2.5, 0.5 })
  )
end

return main
