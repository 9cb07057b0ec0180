//! The world as plain data, for drawing it or sending it on.

use quarrel_sim::ability;
use quarrel_sim::perception::{self, Numbering};
use quarrel_sim::space::Drawing;
use quarrel_sim::teams::Seat;
use quarrel_sim::teams::shared;
use quarrel_sim::units::motion;
use std::collections::BTreeMap;

use quarrel_rules::{Audience, Definition, Id, Rules, Stat};
use quarrel_sim::{TeamId, UnitId, UseContext, World};
use quarrel_space::{Point, Shape};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

/// The terrain of a match, as it begins. A view lists the cells that have changed.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
#[schemars(rename = "Ground")]
pub struct Map {
    /// `square`, `hex` with odd rows shifted right, or `plane`.
    #[schemars(extend("enum" = ["square", "hex", "plane"]))]
    pub space: &'static str,
    /// Its width and height, in cells or metres.
    pub size: [u32; 2],
    /// On the plane: rectangles of all terrain but floor, and then the scenario's obstacles.
    pub obstacles: Vec<ObstacleView>,
    /// Terrain symbols, from the top. The plane has none.
    pub rows: Vec<String>,
    /// The name of the terrain that each symbol stands for.
    pub legend: BTreeMap<char, String>,
}

/// A fixed shape on the plane.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
#[schemars(rename = "Obstacle")]
pub struct ObstacleView {
    /// The name of its terrain.
    pub terrain: String,
    /// A polygon's corners, or a circle's centre.
    pub corners: Vec<[f64; 2]>,
    /// A circle's radius. 0 for a polygon.
    pub radius: f64,
}

/// What is on the map after a tick, or the part of it that one team can know.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct View {
    /// The last tick played.
    pub tick: u32,
    /// The living units, in the order that they entered.
    pub units: Vec<UnitView>,
    /// The shots in flight.
    pub projectiles: Vec<ShotView>,
    /// The areas on the ground.
    pub areas: Vec<AreaView>,
    /// The cells whose terrain is not that of the map, as the viewer last saw them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub terrain: Vec<CellView>,
    /// What scripts have published, by name.
    pub published: BTreeMap<String, Value>,
    /// Where sides take turns: the one that is being played, or has just ended.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub turn: Option<TurnView>,
    /// Each team by name, in a match with alliances or shared stats.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub teams: BTreeMap<String, TeamView>,
}

/// A cell whose terrain has changed.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
#[schemars(rename = "ChangedCell")]
pub struct CellView {
    /// Its column and row. On the plane, the middle of a square metre or of an obstacle.
    pub at: [f64; 2],
    /// If a whole obstacle has changed, its place among those of the map.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub obstacle: Option<usize>,
    /// The name of its terrain.
    pub terrain: String,
}

/// A turn of one side.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
#[schemars(rename = "Turn")]
pub struct TurnView {
    /// Whose it is.
    pub team: Option<String>,
    /// By initiative: the unit, if the viewer sees it.
    pub unit: Option<String>,
    /// The first is 1.
    pub round: u32,
    /// The next starts on the coming tick.
    pub is_over: bool,
}

/// A team.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
#[schemars(rename = "Team")]
pub struct TeamView {
    /// The name under which it wins.
    pub alliance: String,
    /// Those of its own stats, and of the match's, that the viewer may read.
    pub stats: BTreeMap<String, f64>,
}

/// A living unit.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
#[schemars(rename = "Unit")]
pub struct UnitView {
    /// What orders and events call it.
    pub name: String,
    /// The name of its type.
    #[serde(rename = "type")]
    pub kind: String,
    /// The team that it fights for.
    pub team: Option<String>,
    /// Where it is.
    pub at: [f64; 2],
    /// The columns and rows that it covers from there, if it covers several cells.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub footprint: Option<[u8; 2]>,
    /// On the plane, the width and height of a body that is a box, which is centred there.
    #[serde(rename = "box", skip_serializing_if = "Option::is_none")]
    pub size: Option<[f64; 2]>,
    /// The compass bearing that it faces, where it has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub heading: Option<f64>,
    /// On the plane, the bearing of each of its mounts.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub mounts: BTreeMap<String, f64>,
    /// The stats that the viewer may read. A pool shows its current value.
    pub stats: BTreeMap<String, f64>,
    /// The maximum of each of those that is a pool.
    pub max: BTreeMap<String, f64>,
    /// It is hidden from enemies that do not detect it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub concealed: bool,
    /// It hides what is behind it, as a shut door does.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub blocks_sight: bool,
    /// The statuses in force on it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub statuses: Vec<String>,
    /// For each ability, the ticks after this one until it is ready, or `None` if it never will be. Empty
    /// for the viewer's enemies, unless the rules reveal them.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub cooldowns: BTreeMap<String, Option<u32>>,
    /// For each ability whose wait counts turns, how many of those are left.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub cooldown_turns: BTreeMap<String, u32>,
    /// The item in each filled slot.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub equipped: BTreeMap<String, String>,
    /// What it carries. Empty for the units of other teams.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub items: BTreeMap<String, u32>,
    /// The names of the units that it carries. Empty for the units of other teams.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub passengers: Vec<String>,
    /// Its orders that travel, hold or were queued: first what is under way, and then what waits. Empty
    /// for the units of other teams.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub orders: Vec<crate::OrderView>,
    /// Where the units that it spawns are sent. Only its own team is told.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rally: Option<[f64; 2]>,
}

/// A projectile or a homing shot.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
#[schemars(rename = "Projectile")]
pub struct ShotView {
    /// The `id` of its events.
    pub id: u64,
    /// The ability that fired it.
    pub ability: Option<String>,
    /// The team that fired it.
    pub team: Option<String>,
    /// Its exact place.
    pub at: [f64; 2],
}

/// An area that lingers.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
#[schemars(rename = "Area")]
pub struct AreaView {
    /// The `id` of its events.
    pub id: u64,
    /// The ability that made it.
    pub ability: Option<String>,
    /// The team that made it.
    pub team: Option<String>,
    /// Its centre.
    pub at: [f64; 2],
    /// How far it spreads from there.
    pub radius: f64,
    /// The cells that it covers. The plane has none.
    pub cells: Vec<[f64; 2]>,
    /// The tick of its next strike.
    pub strikes: Option<u32>,
}

impl Map {
    pub(crate) fn of(world: &World) -> Self {
        let (rules, ground) = (&world.rules, &world.scenario.ground);
        let symbol = |tile: &u8| rules[ground.palette[usize::from(*tile)]].symbol;
        let Drawing { rows, shapes } = world.space.drawing(rules, &world.scenario);
        let obstacle = |(shape, terrain)| {
            let (corners, radius) = match shape {
                Shape::Circle { centre, radius } => (vec![centre], radius),
                Shape::Polygon(corners) => (corners, 0.0),
            };
            ObstacleView {
                terrain: name(rules, terrain),
                corners: corners.iter().map(|at| [at.x, at.y]).collect(),
                radius,
            }
        };
        Self {
            space: rules.game.space.name(),
            size: [ground.width, ground.height],
            obstacles: shapes.into_iter().map(obstacle).collect(),
            rows: rows.iter().map(|row| row.iter().map(symbol).collect()).collect(),
            legend: ground.palette.iter().map(|&id| (rules[id].symbol, name(rules, id))).collect(),
        }
    }
}

impl View {
    /// All of it, or what a seat knows, with the numbers that its team knows shots and areas by.
    pub(crate) fn of(world: &World, onlooker: Option<(Seat, &mut Numbering)>) -> Self {
        Self::of_units(world, onlooker, |_| true)
    }

    /// The same, with only those of its units that are `wanted`.
    pub(crate) fn of_units(
        world: &World,
        onlooker: Option<(Seat, &mut Numbering)>,
        wanted: impl Fn(UnitId) -> bool,
    ) -> Self {
        let (seat, numbering) = onlooker.unzip();
        let team = seat.map(|seat| seat.team(world));
        let ability = |context: &UseContext| context.cause.ability.map(|id| name(&world.rules, id));
        let side = |context: &UseContext| team_name(world, context.cause.team);
        let shot = |id, context: &UseContext, at| ShotView {
            id,
            ability: ability(context),
            team: side(context),
            at,
        };
        let straight = (world.projectiles.iter())
            .filter(|flying| {
                team.is_none_or(|team| perception::sees_projectile(world, team, flying))
            })
            .map(|flying| shot(flying.serial, &flying.context, flying.flight.position().into()));
        let homing = world.homing.iter().filter_map(|homing| {
            let (context, target) = (homing.context, homing.context.target?);
            let at = homing_place(world, context.from, target, homing.launched..=homing.lands);
            let known = |team| perception::sees_homing_shot(world, team, &homing);
            team.is_none_or(known).then(|| shot(homing.serial, context, at))
        });
        let areas = world
            .areas
            .iter()
            .filter(|area| team.is_none_or(|team| perception::sees_area(world, team, area)));
        let units = world
            .units
            .living()
            .filter(|&id| wanted(id))
            .filter(|&id| team.is_none_or(|team| perception::sees_unit(world, team, id)));
        let mut view = Self {
            tick: world.tick(),
            units: units.map(|id| UnitView::of(world, id, seat)).collect(),
            projectiles: straight.chain(homing).collect(),
            areas: areas
                .map(|area| AreaView {
                    id: area.serial,
                    ability: ability(&area.context),
                    team: side(&area.context),
                    at: world.space.coordinates(area.context.aim),
                    radius: area.radius.to_f64(),
                    cells: area
                        .cells(world, team)
                        .unwrap_or_default()
                        .into_iter()
                        .map(|cell| world.space.coordinates(cell))
                        .collect(),
                    strikes: area.strikes().next(),
                })
                .collect(),
            turn: world.turns.latest().map(|turn| TurnView {
                team: team_name(world, turn.team),
                unit: (turn
                    .unit
                    .filter(|&id| team.is_none_or(|team| perception::sees_unit(world, team, id))))
                .map(|id| world.name_of(id).to_string()),
                round: turn.round,
                is_over: turn.is_over,
            }),
            terrain: quarrel_sim::terrain::differences(world, team)
                .into_iter()
                .map(|(site, id)| CellView {
                    at: world.space.coordinates(world.space.middle_of(site)),
                    obstacle: world.obstacle_drawn_for(site),
                    terrain: name(&world.rules, id),
                })
                .collect(),
            teams: TeamView::all(world, team),
            published: perception::published(world, seat)
                .map(|(key, value)| (key.to_string(), value.to_json(world)))
                .collect(),
        };
        if let Some(numbering) = numbering.filter(|_| perception::has_secrets(world)) {
            let shots = view.projectiles.iter_mut().map(|shot| &mut shot.id);
            shots
                .chain(view.areas.iter_mut().map(|area| &mut area.id))
                .for_each(|id| *id = numbering.of(*id));
        }
        view
    }
}

impl TeamView {
    fn all(world: &World, onlooker: Option<TeamId>) -> BTreeMap<String, Self> {
        let (teams, rules) = (&world.teams, &world.rules);
        let entry = |team| {
            let is_known = |&&stat: &&Id<Stat>| {
                onlooker.is_none_or(|it| perception::knows_team_stat(world, it, team, stat))
            };
            let stats = rules.shared.iter().filter(|&&it| is_shown(rules, it)).filter(is_known);
            let stats =
                stats.map(|&stat| (name(rules, stat), shared::value(world, team, stat).to_f64()));
            Some((
                team_name(world, team)?,
                Self { alliance: teams.alliance(team)?.to_string(), stats: stats.collect() },
            ))
        };
        let has_news = teams.has_alliances() || !rules.shared.is_empty();
        teams.ids().take_while(|_| has_news).filter_map(entry).collect()
    }
}

impl UnitView {
    fn of(world: &World, id: UnitId, seat: Option<Seat>) -> Self {
        let (rules, unit) = (&world.rules, &world[id]);
        let extras = unit.extras();
        let stats = (0..rules.definitions.stats.len()).map(Id::new);
        // The seat sees the unit, or it would not be listed.
        let is_told = |audience| {
            audience == Audience::Seen
                || seat.is_none_or(|seat| perception::seat_knows_of(world, seat, audience, id))
        };
        let known = stats.filter(|&stat| is_shown(rules, stat) && is_told(rules[stat].audience));
        let pools = known.clone().filter(|&stat| rules[stat].pool);
        let own = is_told(Audience::Team);
        let shows_cooldowns =
            seat.is_none_or(|seat| perception::knows_cooldowns(world, seat.team(world), id));
        let abilities = unit
            .derived
            .abilities()
            .iter()
            .filter(|&&it| shows_cooldowns && !rules[it].about.look.hidden);
        Self {
            passengers: world
                .units
                .passengers(id)
                .filter(|_| own)
                .map(|it| world.name_of(it).to_string())
                .collect(),
            orders: if own { crate::OrderView::all_of(world, id) } else { Vec::new() },
            rally: (quarrel_sim::orders::ongoing::agenda::rally_point(unit).filter(|_| own))
                .map(|at| world.space.coordinates(at)),
            name: world.name_of(id).to_string(),
            kind: name(rules, unit.kind),
            team: team_name(world, unit.team),
            at: world.space.coordinates(unit.at),
            footprint: Some(rules[unit.kind].cells).filter(|it| it.is_large()).map(|it| it.0),
            size: unit.derived.build().half.map(|half| [half.x * 2.0, half.y * 2.0]),
            heading: extras.motion.as_ref().map(|motion| motion.heading.to_f64()),
            mounts: rules[unit.kind]
                .body
                .mounts
                .keys()
                .map(|m| (m.to_string(), motion::mount(unit, m).to_f64()))
                .collect(),
            stats: known.map(|stat| (name(rules, stat), world.stat(unit, stat).to_f64())).collect(),
            max: pools
                .filter_map(|stat| Some((name(rules, stat), world.max(unit, stat)?.to_f64())))
                .collect(),
            concealed: unit.derived.is_concealed(),
            blocks_sight: unit.derived.build().blocks_sight,
            statuses: extras
                .statuses
                .iter()
                .filter(|b| b.active && !rules[b.status].grants.about.look.hidden)
                .map(|b| name(rules, b.status))
                .collect(),
            cooldown_turns: abilities
                .clone()
                .filter_map(|&a| {
                    Some((ability::ready_in_turns(world, id, ability::route(world, id, a))?, a))
                })
                .map(|(turns, a)| (name(rules, a), turns))
                .collect(),
            cooldowns: abilities
                .map(|&a| {
                    (name(rules, a), ability::shown_wait(world, id, ability::route(world, id, a)))
                })
                .collect(),
            equipped: extras
                .equipped
                .iter()
                .map(|(slot, &item)| (slot.to_string(), name(rules, item)))
                .collect(),
            items: extras
                .items
                .iter()
                .filter(|_| own)
                .map(|(&item, &n)| (name(rules, item), n))
                .collect(),
        }
    }
}

/// Where a homing shot is drawn, which flies during these ticks.
pub(crate) fn homing_place(
    world: &World,
    from: Point,
    target: UnitId,
    flight: std::ops::RangeInclusive<u32>,
) -> [f64; 2] {
    let (launched, lands) = flight.into_inner();
    let flown = f64::from(world.tick().saturating_sub(launched)) + 1.0;
    let part = (flown / (f64::from(lands.saturating_sub(launched)) + 1.0)).min(1.0);
    let (from, to) = (world.space.coordinates(from), world.space.coordinates(world[target].at));
    [0, 1].map(|axis| from[axis] + (to[axis] - from[axis]) * part)
}

/// Every view has `hp`.
fn is_shown(rules: &Rules, stat: Id<Stat>) -> bool {
    stat == quarrel_rules::HP || !rules[stat].about.look.hidden
}

fn name<T: Definition>(rules: &Rules, id: Id<T>) -> String {
    rules.name(id).to_string()
}

fn team_name(world: &World, team: TeamId) -> Option<String> {
    world.teams.name(team).map(ToString::to_string)
}
