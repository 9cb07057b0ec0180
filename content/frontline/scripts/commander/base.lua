-- Deploying, placing buildings and keeping the factories busy.
local base = {}

-- It places the first of these that it lacks. A type that is listed twice is wanted twice.
local BUILDINGS = { "refinery", "factory", "refinery", "refinery", "tower", "factory" }
-- It picks among these by chance.
local UNITS = {
  "tank",
  "rifleman",
  "rifleman",
  "rocketeer",
  "tank",
  "artillery",
  "rifleman",
  "gunship",
  "stealth_tank",
}
local TRIES = 8

---@param ctx Context
---@param kind string
---@return Unit[]
local function own(ctx, kind)
  return ctx:units({ team = ctx.team, type = kind })
end

---A place so many metres from another, at an angle to the way to the middle of the map.
---@param ctx Context
---@param from Position
---@param metres number
---@param degrees number
---@return { x: number, y: number }
local function ahead(ctx, from, metres, degrees)
  local bearing = math.rad(ctx:bearing(from, { ctx.map.width / 2, ctx.map.height / 2 }) + degrees)
  return { x = from.x + metres * math.sin(bearing), y = from.y - metres * math.cos(bearing) }
end

---@param ctx Context
---@return string?
local function next_building(ctx)
  local wanted = {}
  for _, kind in ipairs(BUILDINGS) do
    wanted[kind] = (wanted[kind] or 0) + 1
    if #own(ctx, kind) < wanted[kind] then
      return kind
    end
  end
  return nil
end

---Towers go toward the enemy, and the rest to the sides and behind.
---@param ctx Context
---@param headquarters Unit
---@param kind string
local function place(ctx, headquarters, kind)
  for _ = 1, TRIES do
    local degrees = kind == "tower" and ctx:random(-30, 30) or ctx:random(60, 300)
    local at = ahead(ctx, headquarters.at, ctx:random(12, 22), degrees)
    if ctx:can_use(headquarters, "build_" .. kind, at) then
      ctx:order(headquarters, "build_" .. kind, { target = at })
      return
    end
  end
end

---@param ctx Context
---@param factory Unit
local function produce(ctx, factory)
  local state = ctx.state
  if not factory.rally then
    ctx:order(factory, "rally", { target = ahead(ctx, state.home, 16, 0) })
  end
  if #factory.orders > 0 then
    return
  end
  state.made = (state.made or 0) + 1
  local needs_scout = state.made % 8 == 1 and #own(ctx, "scout") == 0
  ctx:order(
    factory,
    "train_" .. (needs_scout and "scout" or UNITS[ctx:random(1, #UNITS)]),
    { queue = true }
  )
end

---@param ctx Context
function base.think(ctx)
  local headquarters, vehicle = own(ctx, "headquarters")[1], own(ctx, "command_vehicle")[1]
  local wanted = next_building(ctx)
  if headquarters and wanted then
    place(ctx, headquarters, wanted)
  elseif vehicle and not headquarters then
    ctx:order(vehicle, "deploy")
  end
  -- Until it has two refineries, it saves for buildings.
  if not headquarters or #own(ctx, "refinery") >= 2 then
    for _, factory in ipairs(own(ctx, "factory")) do
      produce(ctx, factory)
    end
  end
end

return base
