local faults = {}

local function meddle(ctx)
  ctx:damage(ctx.source, ctx:random(1, 9))
  ctx:spawn("dummy", { 1, 0 })
  ctx:after(1, "faults.fail")
  ctx:log("unseen")
  ctx.state.touched, ctx.pack_state.touched = true, true
end

local function spin()
  local turns = 0
  while true do
    turns = turns + 1
  end
end

function faults.nothing() end

function faults.fail(ctx)
  meddle(ctx)
  error("on purpose")
end

function faults.spin(ctx)
  meddle(ctx)
  spin()
end

function faults.spin_in_pcall(ctx)
  meddle(ctx)
  while true do
    pcall(spin)
  end
end

local MISDEEDS = {
  function()
    return string.rep("x", 2 ^ 30)
  end,
  function()
    return table.concat({}, "", 1, 2 ^ 30)
  end,
  function()
    return string.find(string.rep("a", 5000), "a-a-a-a-b")
  end,
  function(ctx)
    ctx:damage(ctx.source, math.huge)
  end,
  function(ctx)
    ctx.state.loop = ctx.state
  end,
  function(ctx)
    ctx.state.big = string.rep("x", 2 ^ 20)
  end,
  function(ctx)
    ctx:emit("died", {})
  end,
  function(ctx)
    ctx:after(1, "faults.absent")
  end,
}

function faults.misbehave(ctx)
  MISDEEDS[ctx.tick](ctx)
end

function faults.double(ctx)
  ctx:after(1, "faults.double")
  ctx:after(1, "faults.double")
end

function faults.patient(ctx)
  ctx:emit("beat", {})
  ctx:after(1, "faults.patient")
end

function faults.echo(ctx)
  ctx:emit("echo", {})
end

-- Gives each command and query a number far out of range. Each may fault, but none may do worse.
function faults.extremes(ctx)
  local ash = ctx.source
  for _, n in ipairs({ 2 ^ 31 - 1, -2 ^ 31, 2 ^ 32 - 1, 9e12, -9e12, 1e300 }) do
    local far = { n, n }
    for _, call in ipairs({
      { "heal", ash, n },
      { "give", ash, "gem", n },
      { "take", ash, "gem", n },
      { "add_pool", ash, "energy", n },
      { "add_stat", ash, "power", n },
      { "add_status", ash, "mark", n },
      { "cooldown", ash, "jab", n },
      { "step", ash, "E", n },
      { "push", ash, "W", n },
      { "teleport", ash, far },
      { "spawn", "dummy", far, { within = n } },
      { "use", ash, "shoot", far, { from = { -n, n } } },
      { "use", ash, "blast", far },
      { "use", ash, "walk", far },
      { "order", ash, "walk", { path = { far } } },
      { "order", ash, "shoot", { target = far } },
      { "after", n, "faults.nothing" },
      { "reveal", ash, "red", n },
      { "random", -n, n },
      { "units", { within = n, of = far } },
      { "cells_within", far, n },
      { "field_of_view", ash, n },
      { "line_of_sight", far, { -n, 0 } },
      { "distance_between", far, { -n, -n }, "euclidean" },
      { "step_from", far, "SE" },
      { "neighbours", far },
      { "path_to", ash, far, { within = n } },
      { "preview_push", ash, "E", n },
      { "preview_shot", ash, "shoot", far },
    }) do
      pcall(ctx[call[1]], ctx, table.unpack(call, 2))
    end
  end
  ctx:emit("survived", {})
end

return faults
