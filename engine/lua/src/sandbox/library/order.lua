-- Iteration in sorted order: booleans, numbers, strings, the host's handles, positions, then ranked tables.
--
-- Every scan of a table runs to its end and counts the same for each key, so that neither the
-- steps used nor an error reveals the order in memory.

---@type table, SandboxNative
local env, native = ...

local raw_next, raw_sort, raw_move = next, table.sort, table.move
local is_frozen_table = table.isfrozen
local charge, sort_handles, least_key = native.charge, native.sort_handles, native.least_key
local records, record, rank_of, loaded =
  native.records, native.record, native.rank_of, native.loaded

local STAND_IN = native.stand_in

local NO_ORDER = "cannot iterate over this table in a repeatable order: its keys must be booleans, "
  .. "numbers, strings, units, positions or tables with a metatable, so keep others in a list"

-- Keys that `next` looks at for one step.
local KEYS_A_STEP = 16

---@param value any
---@param name string
local function expect_table(value, name)
  if type(value) ~= "table" then
    error("invalid argument #1 to '" .. name .. "' (table expected, got " .. type(value) .. ")", 0)
  elseif getmetatable(value) == STAND_IN then
    STAND_IN.fill(value)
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

---Sorts tables and functions in place: positions, and then those that have a rank.
---@param keys any[]
---@return boolean
local function sort_objects(keys)
  local all = raw_move(keys, 1, #keys, 1, {})
  if sort_positions(keys) then
    return true
  end
  local positions, ranks, by_rank = {}, {}, {}
  for _, key in ipairs(all) do
    local rank = rank_of(key)
    if rank then
      ranks[#ranks + 1], by_rank[rank] = rank, key
    else
      positions[#positions + 1] = key
    end
  end
  if not sort_positions(positions) then
    return false
  end
  raw_sort(ranks)
  raw_move(positions, 1, #positions, 1, keys)
  for index, rank in ipairs(ranks) do
    keys[#positions + index] = by_rank[rank]
  end
  return true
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
  local has_order = #others == 0 or sort_objects(others)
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
  if loaded.ranks == false then
    -- A class library walks each mixin, and then keeps it as a key.
    native.rank(t)
  end
  t = records.copies and records.copies[t] or t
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

---How far `next` has got in a table. Its keys are sorted once the walk is seen to go on.
---@class Walk
---@field last any
---@field keys? any[]
---@field index integer That of `last` in `keys`.

---@param t table
---@param walk Walk
---@return any key
---@return any value
local function walk_on(t, walk)
  local keys, index, last = walk.keys, walk.index, walk.last
  if not keys then
    if last ~= nil and rawget(t, last) == nil then
      keys = sorted_keys(t, last)
    else
      keys = sorted_keys(t, nil)
    end
    while last ~= nil and index <= #keys and not rawequal(keys[index], last) do
      index = index + 1
    end
  end
  for following = index + 1, #keys do
    local key = keys[following]
    local value = rawget(t, key)
    if value ~= nil then
      walk.keys, walk.index, walk.last = keys, following, key
      return key, value
    end
  end
  record("walks")[t] = nil
  return nil
end

---@param t table
---@param after any
---@return any key
---@return any value
local function next(t, after)
  expect_table(t, "next")
  t = records.copies and records.copies[t] or t
  local walk = records.walks and records.walks[t]
  if walk and after ~= nil and rawequal(walk.last, after) then
    return walk_on(t, walk)
  elseif walk then
    record("walks")[t] = nil
  end
  local key, looked_at = least_key(t, after)
  if not rawequal(after, after) then
    error("invalid key to 'next'", 0)
  elseif not looked_at then
    walk = { last = after, index = 0 }
    record("walks")[t] = walk
    return walk_on(t, walk)
  elseif looked_at >= 4 * KEYS_A_STEP then
    charge(looked_at / KEYS_A_STEP)
    if after ~= nil then
      record("walks")[t] = { last = key, index = 0 }
    end
  end
  if key == nil then
    return nil
  end
  return key, rawget(t, key)
end
env.next = next

---Is nil, false or neither as `next` would be, without a search for the least key.
---@param t table
---@param after any
---@return any
local function has_next(t, after)
  if after ~= nil or type(t) ~= "table" or getmetatable(t) == STAND_IN then
    return (next(t, after))
  end
  t = records.copies and records.copies[t] or t
  if raw_next(t) == nil then
    return nil
  end
  return rawget(t, false) == nil
end

---Takes what a script calls as `next`, where it only tests the result.
---@param callee any
---@return any
function env.__quarrel_for_test(callee)
  return rawequal(callee, next) and has_next or callee
end

---Has a `for` loop call a value, where Luau would walk it or look for its `__iter`.
---@param callable any
---@return function
local function as_function(callable)
  return function(...)
    return callable(...)
  end
end

---Takes what follows `in` in a `for` loop. A bare table is walked as by `pairs`.
---@param subject any
---@param state any
---@param control any
---@return any iterator
---@return any state
---@return any control
function env.__quarrel_iterate(subject, state, control)
  if type(subject) == "table" then
    local has_metatable = getmetatable(subject) ~= nil
    local iterate = has_metatable and native.metafield(subject, "__iter")
    if iterate then
      subject, state, control = iterate(subject)
    elseif not (has_metatable and native.metafield(subject, "__call")) then
      return pairs(subject)
    end
    if type(subject) ~= "function" then
      return as_function(subject), state, control
    end
  end
  if rawequal(subject, next) and control == nil then
    return pairs(state)
  end
  return subject, state, control
end
