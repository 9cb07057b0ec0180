-- Draws a frame of a square grid, in the colours of the content's looks.

local ffi = require("ffi")
local quarrel = require("quarrel")

local graphics = love.graphics
local PANEL_HEIGHT = 100

local draw = {}

local content
---@type table<string, number[]>
local colours = {}

---Takes the looks from this content from now on.
---@param new any
function draw.use(new)
  content, colours = new, {}
end

---@param kind string
---@param name any A C string.
---@param opacity number?
local function set_colour(kind, name, opacity)
  name = name ~= nil and ffi.string(name) or ""
  local key = kind .. "." .. name
  if not colours[key] then
    local found, definition = pcall(quarrel.new, "Data", "content_definition", content, kind, name)
    local written = found and quarrel.text(definition, "/look/colour") or ""
    colours[key] = {}
    for pair in (written:match("^#(%x%x%x%x%x%x)$") or "cccccc"):gmatch("..") do
      table.insert(colours[key], tonumber(pair, 16) / 255)
    end
  end
  local red, green, blue = unpack(colours[key])
  graphics.setColor(red, green, blue, opacity or 1)
end

---@param frame any
---@return number pixels
function draw.cell_size(frame)
  local width, height = graphics.getDimensions()
  return math.min(width / frame.width, (height - PANEL_HEIGHT) / frame.height)
end

---@param unit any
local function draw_unit(unit)
  local x, y = unit.at.x, unit.at.y
  set_colour("unit", unit.kind)
  graphics.ellipse(
    "fill",
    x + unit.size.x / 2,
    y + unit.size.y / 2,
    unit.size.x * 0.38,
    unit.size.y * 0.38,
    24
  )
  if unit.hp < unit.max_hp then
    graphics.setColor(0, 0, 0)
    graphics.rectangle("fill", x, y - 0.05, 1, 0.12)
    graphics.setColor(0.5, 0.9, 0.45)
    graphics.rectangle("fill", x, y - 0.05, unit.hp / unit.max_hp, 0.12)
  end
end

---@param frame any
function draw.frame(frame)
  graphics.push()
  graphics.scale(draw.cell_size(frame))
  for y = 0, frame.height - 1 do
    for x = 0, frame.width - 1 do
      set_colour("terrain", frame.terrains[frame.cells[y * frame.width + x]])
      graphics.rectangle("fill", x, y, 0.97, 0.97)
    end
  end
  for i = 0, tonumber(frame.area_count) - 1 do
    local area = frame.areas[i]
    set_colour("ability", area.ability, 0.45)
    for j = 0, tonumber(area.cell_count) - 1 do
      graphics.rectangle("fill", area.cells[j].x, area.cells[j].y, 0.97, 0.97)
    end
  end
  for i = 0, tonumber(frame.unit_count) - 1 do
    draw_unit(frame.units[i])
  end
  for i = 0, tonumber(frame.shot_count) - 1 do
    local shot = frame.shots[i]
    set_colour("ability", shot.ability)
    graphics.circle("fill", shot.at.x + 0.5, shot.at.y + 0.5, 0.16, 12)
  end
  graphics.pop()
end

---The keys, and beneath them the latest news. A long message covers the map, so that all of it shows.
---@param keys string
---@param news string
function draw.panel(keys, news)
  local width, height = graphics.getDimensions()
  local font = graphics.getFont()
  local _, lines = font:getWrap(news, width - 24)
  local top = height - math.max(PANEL_HEIGHT, (#lines + 3) * font:getHeight())
  graphics.setColor(0.06, 0.07, 0.08, 0.92)
  graphics.rectangle("fill", 0, top, width, height)
  graphics.setColor(0.65, 0.68, 0.72)
  graphics.print(keys, 12, top + 10)
  graphics.setColor(1, 1, 1)
  graphics.printf(news, 12, top + 2.2 * font:getHeight(), width - 24)
end

return draw
