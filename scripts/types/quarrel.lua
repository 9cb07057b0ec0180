---@meta
-- Generated from engine/lua/src/api/topics by `QUARREL_BLESS=1 cargo test -p quarrel-lua
-- generated`.

---A cell, as `{ x = 1, y = 2 }`, `{ 1, 2 }` or a unit.
---@alias Place Position|integer[]|Unit

---Hexes have no `N` or `S`.
---@alias Direction "N"|"NE"|"E"|"SE"|"S"|"SW"|"W"|"NW"

---What an ability is aimed at.
---@alias Target Place|Direction

---On hexes, each counts steps.
---@alias Metric "chebyshev"|"manhattan"|"euclidean"

---The size and the shape of the map.
---@class Map
---Its columns, or metres.
---@field width integer
---Its rows, or metres.
---@field height integer
---`square`, `hex` or `plane`.
---@field space string

---A status on a unit.
---@class BorneStatus
---The ticks that it still covers, this one included. Nil if it has no end, or counts turns.
---@field ticks_left? integer
---The turns of its bearer that it still covers, if it counts those.
---@field turns_left? integer
---How many times it counts.
---@field stacks integer
---Who gave it last.
---@field giver? Unit

---Which units to list. A unit must meet every condition.
---@class UnitFilter
---Those that fight for this team. One that is not in the match has none.
---@field team? string
---Those of this unit's alliance, with itself.
---@field friends_of? Unit
---Those of another alliance than this unit. A unit with no team is nobody's enemy.
---@field enemies_of? Unit
---Those with this tag.
---@field tag? string
---Those of this type.
---@field type? string
---Those at most this far from `of`.
---@field within? number
---Where `within` is measured from.
---@field of? Place

---A cell, or metres on the plane. It is frozen, equals any other of the same place, and can be a
---key.
---@class Position
---The column, from 0 at the left.
---@field x number
---The row, from 0 at the top.
---@field y number

---What a ray meets.
---@class RayOptions
---Solid units stop it too.
---@field units? boolean
---A unit that it passes through, such as the one that it starts in.
---@field ignore? Unit
---It meets what blocks shots, rather than sight.
---@field shot? boolean

---What a ray has met.
---@class Echo
---How far away it is.
---@field distance number
---Where the ray met it.
---@field at Position
---The unit, or nil for terrain or smoke.
---@field unit? Unit

---A cell that a shot crosses.
---@class ShotCell
---Its column.
---@field x integer
---Its row.
---@field y integer
---When the shot is there.
---@field tick integer

---More about the use to forecast.
---@class ForecastOptions
---The unit that the answer is about, if not the one aimed at: say, one beside a blast.
---@field victim? Unit
---The arguments of the order.
---@field args? table<string, number|string>

---What a use would do to one unit, as things stand.
---@class Forecast
---That a shot hits it, from 0 to 1.
---@field chance number
---The least damage of a shot that hits. It may be more than the hp that is left.
---@field least number
---The most.
---@field most number
---The mean damage of a shot, with a miss counted as none.
---@field expected number
---How many shots a burst has.
---@field shots integer
---False if a part of the use could not be followed, such as a `script` effect.
---@field exact boolean
---What else the ability's `forecast` hooks have returned, if anything.
---@field more? table<string, any>

---How to look for a path.
---@class PathOptions
---Only terrain is in the way.
---@field through_units? boolean
---Any cell at most this far from the goal will do.
---@field within? number
---The ability that it walks with, if not its first that steps.
---@field walk? string

---How far to look for cells in reach.
---@class ReachOptions
---Only the cells that cost at most this much. Without it, a walk that costs no pool gets
---everywhere.
---@field within? number
---The ability that it walks with, if not its first that steps.
---@field walk? string

---A cell that a unit can walk to. It also serves as a position.
---@class ReachableCell
---Its column.
---@field x integer
---Its row.
---@field y integer
---What the cheapest way there costs.
---@field cost number

---How a push would end.
---@class Push
---Where the unit would stop.
---@field at Position
---`done`, or what would stop it: `wall` or `unit`. For a box, `failed`.
---@field outcome string
---The unit in the way.
---@field other? Unit
---The cells or metres that it would travel.
---@field amount number

---A shot in flight.
---@class Projectile
---A number that it keeps for life.
---@field id integer
---The ability that fired it.
---@field ability? string
---Who fired it. Nil for a brain that does not see that unit.
---@field source? Unit
---The team that fired it.
---@field team? string
---The cell that it is in.
---@field at Position
---Its exact place, with fractions of a cell.
---@field exact Position
---Where its present line began. For a brain that does not see that place, where it is now.
---@field from Position
---A cell that its present line passes through.
---@field toward Position
---On the plane, the bearing that it flies along.
---@field bearing? number
---Cells or metres in a tick.
---@field speed number
---How many more times it may bounce.
---@field bounces integer
---What it would deal as things stand.
---@field damage number

---An area that lingers.
---@class Area
---A number that it keeps for life.
---@field id integer
---The ability that made it.
---@field ability? string
---Who made it. Nil for a brain that does not see that unit.
---@field source? Unit
---The team that made it.
---@field team? string
---Its centre.
---@field at Position
---How far it reaches.
---@field radius number
---The cells that it covers.
---@field cells Position[]
---The tick of its next strike.
---@field strikes_on? integer
---The last tick that it is there.
---@field last_tick integer
---What a strike would deal as things stand.
---@field damage number

---A cell that a shot or an area will hit.
---@class Danger
---The cell.
---@field at Position
---When it is hit.
---@field tick integer
---The ability behind it.
---@field ability? string
---The unit behind it. Nil for a brain that does not see that unit.
---@field source? Unit
---What it would deal as things stand.
---@field damage number

---A shot that will hit a body, or nearly.
---@class Incoming
---Where it is.
---@field at Position
---The bearing that it flies along.
---@field bearing? number
---How soon it will be nearest.
---@field seconds number

---More about some damage.
---@class DamageOptions
---Tags that it has besides its ability's. Some definition must mention each.
---@field tags? string[]
---Who deals it and gets the credit, if not the unit that this function acts for.
---@field source? Unit
---A `module.function` to call with the `ctx.outcome` and `ctx.amount`.
---@field next? string

---What follows a command.
---@class NextOptions
---A `module.function` to call with the `ctx.outcome`, `ctx.amount` and `ctx.other`.
---@field next? string

---More about a new unit.
---@class SpawnOptions
---Its team, if not `ctx.team`.
---@field team? string
---How far to look for a free cell. Without it, only the cell itself will do.
---@field within? number
---A `module.function` to call with the `ctx.outcome`, and the new unit as `ctx.other`.
---@field next? string

---More about setting passengers down.
---@class UnloadOptions
---Only this one. Without it, all.
---@field passenger? Unit
---How far to look for room. Without it, just beside the place.
---@field within? number
---A `module.function` to call with the `ctx.outcome`, and how many came out as `ctx.amount`.
---@field next? string

---More about an order. It takes at most one of `target`, `dir` and `path`.
---@class OrderOptions
---What to aim at.
---@field target? Target
---Which way to aim.
---@field dir? Direction
---Each cell to enter. The order stands until they are walked.
---@field path? Place[]
---Values for the ability's `params`.
---@field args? table<string, number|string>
---The order stands until it is replaced.
---@field standing? boolean
---It waits until the unit's earlier orders are over, and then until it can be carried out.
---@field queue? boolean

---More about a use.
---@class UseOptions
---The ability's cadence, reach and cost apply.
---@field checked? boolean
---Where it comes from, if not where the unit stands.
---@field from? Place
---Values for the ability's `params`.
---@field args? table<string, number|string>

---An order that is under way, or waits in a unit's queue.
---@class ListedOrder
---Its ability.
---@field ability string
---The unit that it is aimed at.
---@field target? Unit
---The place that it is aimed at.
---@field at? Position
---What `cancel` takes as its argument `order`, if it was queued.
---@field id? integer

---Who gets a published value.
---@class PublishOptions
---`owner`, `team`, `seen`, `all`, or a radius. With `about`, it is `seen` unless given.
---@field audience? string|number
---The unit that the audience is counted from. Without one, everyone gets the value.
---@field about? Unit

---A unit, living or dead. It is read-only, equals any other handle of the same unit, and can be a
---table key or be kept in state. For a unit that its team does not see, a brain gets only `name`,
---`type`, `team` and `visible`.
---@class Unit
---Its given name, or `type#number`.
---@field name string
---The name of its definition.
---@field type string
---The team that it fights for now, if any. A brain learns of no capture that it does not see.
---@field team string
---Whether the brain's team sees it. For any other script, true.
---@field visible boolean
---False once it has died or been removed.
---@field alive boolean
---Where it stands, or last stood. For a passenger, where its carrier does.
---@field at Position
---The unit whose passenger it is. A passenger is alive, but off the map.
---@field carrier? Unit
---The units that it carries. A brain gets this for its own team only.
---@field passengers Unit[]
---The unit that spawned it. If that was spawned too, it is the first unit of that chain. A unit
---that nobody spawned is its own owner.
---@field owner Unit
---Whether it has moved on this tick.
---@field moved boolean
---Its stats after modifiers, by name. A pool gives its current value. A brain gets nil for a stat
---whose audience leaves its team out.
---@field stats table<string, number>
---Like `stats`, but a pool gives its maximum.
---@field max table<string, number>
---Its stats before modifiers.
---@field base table<string, number>
---The tags of its type, items, style and statuses, as a set.
---@field tags table<string, true>
---The statuses in force on it, by name.
---@field statuses table<string, BorneStatus>
---How many of each item it carries. A brain gets this for its own team only.
---@field items table<string, integer>
---The item in each of its slots.
---@field equipped table<string, string>
---The style that it has chosen. A brain gets this for its own team only.
---@field style? string
---The styles that it is offered.
---@field styles string[]
---The ability that it has selected. A brain gets this for its own team only.
---@field selected? string
---The abilities that it has, innate ones last.
---@field abilities string[]
---The cells that its standing path has still to enter. A brain gets this for its own team only.
---@field path Position[]
---Its [orders](orders.md#seeing-orders) that travel, hold or were queued, with the present one
---first. A brain gets this for its own team only.
---@field orders ListedOrder[]
---Where the units that it spawns are sent. A brain gets this for its own team only.
---@field rally? Position
---The brain that plays it, unless a player does. A brain gets this for its own team only.
---@field brain? string
---The ability that it is winding up.
---@field winding_up? string
---The ability whose channel it is keeping up.
---@field channelling? string
---The compass bearing that it faces, where it has one.
---@field heading number
---Metres or cells a second, as of its last tick. Below 0 in reverse.
---@field speed number
---On the plane, the radius of its body. For a box, that of the circle round it.
---@field radius number
---If its body is a box, the width and height of that.
---@field box? { x: number, y: number }
---On the plane, the bearing of each of its mounts.
---@field mounts table<string, number>
---Whether the effects of others pass it by.
---@field untouchable boolean

---What every function is given. It is read-only. A member that means nothing in a hook is nil
---there.
---@class Context
---The tick being played. The first is 1.
---@field tick integer
---The turn that the tick belongs to. The first is 1.
---@field turn integer
---The round, in which each side has a turn. The first is 1.
---@field round integer
---Where sides take turns, the team whose turn it is.
---@field active_team? string
---By initiative, the unit whose turn it is.
---@field active_unit? Unit
---The length of a turn.
---@field ticks_per_turn integer
---The pace of the match in real time.
---@field ticks_per_second number
---The last tick that may be played.
---@field last_tick integer
---Who acts.
---@field source Unit
---Who is acted on.
---@field target Unit
---The unit that an outcome involves: the one spawned, or the one in the way.
---@field other Unit
---The unit that this function runs for: a hook's bearer, an ability's user or a brain's unit.
---@field unit Unit
---The `owner` of `ctx.source`.
---@field owner Unit
---A brain's team, or else that of `ctx.unit`.
---@field team string
---The number that the hook is about, such as hp lost or cells pushed.
---@field amount number
---The place aimed at or struck.
---@field at Position
---Where the hit or the move comes from.
---@field from Position
---From `from` to `at`, by the metric of the rules.
---@field distance number
---The arguments of the order, with the ability's defaults.
---@field args table<string, any>
---The ability that caused this.
---@field ability string
---The tags of that ability, as a set.
---@field tags table<string, true>
---A number that one use of an ability shares with all that it causes.
---@field use_id integer
---How many effects lie between the order and this call.
---@field depth integer
---Whether the cause is a projectile that has bounced.
---@field ricochet boolean
---The `data` of the definition that this function runs for. It is frozen.
---@field data table<string, any>
---The size and the shape of the map.
---@field map Map
---A table that lasts between calls. Each owner of a hook, such as one status on one unit, has its
---own.
---@field state table
---What this function's pack remembers. Not for brains.
---@field pack_state table
---What is remembered for this use of an ability. Not for brains.
---@field use_state table
---Why something missed, moved or ended.
---@field reason string
---The status that the hook is about.
---@field status string
---In `emptied`: the pool.
---@field stat string
---In `launched`: whether it will hit.
---@field hit boolean
---In `forecast`: what the engine has worked out.
---@field odds Forecast
---In `result`: the team that would win.
---@field winner string
---In an event hook: the event.
---@field event table<string, any>
---In a dialect's `observe`: the events of the last tick that the seat learns of.
---@field events table<string, any>[]
---In a dialect's `read`: what the client sent.
---@field message table<string, any>
---In what a dialect returns, it stands for JSON's null.
---@field null? any
---In a function that `ctx:after` named: the payload.
---@field payload? any
---In a `next` function: `done`, `failed`, `killed`, `wall` or `unit`.
---@field outcome string
---In `step_cost`: the movement points that the unit would have left at `ctx.from`.
---@field left number
---In `moved`: where the unit went. In `step_cost`: where it would go.
---@field to Position
---The cells that the hook is about.
---@field path Position[]
local Context = {}

---What this function's pack remembers about a unit.
---Not for brains.
---@param unit Unit
---@return table
function Context:state_of(unit) end

---A whole number from `low` to `high`, both included.
---@param low integer
---@param high integer
---@return integer
function Context:random(low, high) end

---True with a probability from 0 to 1.
---@param probability number
---@return boolean
function Context:chance(probability) end

---The living units, in the order that they entered the match.
---@param filter? UnitFilter
---@return Unit[]
function Context:units(filter) end

---The living units of `ctx.team`, with `ctx.unit` among them.
---@return Unit[]
function Context:allies() end

---The living units of the alliances other than that of `ctx.team`.
---@return Unit[]
function Context:enemies() end

---The names of all teams.
---@return string[]
function Context:teams() end

---The unit of that name, living or dead.
---@param name string
---@return Unit?
function Context:unit_named(name) end

---The living unit in a cell, or whose body covers a place. A solid one comes before any other.
---@param place Place
---@return Unit?
function Context:unit_at(place) end

---The alliance of a team, which is its own name unless it has been given another.
---@param team string
---@return string?
function Context:alliance_of(team) end

---Puts a team in an alliance. With nil, it stands alone again.
---Not for brains.
---@param team string
---@param alliance? string
function Context:set_alliance(team, alliance) end

---A stat of a team, or of the match with nil for the team. A unit's `stats` has its own team's too.
---Nil for a brain outside its audience.
---@param team? string
---@param stat string
---@return number?
function Context:team_stat(team, stat) end

---Adds to such a stat, or takes from it. For a pool, that is its current value.
---Not for brains.
---@param team? string
---@param stat string
---@param change number
function Context:add_team_stat(team, stat, change) end

---Makes a position from a table of your own, such as `{ x = 1, y = 2 }`, so that it works with `==`
---and as a key.
---@param place Place
---@return Position
function Context:position(place) end

---The cells that the straight line from one place to another enters, in order, walls included.
---@param from Place
---@param to Place
---@return Position[]
function Context:cells_between(from, to) end

---How far apart two places are, by the metric of the rules unless another is given.
---@param a Place
---@param b Place
---@param metric? Metric
---@return number
function Context:distance_between(a, b, metric) end

---The direction nearest to the line from one place to another. Nil if they are the same. If two are
---as near, it gives the one that a step by `ctx.unit` would take on this tick, which a coin toss
---decides.
---@param from Place
---@param to Place
---@return Direction?
function Context:direction(from, to) end

---The next cell in a direction, on the map or off it. Nil for `N` and `S` on hexes.
---@param place Place
---@param dir Direction
---@return Position?
function Context:step_from(place, dir) end

---The cells of the map that touch a place, clockwise from the top, walls included. Here and below,
---a cell of the plane is the middle of a square metre.
---@param place Place
---@return Position[]
function Context:neighbours(place) end

---The cells of the map within a range, row by row, walls included.
---@param place Place
---@param range number
---@param metric? Metric
---@return Position[]
function Context:cells_within(place, range, metric) end

---The name of a cell's terrain. Nil off the map. Here and below, a brain is answered from the
---terrain that its team last saw.
---@param place Place
---@return string?
function Context:terrain_at(place) end

---The `height` of a cell's terrain. It is 0 off the map.
---@param place Place
---@return number
function Context:height_at(place) end

---Changes a cell's terrain, or on the plane that of a square metre or an obstacle. It fails off the
---map, and where the new terrain would block a unit that stands there.
---Not for brains.
---@param at Place
---@param terrain string
---@param options? NextOptions
function Context:set_terrain(at, terrain, options) end

---Whether terrain lets a unit stand in a cell. Without a unit, for the first layer.
---@param place Place
---@param unit? Unit
---@return boolean
function Context:passable(place, unit) end

---Whether terrain and other units let a unit stand in a cell.
---@param unit Unit
---@param place Place
---@return boolean
function Context:has_room(unit, place) end

---Whether no terrain, unit or area blocks sight between two places.
---@param a Place
---@param b Place
---@return boolean
function Context:line_of_sight(a, b) end

---Whether no terrain or unit blocks shots between two places.
---@param a Place
---@param b Place
---@return boolean
function Context:clear_shot(a, b) end

---The cells in range that have a line of sight to a place, row by row, walls included.
---@param place Place
---@param range number
---@return Position[]
function Context:field_of_view(place, range) end

---Whether a unit sees a place or another unit with its own eyes. False if its sight is a stat that
---the brain may not read.
---@param unit Unit
---@param place Place
---@return boolean
function Context:sees(unit, place) end

---The compass bearing from one place to another: 0 is up, and 90 is right. It works on grids too.
---@param from Place
---@param to Place
---@return number
function Context:bearing(from, to) end

---The first thing along a bearing that blocks sight: terrain, higher ground, a door or smoke. Nil
---if there is none in range.
---@param from Place
---@param bearing number
---@param range number
---@param options? RayOptions
---@return Echo?
function Context:ray(from, bearing, range, options) end

---The units whose centres are in range, in sight, and within half of `width` degrees of a bearing,
---nearest first. One that stands at `from` is among them.
---@param from Place
---@param bearing number
---@param range number
---@param width number
---@return Unit[]
function Context:beam(from, bearing, range, width) end

---Whether an order would be carried out now, and else the reason. It asks the ability's `check`
---hooks too, unless it is called from one. A brain may ask only about its own team's units.
---@param unit Unit
---@param ability string
---@param target? Target
---@param args? table<string, number|string>
---@return boolean
---@return string?
function Context:can_use(unit, ability, target, args) end

---Whether a target is in an ability's reach, from where the unit stands or from elsewhere, and else
---the reason. Cadence and cost do not count.
---@param unit Unit
---@param ability string
---@param target Target
---@param from? Place
---@return boolean
---@return string?
function Context:can_reach(unit, ability, target, from) end

---An ability's range for a unit, after routes and adjustments. Nil if it has none, or if it comes
---from a stat that the brain may not read.
---@param unit Unit
---@param ability string
---@return number?
function Context:range_of(unit, ability) end

---The ticks until an ability is ready, or 0 if it is. Each turn of a wait in turns counts as
---`ticks_per_turn`. Nil if it is not charging at all. A brain gets nil for an enemy, unless
---`rules.reveal.cooldowns` is set.
---@param unit Unit
---@param ability string
---@return integer?
function Context:ready_in(unit, ability) end

---The cells that a projectile would cross if it were fired now and met no unit. Nil if the ability
---fires none, or if its speed is a roll or a formula.
---@param unit Unit
---@param ability string
---@param target Target
---@param from? Place
---@return ShotCell[]?
function Context:preview_shot(unit, ability, target, from) end

---The [chance to hit and the damage](combat.md#forecasts), from where the unit stands or from
---elsewhere. It draws no chance, and cadence and cost do not count. Nil if the target is out of
---reach, if a formula fails, or if the answer depends on what the brain may not know.
---@param unit Unit
---@param ability string
---@param target? Target
---@param from? Place
---@param options? ForecastOptions
---@return Forecast?
function Context:forecast(unit, ability, target, from, options) end

---The cells to enter on the cheapest way to a place, around other units. It is empty if the unit is
---there already, and nil if there is no way. A way to a unit ends in its cell.
---@param unit Unit
---@param to Place
---@param options? PathOptions
---@return Position[]?
function Context:path_to(unit, to, options) end

---Like `path_to`, to the nearest cell from which a target is in an ability's reach.
---@param unit Unit
---@param ability string
---@param target Place
---@return Position[]?
function Context:path_into_reach(unit, ability, target) end

---Each cell that a unit can afford to walk to now, cheapest first, starting with its own. Whose
---turn it is does not count. Nil for a unit that the brain does not see, or whose pool it may not
---read.
---@param unit Unit
---@param options? ReachOptions
---@return ReachableCell[]?
function Context:reachable(unit, options) end

---Whether a unit could step to a neighbouring cell, or in a direction: terrain, units and hooks
---allow it, and it can pay. Cadence and whose turn it is do not count.
---@param unit Unit
---@param to Target
---@return boolean
function Context:can_step(unit, to) end

---Where a push would leave a unit, if no hook changed it.
---@param unit Unit
---@param dir Direction|number|Place
---@param distance number
---@return Push?
function Context:preview_push(unit, dir, distance) end

---The cells that a unit covers, row by row, where it stands or at another place.
---@param unit Unit
---@param at? Place
---@return Position[]?
function Context:cells_of(unit, at) end

---How far apart two units or places are, as range is measured: between their nearest cells, or from
---the edges that count on the plane. Nil for an unseen unit.
---@param a Place
---@param b Place
---@param metric? Metric
---@return number?
function Context:gap_between(a, b, metric) end

---The side of a unit that another or a place is on: `front`, `side` or `rear`. Nil for an unseen
---unit, and for one with no heading.
---@param unit Unit
---@param other Place
---@return string?
function Context:side_of(unit, other) end

---The projectiles in flight. A brain gets those that its team sees.
---@return Projectile[]
function Context:projectiles() end

---On the plane: the first shot of another team that will pass `within` so many metres of a unit's
---centre in so many `seconds`, if both keep their course and no obstacle stops it.
---@param unit Unit
---@param within number
---@param seconds number
---@return Incoming?
function Context:incoming(unit, within, seconds) end

---The areas on the ground. A brain gets those that its team has placed, or sees part of.
---@return Area[]
function Context:areas() end

---Each cell that a projectile or an area will hit, and when, bounces included and units ignored. A
---brain gets those of other teams that it sees.
---@return Danger[]
function Context:danger() end

---A definition as its TOML reads after inheritance and patches, frozen. `kind` is `unit`, `ability`
---and so on, or `rules` with no name.
---@param kind string
---@param name? string
---@return any
function Context:definition(kind, name) end

---A copy of what `ctx:publish` last gave under a name. Nil for a brain outside its audience.
---@param name string
---@return any
function Context:published(name) end

---Takes hp from a unit. It does nothing for nil, so a hook can strike back at `ctx.source` without
---checking that there is one.
---Not for brains.
---@param unit? Unit
---@param amount number
---@param options? DamageOptions
function Context:damage(unit, amount, options) end

---Restores hp, up to the maximum. Does nothing for nil.
---Not for brains.
---@param unit? Unit
---@param amount number
---@param options? NextOptions
function Context:heal(unit, amount, options) end

---Gives a unit items: one, unless a count is given.
---Not for brains.
---@param unit Unit
---@param item string
---@param count? integer
function Context:give(unit, item, count) end

---Takes items from a unit: one, unless a count is given.
---Not for brains.
---@param unit Unit
---@param item string
---@param count? integer
function Context:take(unit, item, count) end

---Equips an item that the unit carries.
---Not for brains.
---@param unit Unit
---@param item string
function Context:equip(unit, item) end

---Takes an item out of its slot. The unit still carries it.
---Not for brains.
---@param unit Unit
---@param item string
function Context:unequip(unit, item) end

---Adds to the current value of a pool, or takes from it.
---Not for brains.
---@param unit Unit
---@param pool string
---@param change number
function Context:add_pool(unit, pool, change) end

---Sets the base value of a stat. For a pool, that is its maximum.
---Not for brains.
---@param unit Unit
---@param stat string
---@param value number
function Context:set_stat(unit, stat, value) end

---Adds to the base value of a stat. For a pool, that is its maximum.
---Not for brains.
---@param unit Unit
---@param stat string
---@param change number
function Context:add_stat(unit, stat, change) end

---Gives a status, for its own duration unless another is given.
---Not for brains.
---@param unit Unit
---@param status string
---@param duration? number|{ turns: number }
function Context:add_status(unit, status, duration) end

---Ends one of a unit's statuses, or all of them.
---Not for brains.
---@param unit Unit
---@param status? string
function Context:cleanse(unit, status) end

---Makes an ability ready in this many ticks, or `{ turns = 2 }`.
---Not for brains.
---@param unit Unit
---@param ability string
---@param wait number|{ turns: number }
function Context:cooldown(unit, ability, wait) end

---Walks a unit until something is in the way: one cell or metre, unless a distance is given. It
---goes in a direction, along a bearing, or toward a place and no further. A grid has only its
---directions, and takes the nearest.
---Not for brains.
---@param unit Unit
---@param dir Direction|number|Place
---@param distance? number
function Context:step(unit, dir, distance) end

---Forces a unit along until something is in the way. The direction is given as for `ctx:step`, but
---a push toward a place does not stop there.
---Not for brains.
---@param unit Unit
---@param dir Direction|number|Place
---@param distance number
---@param options? NextOptions
function Context:push(unit, dir, distance, options) end

---Puts a unit in a cell, if there is room.
---Not for brains.
---@param unit Unit
---@param to Place
---@param options? NextOptions
function Context:teleport(unit, to, options) end

---Brings a new unit of a type into the match.
---Not for brains.
---@param type string
---@param at Place
---@param options? SpawnOptions
function Context:spawn(type, at, options) end

---Makes a unit another type. It keeps its name, statuses, items, orders and the fraction of each
---pool.
---Not for brains.
---@param unit Unit
---@param type string
---@param options? NextOptions
function Context:transform(unit, type, options) end

---Takes a unit off the map as a passenger, however far away it is, if the carrier has a place.
---Not for brains.
---@param carrier Unit
---@param passenger Unit
---@param options? NextOptions
function Context:load(carrier, passenger, options) end

---Sets passengers down at a place, or around their carrier.
---Not for brains.
---@param carrier Unit
---@param at? Place
---@param options? UnloadOptions
function Context:unload(carrier, at, options) end

---Takes a unit out of the match without a death, and its passengers with it.
---Not for brains.
---@param unit Unit
function Context:remove(unit) end

---Gives an order, as a player would. A brain's is for this tick, and only for its own team's units.
---Any other script's is for the next time that orders are taken. An empty `path` orders nothing. A
---list of units is a [group](orders.md#groups).
---@param unit Unit|Unit[]
---@param ability string
---@param options? OrderOptions
function Context:order(unit, ability, options) end

---Makes a unit deliver an ability straight away.
---Not for brains.
---@param unit Unit
---@param ability string
---@param target? Target
---@param options? UseOptions
function Context:use(unit, ability, target, options) end

---Ends a unit's standing and queued orders and its wind-up, or only the queued order with an `id`.
---Not for brains.
---@param unit Unit
---@param id? integer
function Context:cancel(unit, id) end

---Calls a `module.function` later, with the same source, target, state and `data`, and with a copy
---of the payload as `ctx.payload`.
---Not for brains.
---@param wait number|{ turns: number }
---@param name string
---@param payload? any
function Context:after(wait, name, payload) end

---In the `tick` hook of a projectile, turns it toward a place. In an area's, moves it there.
---Not for brains.
---@param place Place
function Context:steer(place) end

---In the `tick` hook of a projectile or an area, ends it.
---Not for brains.
function Context:finish() end

---Ends the turn, once its side's paths, wind-ups and shots are done. A brain orders `end_turn`.
---Not for brains.
function Context:end_turn() end

---Ends the match after this tick, for a team or an alliance. Without a winner, it is a draw.
---Not for brains.
---@param winner? string
function Context:end_match(winner) end

---Adds an event with these fields. The names of the engine's own events are refused.
---Not for brains.
---@param name string
---@param fields? table
function Context:emit(name, fields) end

---Shows a copy of a value to brains and clients until it is replaced. Nil withdraws it.
---Not for brains.
---@param name string
---@param value? any
---@param options? PublishOptions
function Context:publish(name, value, options) end

---Lets a team see a unit wherever it is, for some ticks.
---Not for brains.
---@param unit Unit
---@param team string
---@param ticks integer
function Context:reveal(unit, team, ticks) end

---Adds a `log` event, as `print` does. More than 4 KiB in one call is a fault.
---@param ... any
function Context:log(...) end
