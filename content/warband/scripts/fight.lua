-- The order of a fight's strikes. What a strike does is in `weapons.toml`.
local fight = {}

---@class Fighter
---@field unit Unit
---@field weapon string? Nil if it has none of the sort.
---@field strikes number
---@field specials table<string, any>

---A unit with its weapon of the fight's sort.
---@param ctx Context
---@param unit Unit
---@return Fighter
local function arm(ctx, unit)
  local weapon = (ctx:definition("unit", unit.type).data or {})[ctx.data.sort]
  local strikes = weapon and unit.stats[ctx.data.sort .. "_strikes"] or 0
  local specials = weapon and ctx:definition("ability", weapon).data or {}
  return { unit = unit, weapon = weapon, strikes = strikes, specials = specials }
end

---@param ctx Context
---@return Fighter attacker, Fighter defender, boolean defender_first, integer rounds
local function line_up(ctx)
  local attacker, defender = arm(ctx, ctx.source), arm(ctx, ctx.target)
  local ours, theirs = attacker.specials, defender.specials
  local rounds = (ours.berserk or theirs.berserk) and ctx.data.berserk_rounds or 1
  return attacker, defender, theirs.first_strike == true and not ours.first_strike, rounds
end

---Queues every strike. They are checked as they come, so those after a death come to nothing.
---@param ctx Context
function fight.strike(ctx)
  local attacker, defender, defender_first, rounds = line_up(ctx)
  local pair = defender_first and { defender, attacker } or { attacker, defender }
  for _ = 1, rounds do
    for strike = 1, math.max(attacker.strikes, defender.strikes) do
      for place, side in ipairs(pair) do
        if side.weapon and strike <= side.strikes then
          ctx:use(side.unit, side.weapon, pair[3 - place].unit, { checked = true })
        end
      end
    end
  end
end

---The attacker's strikes, with the defender's answer as further keys.
---@param ctx Context
---@return table?
function fight.forecast(ctx)
  local attacker, defender, defender_first, rounds = line_up(ctx)
  local odds = attacker.weapon and ctx:forecast(ctx.source, attacker.weapon, ctx.target)
  local answer = defender.weapon and ctx:forecast(ctx.target, defender.weapon, ctx.source) or {}
  local fields = table.clone(odds or {}) --[[@as table]]
  fields.shots, fields.rounds = attacker.strikes, rounds
  fields.answer_chance, fields.answer_damage = answer.chance or 0, answer.most or 0
  fields.answer_strikes, fields.answers_first = defender.strikes, defender_first
  return odds and fields
end

return fight
