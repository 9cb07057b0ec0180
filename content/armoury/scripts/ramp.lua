local ramp = {}

---A channel is one use on one target, so its `use_state` belongs to that pair of units, and starts
---afresh when the beam breaks or moves on.
---@param ctx Context
---@return number
function ramp.heat(ctx)
  local beam = ctx.use_state
  beam.heat = math.min((beam.heat or 0) + ctx.data.gain, ctx.data.most)
  return beam.heat
end

return ramp
