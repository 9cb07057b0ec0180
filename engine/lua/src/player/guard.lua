-- Copies a library, so that a program which keeps it cannot use it while the unit lacks its tag.

---@type table, string, table, string
local globals, name, library, refusal = ...

local guarded = {}
for key, member in pairs(library) do
  if type(member) == "function" then
    guarded[key] = function(...)
      if not rawget(globals, name) then
        error(refusal, 0)
      end
      return member(...)
    end
  else
    guarded[key] = member
  end
end
return guarded
