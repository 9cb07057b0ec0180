-- Pads. Each serves whoever stands on it by its `auto` ability, so only two cases need a script.
local pads = {}

---Keeps a new pad empty until the tick `data.stocked_from`.
---@param ctx Context
function pads.await_stock(ctx)
  ctx:cooldown(ctx.unit, ctx.unit.abilities[1], ctx.data.stocked_from - ctx.tick)
end

---Serves a fighter that crosses the pad.
---@param ctx Context
function pads.serve(ctx)
  -- A dash or a push has carried it on by now, so the gift is given where it ended.
  ctx:use(ctx.unit, ctx.unit.abilities[1], ctx.target, { checked = true, from = ctx.target })
end

return pads
