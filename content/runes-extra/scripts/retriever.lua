-- Gives back what a shot has just spent. A slot is only emptied after the launch, so the last of a
-- stack stays equipped if it comes back.
local retriever = {}

---@param ctx Context
---@param slot string
local function recover(ctx, slot)
  local unit = ctx.source
  local item, chance = unit.equipped[slot], unit.stats.retrieval
  if item and chance > 0 and ctx:chance(chance) then
    ctx:give(unit, item)
    ctx:emit("retrieved", { unit = unit, item = item })
  end
end

---@param ctx Context
function retriever.recover_ammunition(ctx)
  recover(ctx, "ammo")
end

---@param ctx Context
function retriever.recover_weapon(ctx)
  recover(ctx, "weapon")
end

return retriever
