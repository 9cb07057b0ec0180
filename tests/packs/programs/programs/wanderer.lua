--# selene: allow(undefined_variable)
local legs = require("legs")

return {
  update = function()
    log(math.random(1000000))
    legs.walk(math.random(2) == 1 and "east" or "west")
  end,
}
