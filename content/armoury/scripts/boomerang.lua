local boomerang = {}

---Whether its flight is over: the thrower has caught it, or is dead.
---@param ctx Context
---@return boolean
local function lands(ctx)
  local caught = ctx.source.alive and ctx:distance_between(ctx.at, ctx.source) <= 1
  if caught then
    ctx:cooldown(ctx.source, "boomerang", 0)
  end
  return caught or not ctx.source.alive
end

---It turns wherever its way out ends: at its range, or at a wall.
---@param ctx Context
function boomerang.turn(ctx)
  if not lands(ctx) then
    ctx:use(ctx.source, "boomerang_back", ctx.source, { from = ctx.at })
  end
end

---@param ctx Context
function boomerang.follow(ctx)
  if lands(ctx) then
    ctx:finish()
  else
    ctx:steer(ctx.source)
  end
end

---A thrower who blinks about can lead it through one enemy many times.
---@param ctx Context
---@return boolean
function boomerang.is_new(ctx)
  local is_new = not ctx.use_state[ctx.target]
  ctx.use_state[ctx.target] = true
  return is_new
end

return boomerang
