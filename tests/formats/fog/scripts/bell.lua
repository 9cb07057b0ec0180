local bell = {}

local PERIOD = 3

---@param ctx Context
function bell.start(ctx)
  ctx:after(PERIOD, "bell.ring", { word = "dong" })
end

---Counts its rings, so the next one shows that its timer, payload and state were all kept.
---@param ctx Context
function bell.ring(ctx)
  ctx.state.rings = (ctx.state.rings or 0) + 1
  ctx:emit("rang", { word = ctx.payload.word, rings = ctx.state.rings })
  ctx:after(PERIOD, "bell.ring", ctx.payload)
end

return bell
