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

return program
