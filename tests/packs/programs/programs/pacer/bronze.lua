--# selene: allow(undefined_variable, unscoped_variables)
local legs = require("legs")
local ways = require("ways")

return {
  update = function()
    vars.way = ways.opposite[vars.way or "west"]
    legs.walk(vars.way)
  end,
}
