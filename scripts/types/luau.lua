---@meta
-- What Luau's library has that Lua 5.3's lacks.

---Like `type`, but `Unit` for a unit.
---@param value any
---@return string
function typeof(value) end

unpack = table.unpack

---The nearest number from `least` to `most`.
---@param x number
---@param least number
---@param most number
---@return number
function math.clamp(x, least, most) end

---The nearest whole number. Halves go away from zero.
---@param x number
---@return integer
function math.round(x) end

----1, 0 or 1.
---@param x number
---@return integer
function math.sign(x) end

---The same as `x ^ y`.
---@param x number
---@param y number
---@return number
function math.pow(x, y) end

---The angle of a point, in radians.
---@param y number
---@param x number
---@return number
function math.atan2(y, x) end

---The logarithm to base 10.
---@param x number
---@return number
function math.log10(x) end

---The pieces between separators, which are commas unless given.
---@param text string
---@param separator? string
---@return string[]
function string.split(text, separator) end

---Removes every entry.
---@param t table
function table.clear(t) end

---A shallow copy, which is not frozen.
---@generic T
---@param t T
---@return T
function table.clone(t) end

---A list of one value, repeated.
---@generic T
---@param count integer
---@param value? T
---@return T[]
function table.create(count, value) end

---Where a value first is in a list.
---@param list any[]
---@param value any
---@param start? integer
---@return integer?
function table.find(list, value, start) end

---Makes a table read-only.
---@generic T
---@param t T
---@return T
function table.freeze(t) end

---Whether a table is read-only.
---@param t table
---@return boolean
function table.isfrozen(t) end

---Operations on whole numbers of 32 bits.
---@type table<string, fun(...: integer): integer>
bit32 = {}
