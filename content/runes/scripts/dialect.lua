-- The messages of players on a server. The server checks the age and the order of timestamps.
local dialect = {}

local ARROW_DELAY_MS = 400
-- A spell is drawn flying at this many tiles a second.
local SPELL_SPEED = 10
local LONGEST_SPELL_ID = 50

---A definition that a client or an event names, or nil if there is none.
---@param ctx Context
---@param kind string
---@param name string
---@return table?
local function find(ctx, kind, name)
  local found, definition = pcall(ctx.definition, ctx, kind, name)
  return found and definition or nil
end

---@param ctx Context
---@param name string?
---@return boolean
local function is_spell(ctx, name)
  local ability = name and find(ctx, "ability", name)
  return ability ~= nil and table.find(ability.tags or {}, "spell") ~= nil
end

---@param ctx Context
---@param message table
---@param on_players boolean
---@return string? refusal
local function attack(ctx, message, on_players)
  local target = type(message.targetId) == "string" and ctx:unit_named(message.targetId) or nil
  if not target or not target.visible or not target.alive or target == ctx.unit then
    return "`targetId` names nobody that can be attacked"
  elseif (target.tags.player == true) ~= on_players then
    return on_players and "`targetId` is not a player" or "`targetId` is a player"
  end
  ctx:order(ctx.unit, "attack", { target = target, standing = true })
  return nil
end

---@param ctx Context
---@param spell any
---@return string? refusal
local function set_autocast(ctx, spell)
  if spell == nil then
    ctx:order(ctx.unit, "autocast")
  elseif type(spell) ~= "string" or #spell > LONGEST_SPELL_ID or not spell:match("^[a-z_]+$") then
    return "`spellId` must be at most 50 lower-case letters and underscores"
  elseif not is_spell(ctx, spell) then
    return "there is no such spell"
  else
    ctx:order(ctx.unit, "autocast", { args = { spell = spell } })
  end
  return nil
end

---@param ctx Context
---@return string? refusal
function dialect.read(ctx)
  local message = ctx.message
  if type(message.timestamp) ~= "number" then
    return "it has no `timestamp`"
  elseif message.type == "onAttackMob" or message.type == "onAttackPlayer" then
    return attack(ctx, message, message.type == "onAttackPlayer")
  elseif message.type == "onSetAutocast" then
    return set_autocast(ctx, message.spellId)
  end
  return "its `type` is unknown"
end

---The ground is the x-z plane, and y is up.
---@param at Position
---@return { x: number, y: number, z: number }
local function in_space(at)
  return { x = at.x, y = 0, z = at.y }
end

---@param ctx Context
---@param event table
---@return table
local function launched(ctx, event)
  local spell = is_spell(ctx, event.ability) and event.ability or nil
  local weapon = event.source.visible and event.source.tags or {}
  local is_magic, delay = spell ~= nil or weapon.magic, ARROW_DELAY_MS
  if is_magic then
    local tiles = ctx:distance_between(event.from, event.to, "euclidean")
    local until_hit = (event.lands - event.tick) / ctx.ticks_per_second
    delay = math.max(0, math.round(1000 * (until_hit - tiles / SPELL_SPEED)))
  end
  return {
    type = "projectileLaunched",
    attackerId = event.source,
    targetId = event.target,
    projectileType = is_magic and "spell" or "arrow",
    sourcePosition = in_space(event.from),
    targetPosition = in_space(event.to),
    spellId = spell or ctx.null,
    delayMs = delay,
  }
end

---@param ctx Context
---@return table[]
function dialect.observe(ctx)
  local messages, casts = {}, {}
  for _, event in ipairs(ctx.events) do
    local unit = event.unit
    local spent = event.event == "items_changed" and event.change < 0 and event.ability
    if event.event == "launched" and event.lands then
      table.insert(messages, launched(ctx, event))
    elseif event.event == "selected" and (event.ability or not (event.style or unit.selected)) then
      local spell = event.ability or ctx.null
      table.insert(messages, { type = "autocastSet", playerId = unit, spellId = spell })
    elseif spent and is_spell(ctx, event.ability) then
      if not casts[unit] then
        casts[unit] = { type = "runesConsumed", playerId = unit, consumed = {} }
        table.insert(messages, casts[unit])
      end
      table.insert(casts[unit].consumed, { runeId = event.item, quantity = -event.change })
    elseif spent then
      table.insert(messages, {
        type = "arrowConsumed",
        playerId = unit,
        arrowId = event.item,
        remainingQuantity = event.count,
      })
    end
  end
  return messages
end

return dialect
