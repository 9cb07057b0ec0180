-- A playable game. Save any file of the pack while it runs, and the match carries on under the change.
--
--   LD_LIBRARY_PATH=target/release love examples/love [PACK [REPLAY]]

local draw = require("draw")
local ffi = require("ffi")
local quarrel = require("quarrel")

local SCENARIO, TEAM = "siege/cellar", "blue"
local KEYS =
  "WASD or arrows: walk     Click or space: bolt     Right click or B: bomb     R: start again"
-- The most lost time that is made up after a stall, in seconds.
local CATCH_UP = 0.25

local content, watcher, match, hero, frame
local news, unplayed = "", 0
-- What is wrong with the pack. It stays in view until the next good save.
---@type string?
local problem
-- What has been pressed since the last tick, so that no tap is too short to count.
---@type table<string|integer, boolean>
local tapped = {}

---@param text string
local function tell(text)
  news = text
  print(text)
  io.flush()
end

---@param text string
local function complain(text)
  if text ~= problem then
    problem = text
    tell(text)
  end
end

---A frame can be large, and the collector does not know that, so the old one is freed at once.
local function take_frame()
  local old = frame
  local is_over = quarrel.get("QuarrelState", "match_state", match).is_over
  frame = quarrel.new("Frame", "match_frame", match, not is_over and TEAM or nil)
  if old then
    quarrel.call("frame_free", ffi.gc(old, nil))
  end
end

local function start()
  match = quarrel.new("Match", "match_new", content, nil, 0)
  hero = quarrel.get("uint32_t", "match_unit_index", match, "hero")
  quarrel.call("match_subscribe", match, ffi.new("const char*[3]", { "died", "fault", "ended" }), 3)
  take_frame()
  tell("Burn both nests before the rats get you.")
end

---@param arguments string[]
function love.load(arguments)
  local here = love.filesystem.getSource()
  local header = assert(io.open(here .. "/../../include/quarrel.h"))
  quarrel.open(header:read("*a"))
  header:close()

  local loader = quarrel.new("Loader", "loader_new")
  quarrel.call("loader_add_pack", loader, arguments[1] or here .. "/../siege")
  content = quarrel.new("Content", "loader_load", loader, SCENARIO)
  watcher = quarrel.new("Watcher", "watcher_new", loader, SCENARIO, content)
  draw.use(content)
  love.graphics.setNewFont(16)
  start()
  if arguments[2] then
    quarrel.call("match_record", match, arguments[2])
  end
end

local function reload_if_saved()
  local saved = quarrel.new("Content", "watcher_poll", watcher)
  if saved then
    -- Even if this match cannot take it, the next one will.
    content = saved
    draw.use(content)
    quarrel.call("match_reload", match, content)
    take_frame()
    problem = nil
    tell("Reloaded.")
  end
end

---@param ... string
---@return 0|1
local function pressed(...)
  for _, key in ipairs({ ... }) do
    if tapped[key] or love.keyboard.isScancodeDown(key) then
      return 1
    end
  end
  return 0
end

---@return any? unit
local function nearest_enemy()
  ---@type any, any[]
  local own, enemies = nil, {}
  for i = 0, tonumber(frame.unit_count) - 1 do
    local unit = frame.units[i]
    if unit.index == hero then
      own = unit.at
    elseif unit.team ~= nil and ffi.string(unit.team) ~= TEAM then
      table.insert(enemies, unit)
    end
  end
  if not own then
    return nil
  end
  local nearest, least = nil, math.huge
  for _, enemy in ipairs(enemies) do
    local distance = (enemy.at.x - own.x) ^ 2 + (enemy.at.y - own.y) ^ 2
    if distance < least then
      nearest, least = enemy, distance
    end
  end
  return nearest
end

---A button aims at the cell under the pointer, and a key at the nearest enemy.
---@param ability string
---@param button integer
---@param key string
local function attack(ability, button, key)
  local C = quarrel.C
  if tapped[button] or love.mouse.isDown(button) then
    local size, x, y = draw.cell_size(frame), love.mouse.getPosition()
    x, y = math.floor(x / size), math.floor(y / size)
    quarrel.order(match, { unit = hero, ability = ability, aim = C.QUARREL_AIM_AT, x = x, y = y })
  elseif pressed(key) == 1 then
    local enemy = nearest_enemy()
    if enemy then
      quarrel.order(
        match,
        { unit = hero, ability = ability, aim = C.QUARREL_AIM_UNIT, target = enemy.index }
      )
    end
  end
end

local function give_orders()
  local x = pressed("d", "right") - pressed("a", "left")
  local y = pressed("s", "down") - pressed("w", "up")
  if x ~= 0 or y ~= 0 then
    quarrel.order(
      match,
      { unit = hero, ability = "walk", aim = quarrel.C.QUARREL_AIM_OFFSET, x = x, y = y }
    )
  end
  attack("bolt", 1, "space")
  attack("bomb", 2, "b")
end

---Calls `hear` for each event of the last tick that a team knows of, with a reader of its fields.
---@param team string?
---@param hear fun(field: fun(name: string): string?)
local function each_event(team, hear)
  local events = quarrel.new("Data", "match_events", match, team)
  for i = 0, tonumber(quarrel.get("size_t", "data_count", events, "")) - 1 do
    hear(function(name)
      return quarrel.text(events, ("/%d/%s"):format(i, name))
    end)
  end
end

local function report_events()
  each_event(TEAM, function(field)
    if field("event") == "died" then
      tell((field("unit") or "Something") .. " dies.")
    elseif field("event") == "ended" then
      tell((field("winner") == TEAM and "You win." or "You lose.") .. " Press R to play again.")
    end
  end)
  -- Whoever edits the pack hears of the enemy's faults too.
  each_event(nil, function(field)
    if field("event") == "fault" then
      complain(("%s:%s: %s"):format(field("file"), field("line"), field("message")))
    end
  end)
end

---An edit may be broken, or take away an ability that a key orders. Neither ends the game.
---@param work function
local function telling_errors(work)
  local succeeded, message = pcall(work)
  if not succeeded then
    complain(message)
  end
end

---@param elapsed number
function love.update(elapsed)
  telling_errors(reload_if_saved)
  local period = 1 / quarrel.get("QuarrelState", "match_state", match).ticks_per_second
  unplayed = math.min(unplayed + elapsed, period + CATCH_UP)
  while unplayed >= period do
    unplayed = unplayed - period
    telling_errors(give_orders)
    tapped = {}
    quarrel.call("match_step", match)
    report_events()
    take_frame()
  end
end

function love.draw()
  draw.frame(frame)
  draw.panel(KEYS, problem or news)
end

---@param scancode string
function love.keypressed(_, scancode)
  tapped[scancode] = true
  if scancode == "r" then
    telling_errors(start)
  elseif scancode == "escape" then
    love.event.quit()
  end
end

---@param button integer
function love.mousepressed(_, _, button)
  tapped[button] = true
end

function love.quit()
  quarrel.call("match_stop_recording", match)
end
