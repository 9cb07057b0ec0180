-- Charges by size for the library functions whose work the VM counts as one step.
--
-- Arguments of the wrong type cost nothing here: the real function goes on to refuse them.

---@type table, SandboxNative
local env, native = ...

local raw_string, raw_table = table.clone(string), table.clone(table)
local raw_utf8, raw_next, charge = table.clone(utf8), native.raw_next, native.charge

-- Bytes or slots that are copied or read for one step.
local COPIES = 16
-- Comparisons that a search may make, at worst, for one step. Most make far fewer.
local COMPARISONS = 256
-- Less than this is not worth a call into Rust.
local FREE = 64

---@param value any
---@return integer
local function size(value)
  local kind = type(value)
  return kind == "string" and #value or kind == "table" and rawlen(value) or 0
end

---Refuses what does not fit a C `int`, whose conversion depends on the processor.
---@param value any
---@param default integer
---@return number
local function whole(value, default)
  local number = tonumber(value) or default
  if number ~= number or math.abs(number) >= 2147483648 then
    error("a position or count is out of range", 0)
  end
  return number
end

---@param amount number
local function charge_copies(amount)
  if amount >= FREE then
    charge(amount / COPIES)
  end
end

---@param library table
---@param names string[]
local function charge_for_first_argument(library, names)
  for _, name in ipairs(names) do
    local raw = library[name]
    library[name] = function(subject, ...)
      charge_copies(size(subject))
      return raw(subject, ...)
    end
  end
end

charge_for_first_argument(env.string, { "lower", "reverse", "upper" })
charge_for_first_argument(env.table, { "find" })
charge_for_first_argument(env.utf8, { "len", "offset" })

-- Each of any number of arguments may be a long string, which is read as a number.
for _, name in ipairs({ "max", "min" }) do
  local raw = env.math[name]
  env.math[name] = function(...)
    for _, value in ipairs({ ... }) do
      if type(value) == "string" then
        charge_copies(#value)
      end
    end
    return raw(...)
  end
end

-- Counting the entries is the charge: each is a turn of the loop.
for _, name in ipairs({ "clear", "clone", "maxn" }) do
  local raw = raw_table[name]
  env.table[name] = function(t)
    local entries = 0
    for _ in raw_next, type(t) == "table" and t or {} do
      entries = entries + 1
    end
    return raw(t)
  end
end

---@param text any
---@param pattern any
---@param start any
---@param is_plain any
local function charge_search(text, pattern, start, is_plain)
  local length = size(text) - math.max(1, tonumber(start) or 1) + 1
  if length <= 0 then
    charge_copies(size(pattern))
    return
  end
  local width = size(pattern) + COMPARISONS / COPIES
  -- `%b` may run to the end of the text from every position.
  if length >= FREE and not is_plain and type(pattern) == "string" then
    width = width + (raw_string.find(pattern, "%b", 1, true) and length or 0)
  end
  if length * width >= FREE * COPIES then
    charge(length * width / COMPARISONS)
  end
end

---@param text string
---@param pattern string
---@param start integer?
---@param is_plain boolean?
function env.string.find(text, pattern, start, is_plain)
  charge_search(text, pattern, start, is_plain)
  return raw_string.find(text, pattern, start, is_plain)
end

---@param text string
---@param pattern string
---@param start integer?
function env.string.match(text, pattern, start)
  charge_search(text, pattern, start, false)
  return raw_string.match(text, pattern, start)
end

---@param text string
---@param pattern string
function env.string.gmatch(text, pattern)
  charge_search(text, pattern, 1, false)
  return raw_string.gmatch(text, pattern)
end

---@param text string
---@param pattern string
---@param replacement string|table|function
---@param most integer?
function env.string.gsub(text, pattern, replacement, most)
  charge_search(text, pattern, 1, false)
  charge_search(text, replacement, 1, true)
  local result, count = raw_string.gsub(text, pattern, replacement, most)
  charge_copies(#result)
  return result, count
end

---@param text string
---@param separator string?
function env.string.split(text, separator)
  charge_search(text, separator, 1, true)
  charge(size(text))
  return raw_string.split(text, separator)
end

---@param text string
---@param count integer
function env.string.rep(text, count)
  charge_copies(math.max(size(text), 1) * whole(count, 0))
  return raw_string.rep(text, count)
end

---@param text string
---@param first integer
---@param last integer
function env.string.sub(text, first, last)
  local result = raw_string.sub(text, first, last)
  if #result >= FREE then
    charge(#result / COPIES)
  end
  return result
end

---@param ... any
---@return any ...
local function charge_results(...)
  charge_copies(select("#", ...))
  return ...
end

---@param ... any
function env.string.byte(...)
  return charge_results(raw_string.byte(...))
end

---@param ... any
function env.utf8.codepoint(...)
  return charge_results(raw_utf8.codepoint(...))
end

---@param text string
function env.utf8.codes(text)
  return native.next_code, select(2, raw_utf8.codes(text))
end

---@param ... any
function env.table.unpack(...)
  return charge_results(raw_table.unpack(...))
end
env.unpack = env.table.unpack

---@param list table
---@param separator string?
---@param first integer
---@param last integer
function env.table.concat(list, separator, first, last)
  local items = math.max(whole(last, size(list)) - whole(first, 1), 0)
  local result = raw_table.concat(list, separator, first, last)
  charge(items + #result / COPIES)
  return result
end

---@param count integer
---@param value any
function env.table.create(count, value)
  charge_copies(whole(count, 0))
  return raw_table.create(count, value)
end

---@param list table
---@param ... any
function env.table.insert(list, ...)
  if select("#", ...) > 1 then
    charge_copies(size(list) - whole((...), 0))
  end
  return raw_table.insert(list, ...)
end

---@param list table
---@param position integer
function env.table.remove(list, position)
  if position ~= nil then
    charge_copies(size(list) - whole(position, 0))
  end
  return raw_table.remove(list, position)
end

---@param from table
---@param first integer
---@param last integer
---@param position integer
---@param to table?
function env.table.move(from, first, last, position, to)
  charge(math.max(whole(last, 0) - whole(first, 0), 0) / 4)
  whole(position, 0)
  return raw_table.move(from, first, last, position, to)
end

---@param list table
---@param is_before function?
function env.table.sort(list, is_before)
  local count, bytes = size(list), 0
  -- Comparing two strings may read both to their ends.
  if type(list) == "table" and (is_before or type(rawget(list, 1)) == "string") then
    for index = 1, count do
      local item = rawget(list, index)
      bytes = bytes + (type(item) == "string" and #item or 0)
    end
  end
  charge((count / 4 + bytes / COMPARISONS) * (32 - bit32.countlz(count)))
  if bytes >= FREE and type(is_before) == "function" then
    -- The library's own functions take no step when `sort` calls them.
    return raw_table.sort(list, function(a, b)
      return is_before(a, b)
    end)
  end
  return raw_table.sort(list, is_before)
end
