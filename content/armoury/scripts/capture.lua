local capture = {}

---The beam then ends by itself, since its target is no longer an enemy.
---@param ctx Context
function capture.seize(ctx)
  local victim = ctx.target
  if victim.stats.capture >= victim.max.capture then
    ctx:add_pool(victim, "capture", -victim.max.capture)
    ctx:add_status(victim, "captive")
    ctx:cooldown(ctx.source, "capture_beam", victim.max.hp * ctx.data.rest_per_hp)
  end
end

return capture
