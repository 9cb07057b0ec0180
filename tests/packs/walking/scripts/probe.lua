local probe = {}

-- Tells of each cell in reach.
function probe.survey(ctx)
  for _, cell in ipairs(ctx:reachable(ctx.source)) do
    ctx:emit("reaches", { who = ctx.source.name, x = cell.x, y = cell.y, cost = cell.cost })
  end
end

-- Tells how long the way to the place aimed at is.
function probe.plot(ctx)
  local way = ctx:path_to(ctx.source, ctx.at)
  ctx:emit("way", {
    who = ctx.source.name,
    steps = way and #way or -1,
    is_step = ctx:can_step(ctx.source, ctx.at),
  })
end

-- Bars [1, 0], and makes the row below it cost 2 a step.
function probe.fence(ctx)
  if ctx.to.x == 1 and ctx.to.y == 0 then
    return false
  end
  return ctx.to.y == 1 and ctx.amount * 2 or nil
end

function probe.bearings(ctx)
  local me, it = ctx.source, ctx.target
  ctx:emit(
    "facing",
    { heading = it.heading, side = ctx:side_of(it, me), bearing = ctx:bearing(me.at, it.at) }
  )
end

function probe.tread(ctx)
  for _, cell in ipairs(ctx:cells_of(ctx.unit)) do
    ctx:emit("trod", { x = cell.x, y = cell.y })
  end
end

function probe.road()
  return 0.5
end

function probe.zone(ctx)
  if #ctx:units({ enemies_of = ctx.unit, within = 1, of = ctx.to }) > 0 then
    return math.max(ctx.amount, ctx.left)
  end
end

function probe.not_there(ctx)
  return ctx.at.x ~= 1 or ctx.at.y ~= 0
end

function probe.broken()
  error("broken")
end

return probe
