local hooks = {}

-- Reports what a hook was told, as an event named after it.
for name in
  string.gmatch(
    "used launched hit missed tick entered left ended added interval damaged dealt killed died "
      .. "moved touched emptied match_start turn_start phase",
    "%S+"
  )
do
  hooks[name] = function(ctx)
    ctx:emit("on_" .. name, {
      source = ctx.source,
      target = ctx.target,
      owner = ctx.owner,
      unit = ctx.unit,
      amount = ctx.amount,
      reason = ctx.reason,
      at = ctx.at,
      to = ctx.to,
      stat = ctx.stat,
      hit = ctx.hit,
      label = ctx.data and ctx.data.label,
    })
  end
end

function hooks.later(ctx)
  ctx:after(1, "hooks.phase")
end

function hooks.not_on_two(ctx)
  return ctx.tick ~= 2 or "unlucky"
end

function hooks.halve(ctx)
  return ctx.amount / 2
end

function hooks.less_two(ctx)
  return ctx.amount - 2
end

function hooks.cancel()
  return false
end

function hooks.once(ctx)
  if not ctx.state.spent then
    ctx.state.spent = true
    return 7
  end
end

function hooks.heard(ctx)
  ctx:emit("heard", { amount = ctx.event.amount, who = ctx.event.target.name })
end

function hooks.result(ctx)
  return { winner = "blue", why = ctx.reason }
end

function hooks.turn_down(ctx)
  if ctx.tick == 2 then
    ctx:steer({ ctx.at.x, ctx.at.y + 1 })
  elseif ctx.tick == 4 then
    ctx:finish()
  end
end

function hooks.reflect(ctx)
  ctx:damage(ctx.source, ctx.amount)
end

function hooks.chain(ctx)
  ctx.use_state.first = ctx.use_state.first or ctx.use_id
  ctx:emit(
    "hop",
    { source = ctx.source, owner = ctx.owner, same = ctx.use_state.first == ctx.use_id }
  )
  local beyond = ctx:unit_at({ ctx.target.at.x + 1, 0 })
  if beyond then
    ctx:use(ctx.source, "arc", beyond, { from = ctx.target })
  end
end

return hooks
