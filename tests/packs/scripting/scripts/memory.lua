local memory = {}

local function bump(state)
  state.count = (state.count or 0) + 1
  return state.count
end

function memory.count(ctx)
  ctx:emit("count", { unit = ctx.unit, own = bump(ctx.state), of = ctx.data.label })
end

function memory.shared(ctx)
  local pack, unit, use = bump(ctx.pack_state), bump(ctx:state_of(ctx.source)), bump(ctx.use_state)
  ctx:emit("shared", { pack = pack, of_unit = unit, use = use })
end

function memory.start(ctx)
  ctx:after(20, "memory.ring", { left = 2, who = ctx.target })
  bump(ctx.state)
end

function memory.ring(ctx)
  local payload = ctx.payload
  ctx:emit("ring", { own = bump(ctx.state), alive = payload.who.alive, name = payload.who.name })
  ctx:damage(payload.who, 1)
  if payload.left > 1 then
    ctx:after(1, "memory.ring", { left = payload.left - 1, who = payload.who })
  end
end

function memory.draw_for_each_key(ctx)
  local keys = { pear = 0, apple = 0, fig = 0, [2.5] = 0, [true] = 0 }
  for _, unit in ipairs(ctx:units()) do
    keys[unit] = 0
  end
  local order = {}
  for key in pairs(keys) do
    ctx.state[key] = ctx:random(1, 1000000)
    table.insert(order, key)
  end
  ctx:emit("drawn", { order = order })
end

return memory
