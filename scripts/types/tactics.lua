---@meta std.tactics.native

---The engine's half of the built-in brains.
---@class NativeTactics
---@field chase fun(ctx: Context)
---@field kite fun(ctx: Context)
---@field cover fun(ctx: Context)
---@field dodge fun(ctx: Context)
local native = {}

---Runs one block for a unit, with each of the `BrainOptions` in turn.
---@param name string
---@param unit Unit
---@param ... any
---@return boolean ordered
---@return boolean hidden
function native.block(name, unit, ...) end

return native
