-- Joins the built-in brains to the engine, which plays them. A pack calls the brains' own modules.
local native = require("std.tactics.native")

---What a built-in brain is told. A `think` reads it from the brain's `data`.
---@class BrainOptions
---@field walk string? The ability that walks.
---@field attack string|string[]? The abilities that attack, best first.
---@field target Unit? The only enemy to mind, while it is alive and in sight.
---@field keep number? The distance to keep from enemies.
---@field within integer? How many steps away a safe cell may be.
---@field careful boolean? Never walk into a cell that a shot or an area will hit.

local tactics = { think = native }

---@type BrainOptions
local NO_OPTIONS = {}

---Runs one block for a unit.
---@param name string
---@param unit Unit
---@param options BrainOptions?
---@return boolean ordered
---@return boolean hidden
function tactics.block(name, unit, options)
  local it = options or NO_OPTIONS
  return native.block(name, unit, it.walk, it.attack, it.target, it.keep, it.within, it.careful)
end

return tactics
