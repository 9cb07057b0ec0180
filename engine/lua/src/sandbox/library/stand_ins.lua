-- Keeps scripts from telling a table that stands in for a large one from an ordinary table.
--
-- A stand-in is empty, and its metatable answers for single entries. So each function that goes past
-- metatables must either use those, or have the table filled first.

---@type table, SandboxNative
local env, native = ...

local STAND_IN = native.stand_in
local metatable_of, raw_get, raw_set, raw_length = getmetatable, rawget, rawset, rawlen
local insert, remove, move = env.table.insert, env.table.remove, env.table.move
local set_metatable = env.setmetatable

---@param value any
---@return any
local function filled(value)
  if metatable_of(value) == STAND_IN then
    STAND_IN.fill(value)
  end
  return value
end

for _, name in ipairs({
  "clear",
  "clone",
  "concat",
  "find",
  "freeze",
  "isfrozen",
  "maxn",
  "sort",
  "unpack",
}) do
  local raw = env.table[name]
  env.table[name] = function(t, ...)
    if metatable_of(t) == STAND_IN then
      STAND_IN.fill(t)
    end
    return raw(t, ...)
  end
end
env.unpack = env.table.unpack

---@param list table
---@param ... any
function env.table.insert(list, ...)
  if metatable_of(list) == STAND_IN and select("#", ...) == 1 then
    list[#list + 1] = ...
    return
  end
  return insert(filled(list), ...)
end

---@param list table
---@param position integer?
function env.table.remove(list, position)
  if metatable_of(list) ~= STAND_IN then
    return remove(list, position)
  elseif position ~= nil or #list == 0 then
    return remove(filled(list), position)
  end
  local last = list[#list]
  list[#list] = nil
  return last
end

---@param from table
---@param first integer
---@param last integer
---@param position integer
---@param to table?
function env.table.move(from, first, last, position, to)
  return move(filled(from), first, last, position, filled(to))
end

---@param t table
---@param metatable table?
function env.setmetatable(t, metatable)
  if metatable_of(t) == STAND_IN or metatable_of(metatable) == STAND_IN then
    return set_metatable(filled(t), filled(metatable))
  end
  return set_metatable(t, metatable)
end

---@param value any
---@return any
function env.getmetatable(value)
  local metatable = metatable_of(value)
  if metatable == STAND_IN then
    return nil
  end
  return metatable
end

---@param t table
---@param key any
---@return any
function env.rawget(t, key)
  if metatable_of(t) == STAND_IN then
    return t[key]
  end
  return raw_get(t, key)
end

---@param t table
---@param key any
---@param value any
---@return table
function env.rawset(t, key, value)
  return raw_set(filled(t), key, value)
end

---@param t table|string
---@return integer
function env.rawlen(t)
  return metatable_of(t) == STAND_IN and #t or raw_length(t)
end
