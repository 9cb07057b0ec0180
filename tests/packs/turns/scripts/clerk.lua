local clerk = {}

---@param ctx Context
function clerk.pay(ctx)
  ctx:add_team_stat(ctx.team, "gold", 2 * ctx.round)
  ctx:emit("paid", { team = ctx.active_team, strangers = #ctx:units({ team = "mauve" }) })
end

---@param ctx Context
function clerk.make_peace(ctx)
  if ctx.round == 2 then
    ctx:set_alliance("blue", "red")
  end
end

return clerk
