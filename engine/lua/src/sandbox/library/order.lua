-- Iteration in sorted order: booleans, numbers, strings, the host's handles, then positions.
--
-- Every scan of a table runs to its end and counts the same for each key, so that neither the
-- steps used nor an error reveals the order in memory.

---@type table, SandboxNative
local env, native = ...

local raw_next, raw_sort, raw_move = next, table.sort, table.move
local is_frozen_table = table.isfrozen
local charge, sort_handles = native.charge, native.sort_handles

local NO_ORDER = "cannot iterate over this table in a repeatable order: "
  .. "its keys must be booleans, numbers, strings, units or positions"

---@param value any
---@param name string
local function expect_table(value, name)
  if type(value) ~= "table" then
    error("invalid argument #1 to '" .. name .. "' (table expected, got " .. type(value) .. ")", 0)
  end
end

---Sorts frozen tables by their `y` and then their `x`, in place. False unless each has a pair of its own.
---@param keys any[]
---@return boolean
local function sort_positions(keys)
  local rows, ys, placed = {}, {}, 0
  for _, key in ipairs(keys) do
    local is_frozen = type(key) == "table" and is_frozen_table(key)
    local x, y = is_frozen and rawget(key, "x"), is_frozen and rawget(key, "y")
    if type(x) == "number" and type(y) == "number" and x == x and y == y then
      if not rows[y] then
        rows[y], ys[#ys + 1] = {}, y
      end
      rows[y][x] = key
    end
  end
  charge(#keys * (32 - bit32.countlz(#keys)) / 4)
  raw_sort(ys)
  for _, y in ipairs(ys) do
    local xs = {}
    for x in raw_next, rows[y] do
      xs[#xs + 1] = x
    end
    raw_sort(xs)
    for _, x in ipairs(xs) do
      placed = placed + 1
      keys[placed] = rows[y][x]
    end
  end
  return placed == #keys
end

---Sorts keys of several kinds, or of a kind that `<` cannot compare.
---@param keys any[]
---@return any[]
local function sort_mixed(keys)
  local groups = { boolean = {}, number = {}, string = {}, userdata = {} }
  local others = {}
  for _, key in ipairs(keys) do
    local group = groups[type(key)] or others
    group[#group + 1] = key
  end
  local has_order = #others == 0 or sort_positions(others)
  if not has_order or (#groups.userdata > 0 and not sort_handles(groups.userdata)) then
    error(NO_ORDER, 0)
  end
  raw_sort(groups.number)
  raw_sort(groups.string)
  local sorted = #groups.boolean == 2 and { false, true } or groups.boolean
  for _, group in ipairs({ groups.number, groups.string, groups.userdata, others }) do
    raw_move(group, 1, #group, #sorted + 1, sorted)
  end
  return sorted
end

---@param t table
---@param extra any A key to include, which the table does not hold.
---@return any[]
local function sorted_keys(t, extra)
  local keys, count, numbers, strings = {}, 0, 0, 0
  for key in raw_next, t do
    count = count + 1
    keys[count] = key
    local kind = type(key)
    if kind == "number" then
      numbers = numbers + 1
    elseif kind == "string" then
      strings = strings + 1
    end
  end
  if extra ~= nil then
    count = count + 1
    keys[count] = extra
  end
  if count > 16 then
    charge(count * (32 - bit32.countlz(count)) / 4)
  end
  if numbers ~= count and strings ~= count then
    return sort_mixed(keys)
  end
  raw_sort(keys)
  return keys
end

---The length of a table whose keys are exactly 1 to n, which needs no sorting.
---@param t table
---@return integer?
local function array_length(t)
  if rawget(t, 1) == nil then
    return raw_next(t) == nil and 0 or nil
  end
  local count, highest, is_array = 0, 0, true
  for key in raw_next, t do
    count = count + 1
    if type(key) ~= "number" or key < 1 or key % 1 ~= 0 then
      is_array = false
    elseif key > highest then
      highest = key
    end
  end
  return is_array and highest == count and count or nil
end

---Returns a lone function: given a table as well, Luau's `for` would walk that in its own order.
---Entries that are cleared during the loop are skipped, and new ones are not visited.
---@param t table
---@return fun(): any, any
local function pairs(t)
  expect_table(t, "pairs")
  local count, keys = array_length(t), nil
  if not count then
    keys = sorted_keys(t, nil)
    count = #keys
  end
  local index = 0
  return function()
    while index < count do
      index = index + 1
      local key = index
      if keys then
        key = keys[index]
      end
      local value = rawget(t, key)
      if value ~= nil then
        return key, value
      end
    end
    return nil
  end
end
env.pairs = pairs

---@param t table
---@param after any
---@return any key
---@return any value
local function next_of_mixed(t, after)
  local was_cleared = after ~= nil and rawget(t, after) == nil
  local keys
  if was_cleared then
    keys = sorted_keys(t, after)
  else
    keys = sorted_keys(t, nil)
  end
  local is_next = after == nil
  for _, key in ipairs(keys) do
    if is_next then
      return key, rawget(t, key)
    end
    is_next = rawequal(key, after)
  end
  return nil
end

---@param t table
---@param after any
---@return any key
---@return any value
local function next(t, after)
  expect_table(t, "next")
  local kind, least, is_mixed = after ~= nil and type(after), nil, false
  for key in raw_next, t do
    kind = kind or type(key)
    if type(key) ~= kind or (kind ~= "number" and kind ~= "string") then
      is_mixed = true
    elseif (after == nil or key > after) and (least == nil or key < least) then
      least = key
    end
  end
  if is_mixed then
    return next_of_mixed(t, after)
  elseif least == nil then
    return nil
  end
  return least, rawget(t, least)
end
env.next = next

---Takes what follows `in` in a `for` loop. A bare table is walked as by `pairs`.
---@param subject any
---@param state any
---@param control any
---@return any iterator
---@return any state
---@return any control
function env.__quarrel_iterate(subject, state, control)
  if rawequal(subject, next) and control == nil then
    return pairs(state)
  elseif type(subject) ~= "table" then
    return subject, state, control
  end
  local metatable = getmetatable(subject)
  if type(metatable) == "table" and rawget(metatable, "__iter") then
    return env.__quarrel_iterate(metatable.__iter(subject))
  elseif type(metatable) == "table" and rawget(metatable, "__call") then
    return function(...)
      return subject(...)
    end, state, control
  end
  return pairs(subject)
end
