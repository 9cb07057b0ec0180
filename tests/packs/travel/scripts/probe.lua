local probe = {}

--- Reports the length of the user's way to the place aimed at, or -1 if there is none.
---@param ctx Context
function probe.way(ctx)
  local path, from, length = ctx:path_to(ctx.source, ctx.at), ctx.source.at, 0
  for _, to in path or {} do
    length = length + ctx:distance_between(from, to)
    from = to
  end
  ctx:emit("way", { unit = ctx.source, length = path and length or -1 })
end

return probe
