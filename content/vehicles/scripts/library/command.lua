--- What the libraries share. Programs cannot reach it.
local program = require("std.program")

local command = {}

--- Gives an order to the running program's vehicle.
---@param ability string
---@param args table<string, number>?
function command.give(ability, args)
  local ctx = program.context()
  ctx:order(ctx.unit, ability, args and { args = args })
end

--- An argument of a program's, which must be a number.
---@param name string
---@param value any
---@return number
function command.number(name, value)
  if type(value) ~= "number" or value ~= value or math.abs(value) == math.huge then
    error(name .. " must be a finite number, not " .. tostring(value))
  end
  return value
end

return command
