-- Lets the usual ways to make classes work, although a module's tables are frozen.
--
-- A table gets a rank with its metatable, by which `pairs` orders it as a key. What a constructor
-- writes to its class, or to a weak table of instances, lasts until the call ends, as the instance does.

---@type table, SandboxNative
local env, native = ...

local raw_setmetatable, raw_next, is_frozen = setmetatable, native.raw_next, table.isfrozen
local records, loaded, metafield = native.records, native.loaded, native.metafield

---@param name string
---@return table
local function record(name)
  local found = records[name]
  if not found then
    native.note_records()
    found = raw_setmetatable({}, native.weak_keys)
    records[name] = found
  end
  return found
end
native.record = record

-- It grows from call to call, but only the order of two ranks is ever used.
local last_rank = 0

---Few objects are ever keys, so a call only lists those that it makes. This ranks them.
---@param made table
local function rank_listed(made)
  local ranks = record("ranks")
  for index = made.ranked + 1, made.count do
    local object = made[index]
    if object and not ranks[object] then
      last_rank = last_rank + 1
      ranks[object] = last_rank
    end
  end
  made.ranked = made.count
end

---@param key any
---@return number?
local function rank_of(key)
  local made = records.made
  if made and made.ranked < made.count then
    rank_listed(made)
  end
  local lasting, fresh = loaded.ranks, records.ranks
  return lasting and lasting[key] or fresh and fresh[key]
end
native.rank_of = rank_of

---@param key table|function
local function rank(key)
  if not rank_of(key) then
    last_rank = last_rank + 1
    record("ranks")[key] = last_rank
  end
end
native.rank = rank

---@return table
local function start_list()
  native.note_records()
  records.made = raw_setmetatable({ count = 0, ranked = 0 }, native.weak_values)
  return records.made
end

---The `__newindex` of a table with weak keys. Once that is frozen, it takes only keys that cannot
---outlive the call, into a copy that stands in for it.
---@param t table
---@param key any
---@param value any
function env.__quarrel_store_weakly(t, key, value)
  local kind = type(key)
  if kind == "table" or kind == "function" then
    rank(key)
  end
  if kind == "table" and is_frozen(t) and not is_frozen(key) then
    local copies = record("copies")
    copies[t] = copies[t] or env.table.clone(t)
    t = copies[t]
  end
  rawset(t, key, value)
end

---The `__index` of such a table.
---@param t table
---@param key any
---@return any
function env.__quarrel_read_weakly(t, key)
  local copy = records.copies and records.copies[t]
  return copy and rawget(copy, key)
end

---@param metatable table
local function watch_weak_keys(metatable)
  local mode = rawget(metatable, "__mode")
  local has_handler = rawget(metatable, "__index") or rawget(metatable, "__newindex")
  if (mode == "k" or mode == "kv") and not has_handler and not is_frozen(metatable) then
    rawset(metatable, "__index", env.__quarrel_read_weakly)
    rawset(metatable, "__newindex", env.__quarrel_store_weakly)
  end
end

---@param t table
---@param metatable? table
---@return table
function env.setmetatable(t, metatable)
  raw_setmetatable(t, metatable)
  if not metatable then
    return t
  elseif loaded.ranks == false then
    rank(t)
  else
    local made = records.made or start_list()
    local count = made.count + 1
    made.count, made[count] = count, t
  end
  if rawget(metatable, "__mode") then
    watch_weak_keys(metatable)
  end
  return t
end

---Whether one more field could change what `#` gives.
---@param t table
---@return boolean
local function has_items(t)
  local found = false
  for key in raw_next, t do
    found = found or type(key) == "number"
  end
  return found
end

---Runs in place of `class.__index = index`.
---@param class any
---@param index any
function env.__quarrel_set_index(class, index)
  if type(class) == "table" and is_frozen(class) then
    local present = rawget(class, "__index")
    if present ~= nil and rawequal(present, index) then
      return
    end
    local is_new = present == nil and not metafield(class, "__newindex")
    if is_new and rawequal(class, index) and not has_items(class) then
      record("indexed")[class] = true
      return native.index_itself(class)
    end
  end
  class.__index = index
end
