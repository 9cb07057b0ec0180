-- `ctx:log`. It is written in Lua so that it can pass any number of values on to `print`.

---@param ctx any
---@param ... any
return function(ctx, ...)
  if type(ctx) ~= "table" then
    error("call `ctx:log(...)` with a colon", 0)
  end
  print(...)
end
