-- Does the same to a large `ctx.state` and to an ordinary table, and compares the two.
local large = {}

local SIZE = 300

---@return table
local function fresh()
  local all = { list = {}, names = {}, rows = {}, count = 0 }
  for index = 1, SIZE do
    all.list[index], all.names["n" .. index] = index, { value = index }
  end
  for row = 1, 4 do
    all.rows[row] = table.create(SIZE, row)
  end
  return all
end

---Each changes or reads a table by a number, and returns what it saw.
---@type (fun(all: table, number: integer): any)[]
local STEPS = {
  function(all, number)
    all.list[number % #all.list + 1] = number
  end,
  function(all, number)
    table.insert(all.list, number)
    return #all.list
  end,
  function(all)
    return table.remove(all.list)
  end,
  function(all, number)
    return table.remove(all.list, number % 5 + 1)
  end,
  function(all, number)
    all.names["n" .. number % (2 * SIZE)] = number % 3 > 0 and { value = number } or nil
  end,
  function(all, number)
    local entry = all.names["n" .. number % SIZE]
    if entry then
      entry.value = entry.value + 1
    end
    return entry == rawget(all.names, "n" .. number % SIZE)
  end,
  function(all, number)
    all.rows[number % 4 + 1][number % SIZE + 1] = -number
  end,
  function(all, number)
    all.rows[1], all.rows[number % 4 + 1] = all.rows[number % 4 + 1], all.rows[1]
  end,
  function(all, number)
    local row = all.rows[number % 4 + 1]
    row[#row + 2], row[#row + 1] = 1, 2
    return rawlen(row)
  end,
  function(all)
    local sum = 0
    for index, item in ipairs(all.list) do
      sum = sum + index * item
    end
    return sum
  end,
  function(all)
    return next(all.names)
  end,
  function(all)
    return tostring(getmetatable(all.list)) .. tostring(table.isfrozen(all.rows[2]))
  end,
  function(all, number)
    for index = 1, SIZE do
      all.rows[3][index] = number
    end
  end,
  function(all)
    return table.concat(all.rows[4], "", 1, 9) .. select("#", table.unpack(all.list))
  end,
}

---Takes a tick's few steps.
---@param all table
---@param tick integer
---@return string
local function advance(all, tick)
  local seen = ""
  for turn = 1, tick % 3 + 1 do
    local number = (tick * 7919 + turn * 104729) % 1009
    seen = seen .. " " .. tostring(STEPS[(tick * 5 + turn * 3) % #STEPS + 1](all, number))
    all.count = all.count + 1
  end
  return seen
end

---@param a any
---@param b any
---@return boolean
local function is_within(a, b)
  if type(a) ~= "table" or type(b) ~= "table" then
    return a == b
  end
  for key, value in pairs(a) do
    if not is_within(value, b[key]) then
      return false
    end
  end
  return true
end

---@param ctx Context
function large.compare(ctx)
  local model, state = fresh(), ctx.state
  if ctx.tick == 1 then
    for key, value in pairs(fresh()) do
      state[key] = value
    end
  end
  for tick = 1, ctx.tick - 1 do
    advance(model, tick)
  end
  local agrees = advance(model, ctx.tick) == advance(state, ctx.tick)
  if ctx.tick % 15 == 0 then
    agrees = agrees and is_within(model, state) and is_within(state, model)
  end
  ctx:emit("compared", { agrees = agrees })
end

---Keeps 20,000 numbers, and then reads and writes one on each call. The third call fails afterwards.
---@param ctx Context
function large.touch(ctx)
  local state = ctx.state
  state.numbers = state.numbers or table.create(20000, 0)
  state.numbers[777] = state.numbers[777] + 1
  ctx:emit("touched", { number = state.numbers[777] })
  if ctx.tick > 1 then
    -- With the 20,000 steps of a copy, this would pass the budget of a million.
    for _ = 1, 990000 do
      state = ctx and state
    end
  end
  assert(ctx.tick ~= 3, "the third call fails")
end

return large
