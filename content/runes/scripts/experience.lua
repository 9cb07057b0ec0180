-- Experience, and the levels that it brings. Only units tagged `player` earn it.
local gear = require("gear")

local experience = {}

local MILLION = 1000000

---What a level adds to the experience that the next one takes, four times over.
---@param level integer
---@return integer
local function step_after(level)
  return math.floor(level + 300 * 2 ^ (level / 7))
end

---Those of the usual levels, worked out once.
---@type integer[]
local STEPS = {}
for level = 1, 99 do
  STEPS[level] = step_after(level)
end

---The highest level that this much experience reaches.
---@param points number
---@param highest integer
---@return integer
local function level_for(points, highest)
  local sum = 0
  for level = 1, highest - 1 do
    sum = sum + (STEPS[level] or step_after(level))
    if points < math.floor(sum / 4) then
      return level
    end
  end
  return highest
end

---Pays the attacker. A level that is already above its experience stays where it is.
---@param ctx Context
---@param skill string
---@param points number
local function earn(ctx, skill, points)
  local unit = ctx.source
  if points <= 0 or not unit.tags.player then
    return
  end
  -- Rounded as the engine stores it, so that 81.67 + 1.33 reaches 83.
  local total = math.floor((unit.base[skill .. "_xp"] + points) * MILLION + 0.5) / MILLION
  ctx:add_stat(unit, skill .. "_xp", points)
  local stat = skill == "hitpoints" and "hp" or skill
  local level = level_for(total, ctx:definition("rules").data.highest_level)
  local gained = level - unit.base[stat]
  if gained > 0 and unit.alive then
    ctx:add_stat(unit, stat, gained)
    if stat == "hp" then
      ctx:add_pool(unit, "hp", gained)
    end
    ctx:emit("levelled", { unit = unit, skill = skill, level = level })
  end
end

---Remembers what the attack trains, because the style may have changed by the time that it lands.
---@param ctx Context
function experience.note_training(ctx)
  ctx.use_state.trains = gear.style(ctx, ctx.source, ctx.data.kind).trains or ctx.data.trains
end

---Pays for the hp that the target really lost.
---@param ctx Context
function experience.for_damage(ctx)
  local rates = { hitpoints = ctx:definition("rules").data.hitpoints_experience }
  for skill, rate in pairs(ctx.use_state.trains or ctx.data.trains) do
    rates[skill] = (rates[skill] or 0) + rate
  end
  for skill, rate in pairs(rates) do
    earn(ctx, skill, rate * ctx.amount)
  end
end

---Pays a spell's own experience, whether or not it will hit.
---@param ctx Context
function experience.for_casting(ctx)
  earn(ctx, "magic", ctx.data.experience)
end

return experience
