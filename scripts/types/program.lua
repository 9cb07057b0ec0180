---@meta std.program

---What the running section of a program remembers.
---@type table
vars = {}

---What all the sections of a program remember.
---@type table
memory = {}

---In a program: adds a `log` event.
---@param ... any
function log(...) end

---How a pack's libraries reach the update that is running.
local program = {}

---The brain's `ctx`. Never hand it, or a unit, to the program.
---@return Context
function program.context() end

---A copy of one field of what the pack's scripts keep in `ctx:state_of(unit)` for this unit.
---@param key string
---@return any
function program.stored(key) end

---Orders this unit to use an ability that needs no target. The values are for its `params`, in the
---order that they are written. A number is held to its `min` and `max`.
---@param ability string
---@param ... number|string|nil
function program.order(ability, ...) end

---`ctx:incoming` for this unit, counting shots that it does not see as well.
---@param within number
---@param seconds number
---@return Incoming?
function program.incoming(within, seconds) end

return program
