-- Removes or replaces what could reveal the machine: addresses, the collector and its rounding.

---@type table, SandboxNative
local env, native = ...

local raw_pcall, raw_tostring = pcall, tostring
local raw_format, raw_sub, raw_concat, raw_unpack = string.format, string.sub, table.concat, unpack
local charge, caught, pow = native.charge, native.caught, math.pow

for library, names in pairs({
  [env] = { "_G", "collectgarbage", "gcinfo", "getfenv", "loadstring", "newproxy", "setfenv" },
  [env.math] = { "lerp", "map", "noise", "randomseed" },
  [env.string] = { "pack", "packsize", "unpack" },
  [env.table] = { "foreach", "foreachi" },
}) do
  -- This loop only removes, so its order does not matter.
  for _, name in ipairs(names) do
    library[name] = nil
  end
end

local HAS_ADDRESS = { table = true, ["function"] = true, userdata = true }

---@param value any
---@return string
local function tostring(value)
  local text = raw_tostring(value)
  -- Without `__tostring`, the text ends in ": 0x" and 16 digits.
  if HAS_ADDRESS[type(value)] and raw_sub(text, -20, -17) == ": 0x" then
    return raw_sub(text, 1, -21)
  end
  return text
end
env.tostring = tostring

---Backtick strings come here too.
---@param pattern string
---@param ... any
---@return string
function env.string.format(pattern, ...)
  local count, values = select("#", ...), { ... }
  local bytes = type(pattern) == "string" and #pattern or 0
  for index = 1, count do
    local value = values[index]
    if type(value) == "string" then
      bytes = bytes + #value
    elseif type(value) ~= "number" then
      values[index] = tostring(value)
      bytes = bytes + #values[index]
    elseif value ~= value then
      -- The sign of a NaN depends on the processor.
      values[index] = math.abs(value)
    end
  end
  if bytes >= 64 then
    charge(bytes / 16)
  end
  return raw_format(pattern, raw_unpack(values, 1, count))
end

---@param ... any
function env.print(...)
  local count, values, bytes = select("#", ...), { ... }, 0
  for index = 1, count do
    values[index] = tostring(values[index])
    bytes = bytes + #values[index]
  end
  -- The host keeps each line, so a byte costs more here than elsewhere.
  charge(10 + bytes)
  native.print(raw_concat(values, "\t", 1, count))
end

---@param handler? fun(problem: any): any
---@param succeeded boolean
---@param ... any
---@return boolean
---@return any ...
local function finish(handler, succeeded, ...)
  if succeeded then
    return true, ...
  end
  -- Unwinding is slow.
  charge(20)
  local problem = caught((...))
  if handler then
    local _, handled = finish(nil, raw_pcall(handler, problem))
    return false, handled
  end
  return false, problem
end

---@param ... any
---@return boolean
---@return any ...
function env.pcall(...)
  return finish(nil, raw_pcall(...))
end

---The handler runs after the stack has unwound, so that it never sees a spent budget.
---@param body function
---@param handler fun(problem: any): any
---@param ... any
---@return boolean
---@return any ...
function env.xpcall(body, handler, ...)
  return finish(handler, raw_pcall(body, ...))
end

---@param base any
---@param exponent any
---@return any
function env.__quarrel_pow(base, exponent)
  local x, y = tonumber(base), tonumber(exponent)
  if not (x and y) then
    -- A metamethod, or the usual error.
    return base ^ exponent
  elseif y == 2 then
    return x * x
  elseif y == 0.5 then
    return math.sqrt(x)
  end
  return pow(x, y)
end

---@param dividend any
---@param divisor any
---@return any
function env.__quarrel_mod(dividend, divisor)
  local x, y = tonumber(dividend), tonumber(divisor)
  if not (x and y) then
    return dividend % divisor
  end
  -- Each operation is an instruction of its own here, and so is rounded.
  return x - math.floor(x / y) * y
end
