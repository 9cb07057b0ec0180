local geometry = require("std.geometry")

local asks = {}

function asks.fetch(ctx)
  local ash = ctx:unit_named("ash")
  ctx:damage(ctx:unit_named("foe"), 3, { source = ash })
  ctx:load(ctx.unit, ash)
end

function asks.deliver(ctx)
  local ash = ctx.unit.passengers[1]
  local count = #ctx:allies()
  ctx:emit("aboard", { alive = ash.alive, carrier = ash.carrier, at = ash.at, count = count })
  ctx:unload(ctx.unit, { 0, 0 })
  ctx:transform(ash, "truck")
end

function asks.remember(ctx)
  local state = ctx.pack_state
  state.home, state.own = ctx.unit.at, { x = 1, y = 2 }
  state.cells = { [ctx.unit.at] = "home", [ctx:position({ 4, 0 })] = "far" }
  state.cells[ctx:step_from(ctx.unit, "W")] = "west"
end

function asks.recall(ctx)
  local state, order = ctx.pack_state, {}
  for cell in pairs(state.cells) do
    table.insert(order, cell)
  end
  state.own.x = state.own.x + 1
  ctx:emit("answers", {
    same = ctx.unit.at == ctx:position({ x = 1, y = 2 }),
    differs = ctx.unit.at ~= ctx:position({ x = 2, y = 1 }),
    kept = state.home == ctx.unit.at,
    found = state.cells[ctx.unit.at],
    order = order,
    own = state.own.x,
    frozen = table.isfrozen(state.home),
  })
end

function asks.nudge(ctx)
  local goal, before = ctx.unit.at, ctx.unit.at
  goal.x = goal.x + 1
  ctx.pack_state.goal = goal
  ctx:emit(
    "nudged",
    { goal = goal, before = before, same = before == ctx.unit.at, moved = goal ~= before }
  )
end

function asks.compare(ctx)
  local state = ctx.pack_state
  ctx:emit(
    "compared",
    { goal = state.goal == ctx:position({ 2, 2 }), found = state.cells[state.home] }
  )
end

function asks.survey(ctx)
  local ash, foe = ctx.unit, ctx:unit_named("foe")
  local nearest, distance = geometry.nearest(ctx, ash, { { 0, 0 }, foe, { 4, 2 } })
  ctx:emit("answers", {
    all = #geometry.neighbours(ctx, ash),
    free = #geometry.neighbours(ctx, ash, ash),
    ring = #geometry.ring(ctx, ash, 2),
    line = geometry.line(ctx, ash, { 3, 0 }),
    beyond = geometry.beyond(ctx, ash, foe),
    nearest = nearest,
    distance = distance,
  })
end

function asks.aim(ctx)
  return 1 - ctx:distance_between(ctx.source, ctx.target) / 10
end

function asks.wound(ctx)
  return ctx:chance(0.25) and 8 or 4
end

function asks.duel(ctx)
  local own = ctx:forecast(ctx.source, "rifle", ctx.target)
  local theirs = ctx:forecast(ctx.target, "rifle", ctx.source)
  return { chance = own.chance, least = own.least, most = 2 * own.most, answer = theirs.chance }
end

function asks.foresee(ctx)
  local ash, foe, beside = ctx.unit, ctx:unit_named("foe"), { 3, 0 }
  ctx:emit("answers", {
    here = ctx:forecast(ash, "rifle", foe),
    nearer = ctx:forecast(ash, "rifle", foe, beside),
    walled = ctx:forecast(ash, "rifle", ctx:unit_named("hid")),
    is_in_reach = ctx:forecast(ash, "brawl", foe) ~= nil,
    scripted = ctx:forecast(ash, "brawl", foe, beside),
    duel = ctx:forecast(ash, "duel", foe, beside),
  })
end

function asks.scout(ctx)
  local foe = ctx:unit_named("foe")
  ctx:emit("answers", {
    here = ctx:forecast(ctx.unit, "swing", foe).most,
    uphill = ctx:forecast(ctx.unit, "swing", foe, { 1, 1 }).most,
    behind = ctx:forecast(ctx.unit, "swing", foe, { 4, 0 }).most,
  })
end

return asks
