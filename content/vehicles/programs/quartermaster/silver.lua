-- Notes each station that the radar finds, and breaks off the hunt to visit one when it runs low.
-- It runs after bronze, so its driving counts, while bronze goes on scanning and shooting.
local geometry = require("geometry")
local pilot = require("pilot")

--- The kinds of station, most urgent first. A visit takes `seconds`, and the station is not worth
--- another for `rest` seconds.
local SERVICES = {
  { kind = "charger", seconds = 1, rest = 5 },
  { kind = "supply", seconds = 2.1, rest = 20 },
  { kind = "repair", seconds = 4.1, rest = 40 },
}

--- Adds the stations in the last echo to those that it knows.
local function note_stations()
  local echo = radar.echo() or {}
  for _, service in ipairs(SERVICES) do
    local seen = echo[service.kind]
    local name = seen and string.format("%.0f,%.0f", seen.position.x, seen.position.y)
    if name and not vars.stations[name] then
      vars.stations[name] = { kind = service.kind, position = seen.position, ready_at = 0 }
    end
  end
end

--- The name of the nearest station of a kind that should be ready.
---@param kind string
---@return string?
local function nearest(kind)
  local best, least = nil, math.huge
  for name, station in pairs(vars.stations) do
    local distance = geometry.distance(state.position, station.position)
    if station.kind == kind and station.ready_at <= state.time and distance < least then
      best, least = name, distance
    end
  end
  return best
end

--- The most urgent errand that it knows a station for.
---@return table?
local function choose_errand()
  local low =
    { charger = state.energy < 450, supply = missiles.ammo() == 0, repair = state.health <= 65 }
  for _, service in ipairs(SERVICES) do
    local name = low[service.kind] and nearest(service.kind)
    if name then
      return { station = name, seconds = service.seconds, rest = service.rest }
    end
  end
  return nil
end

--- Drives to the station, stops, asks once, and waits until the service is over.
---@param errand table
local function run(errand)
  local station = vars.stations[errand.station]
  if geometry.distance(state.position, station.position) > 3.5 then
    errand.leave_at = nil
    pilot.go(station.position)
    return
  end
  pilot.stop()
  if not errand.leave_at then
    if math.abs(state.speed) < 0.1 then
      local ask = { charger = drive.charge, supply = missiles.reload, repair = hull.repair }
      ask[station.kind]()
      errand.leave_at = state.time + errand.seconds
    end
  elseif state.energy > errand.energy and state.energy < 950 then
    errand.leave_at = state.time + errand.seconds -- It is still charging.
  elseif state.time >= errand.leave_at then
    station.ready_at, vars.errand = state.time + errand.rest, nil
  end
  errand.energy = state.energy
end

function update()
  vars.stations = vars.stations or {}
  note_stations()
  -- Until a service begins, a more urgent need can replace the errand.
  if not (vars.errand and vars.errand.leave_at) then
    vars.errand = choose_errand()
  end
  if vars.errand then
    run(vars.errand)
  end
end
