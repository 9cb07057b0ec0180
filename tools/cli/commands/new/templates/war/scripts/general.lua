local general = {}

local WAVE = 3

---@param ctx Context
function general.think(ctx)
  local home = nil
  for _, factory in ipairs(ctx:units({ team = ctx.team, type = "factory" })) do
    home = factory.at
    if #factory.orders == 0 then
      ctx:order(factory, "train_tank", { queue = true })
    end
  end

  local idle = {}
  for _, tank in ipairs(ctx:units({ team = ctx.team, type = "tank" })) do
    if #tank.orders == 0 then
      table.insert(idle, tank)
    end
  end
  if home and (#idle >= WAVE or ctx:team_stat(ctx.team, "money") == 0) then
    -- The enemy lives across the map.
    ctx:order(idle, "attack_move", { target = { ctx.map.width - home.x, ctx.map.height - home.y } })
  end
end

return general
