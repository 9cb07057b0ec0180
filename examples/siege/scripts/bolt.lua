local bolt = {}

---@param ctx Context
function bolt.damage(ctx)
  return ctx:random(3, 6)
end

return bolt
