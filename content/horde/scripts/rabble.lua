local rabble = {}

---@type { ability: string, x: integer, y: integer }[]
local ACTIONS = {}
for y = -2, 2 do
  for x = -2, 2 do
    if x * x + y * y <= 4 then
      table.insert(ACTIONS, { ability = "jump", x = x, y = y })
    end
    if math.max(math.abs(x), math.abs(y)) == 1 then
      table.insert(ACTIONS, { ability = "strike", x = x, y = y })
    end
  end
end

--- Picks evenly among a brawler's 21 orders, as the `random` brain does.
---@param ctx Context
function rabble.think(ctx)
  local unit, action = ctx.unit, ACTIONS[ctx:random(1, #ACTIONS)]
  local at = unit.at
  ctx:order(unit, action.ability, { target = { at.x + action.x, at.y + action.y } })
end

return rabble
