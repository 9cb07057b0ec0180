local brains = {}

function brains.spy(ctx)
  local foe = ctx:enemies()[1] or ctx.state.foe
  ctx.state.foe = foe
  local facts = { #ctx:enemies(), tostring(ctx:published("open")), tostring(ctx:published("plan")) }
  if foe then
    local stats = foe.stats or {}
    table.insert(
      facts,
      table.concat({ tostring(stats.hp), tostring(stats.secret), tostring(foe.items) }, "/")
    )
  end
  ctx:log(table.concat(facts, " "))
end

function brains.tell(ctx)
  local bay = ctx:unit_named("bay")
  ctx:publish("open", 1)
  ctx:publish("plan", 2, { about = bay, audience = "team" })
  ctx:reveal(bay, "red", 2)
end

function brains.cheat(ctx)
  local foe = ctx:enemies()[1]
  if ctx.tick == 1 then
    ctx:damage(foe, 1)
  elseif ctx.tick == 2 then
    ctx:order(foe, "walk", { dir = "E" })
  elseif ctx.tick == 3 then
    ctx:log(ctx.pack_state.secret)
  else
    ctx:order(ctx.unit, "jab", { target = foe })
  end
end

function brains.march(ctx)
  ctx.state.calls = (ctx.state.calls or 0) + 1
  ctx:log(ctx.state.calls)
  for _, unit in ipairs(ctx:allies()) do
    ctx:order(unit, "walk", { dir = "E" })
  end
end

return brains
