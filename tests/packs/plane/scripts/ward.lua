local ward = {}

---@param ctx Context
---@return any
function ward.answer(ctx)
  ctx:emit("met", { shooter = ctx.other, at = ctx.from, amount = ctx.amount, hot = ctx.tags.hot })
  return ctx.data.answer == "shooter" and ctx.other or ctx.data.answer
end

return ward
