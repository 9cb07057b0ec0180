-- What players on a server are told, besides the server's own frames.
local dialect = {}

---One message for each swing that came to a roll within the player's area of interest.
---@param ctx Context
---@return table[]
function dialect.observe(ctx)
  local messages = {}
  for _, event in ipairs(ctx.events) do
    if event.event == "projectile" or event.event == "attacked" then
      event.type = event.event
      table.insert(messages, event)
    end
  end
  return messages
end

return dialect
