-- Who wins at the time limit, and what the winner achieved.
local result = {}

---What a side has done so far.
---@param ctx Context
---@param team string
---@return { damage: number, feats: table<string, true> }
local function record_of(ctx, team)
  local records = ctx.pack_state.records or {}
  ctx.pack_state.records = records
  records[team] = records[team] or { damage = 0, feats = {} }
  return records[team]
end

---Credits a side with hp that it really took. Each tag of the damage counts as a feat.
---@param ctx Context
function result.tally(ctx)
  if not ctx.team or ctx.team == ctx.target.team then
    return
  end
  local record = record_of(ctx, ctx.team)
  record.damage = record.damage + ctx.amount
  record.feats.ricochet = ctx.ricochet or record.feats.ricochet
  for tag in pairs(ctx.tags or {}) do
    record.feats[tag] = true
  end
end

---At the time limit: more hp, then more damage dealt, then a draw.
---@param ctx Context
---@return table?
function result.break_tie(ctx)
  if ctx.reason ~= "time" or #ctx:teams() < 2 then
    return nil
  end
  local winner, most_hp, most_damage = nil, 0, 0
  for _, team in ipairs(ctx:teams()) do
    local hp, damage = 0, record_of(ctx, team).damage
    for _, fighter in ipairs(ctx:units({ team = team, tag = "fighter" })) do
      hp = hp + fighter.stats.hp
    end
    if hp > most_hp or (hp == most_hp and damage > most_damage) then
      winner, most_hp, most_damage = team, hp, damage
    elseif hp == most_hp and damage == most_damage then
      winner = nil
    end
  end
  return { winner = winner or false }
end

---Notes the sides that the pack's own brains play, while all of them are still alive.
---@param ctx Context
function result.note_opponents(ctx)
  local sides = {}
  for _, unit in ipairs(ctx:units()) do
    for _, brain in ipairs(ctx.data.opponents) do
      -- A name carries its pack once a mod has a brain of the same name.
      if unit.team and (unit.brain == brain or unit.brain == "arena:" .. brain) then
        sides[unit.team] = true
      end
    end
  end
  ctx.state.house_sides = sides
end

---Adds `achievements` to the result: a list of names, left out if there are none.
---@param ctx Context
---@return table?
function result.award(ctx)
  local beat_house = false
  for team in pairs(ctx.state.house_sides or {}) do
    beat_house = beat_house or team ~= ctx.winner
  end
  if not ctx.winner or not beat_house then
    return nil
  end
  local earned = {}
  for _, award in ipairs(ctx.data.awards) do
    if record_of(ctx, ctx.winner).feats[award.feat] then
      table.insert(earned, award.name)
    end
  end
  return #earned > 0 and { achievements = earned } or nil
end

return result
