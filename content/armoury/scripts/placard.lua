local placard = {}

-- A bay's size, in tiles.
local WIDTH, HEIGHT = 9, 5

---Writes the placard's name on the wall above its bay.
---@param ctx Context
function placard.label(ctx)
  local name, at = ctx.unit.name, ctx.unit.at
  local label = {
    shape = "text",
    at = { x = at.x + (WIDTH - 1) / 2, y = at.y - 1.2 },
    text = name:gsub("_", " "),
    look = { colour = "white", size = 0.8 },
  }
  ctx:publish(name, { markers = { label } })
end

---@param ctx Context
function placard.frame(ctx)
  local at = ctx.source.at
  local far = { x = at.x + WIDTH - 1, y = at.y + HEIGHT - 1 }
  local frame = { shape = "rect", min = at, max = far, look = { colour = "gold", glow = 1 } }
  ctx:publish("on_show", { markers = { frame } })
end

return placard
