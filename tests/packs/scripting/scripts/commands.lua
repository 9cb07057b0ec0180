local commands = {}

function commands.report(ctx)
  ctx:emit("next", { outcome = ctx.outcome, amount = ctx.amount, other = ctx.other })
end

local REPORT = { next = "commands.report" }

local SCRIPT = {
  [1] = function(ctx, ash, bay)
    ctx:damage(bay, 30, REPORT)
    ctx:damage(nil, 1)
    ctx:emit("unchanged", { hp = bay.stats.hp })
    ctx:log("hello", ash.name)
  end,
  [2] = function(ctx, _, bay)
    ctx:heal(bay, 50, REPORT)
  end,
  [3] = function(ctx, ash)
    ctx:give(ash, "axe", 3)
    ctx:take(ash, "axe")
    ctx:equip(ash, "axe")
  end,
  [4] = function(ctx, ash)
    ctx:unequip(ash, "axe")
    ctx:add_pool(ash, "energy", -4)
    ctx:set_stat(ash, "power", 1)
    ctx:add_stat(ash, "power", 0.5)
  end,
  [5] = function(ctx, ash, bay)
    ctx:add_status(ash, "mark", 2)
    ctx:add_status(bay, "mark")
    ctx:cleanse(bay, "mark")
  end,
  [6] = function(ctx, ash, bay)
    ctx:step(ash, "E")
    ctx:push(bay, "W", 5, REPORT)
  end,
  [7] = function(ctx, ash)
    ctx:teleport(ash, { 0, 0 })
    ctx:spawn("dummy", { 5, 0 }, { team = "blue", next = "commands.report" })
  end,
  [8] = function(ctx, ash, bay)
    ctx:remove(ctx:unit_at({ 5, 0 }))
    ctx:use(ash, "jab", bay, { args = { amount = 2 } })
    ctx:order(ash, "jab", { target = bay, standing = true })
    ctx:cooldown(ash, "jab", 2)
  end,
  [11] = function(ctx, ash)
    ctx:cancel(ash)
  end,
  [13] = function(ctx)
    ctx:end_match("blue")
  end,
}

function commands.run(ctx)
  local step = SCRIPT[ctx.tick]
  if step then
    step(ctx, ctx:unit_named("ash"), ctx:unit_named("bay"))
  end
end

function commands.ask(ctx)
  local ash, bay = ctx.source, ctx:unit_named("bay")
  ctx:emit("answers", {
    units = #ctx:units(),
    near = #ctx:units({ within = 2, of = ash }),
    enemies = #ctx:enemies(),
    allies = #ctx:allies(),
    teams = ctx:teams(),
    distance = ctx:distance_between(ash, bay, "manhattan"),
    direction = ctx:direction(ash, bay),
    neighbours = #ctx:neighbours(ash),
    cells = #ctx:cells_within(ash, 1e9),
    terrain = ctx:terrain_at({ 1, 0 }),
    passable = ctx:passable({ 1, 0 }),
    room = ctx:has_room(ash, bay),
    sight = ctx:line_of_sight(ash, bay),
    path = #ctx:path_to(ash, { 2, 0 }),
    push = ctx:preview_push(bay, "W", 3),
    why = select(2, ctx:can_use(ash, "walk", "E")),
    shot = #ctx:preview_shot(ash, "shoot", "S"),
    hp = ctx:definition("unit", "dummy").stats.hp,
  })
end

return commands
