-- The C library through LuaJIT's FFI. A failed call raises its message.

local ffi = require("ffi")

local quarrel = {}

---@type table<string, any>
local C

---Loads the library, and declares what its header does.
---@param header string The text of quarrel.h.
function quarrel.open(header)
  ffi.cdef((header:gsub("#ifdef __cplusplus.-#endif", ""):gsub("\n#[^\n]*", "")))
  C = ffi.load("quarrel")
  quarrel.C = C
end

---@param status any
local function check(status)
  if status ~= C.QUARREL_OK then
    error(ffi.string(C.quarrel_last_error()), 0)
  end
end

---Calls a function, named without `quarrel_`.
---@param name string
function quarrel.call(name, ...)
  check(C["quarrel_" .. name](...))
end

---Calls a function whose last argument is its result, of the C type `kind`.
---@param kind string
---@param name string
---@return any
function quarrel.get(kind, name, ...)
  local arguments, count = { ... }, select("#", ...) + 1
  local out = ffi.new(kind .. "[1]")
  arguments[count] = out
  quarrel.call(name, unpack(arguments, 1, count))
  -- A struct would otherwise refer into `out`, which the collector is free to take.
  return kind == "QuarrelState" and ffi.new(kind, out[0]) or out[0]
end

---Calls a function that gives a handle or a frame, which the collector will free. NULL is nil.
---@param kind "Loader"|"Content"|"Watcher"|"Match"|"Frame"|"Data"|"Replay"
---@param name string
---@return any
function quarrel.new(kind, name, ...)
  local made =
    quarrel.get((kind == "Frame" and "const Quarrel" or "Quarrel") .. kind .. "*", name, ...)
  return made ~= nil and ffi.gc(made, C["quarrel_" .. kind:lower() .. "_free"]) or nil
end

---The text at a path of some data, or nil if nothing is there.
---@param data any
---@param path string
---@return string?
function quarrel.text(data, path)
  local count = ffi.new("size_t[1]")
  if C.quarrel_data_text(data, path, nil, 0, count) == C.QUARREL_NOT_FOUND then
    return nil
  end
  local buffer = ffi.new("char[?]", count[0] + 1)
  quarrel.call("data_text", data, path, buffer, count[0] + 1, nil)
  return ffi.string(buffer, count[0])
end

---Gives one order by index.
---@param match any
---@param order { unit: integer, ability: string, aim: any, target: integer?, x: number?, y: number? }
function quarrel.order(match, order)
  quarrel.call("match_order_batch", match, ffi.new("QuarrelOrder", order), 1)
end

return quarrel
