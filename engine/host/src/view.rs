//! The world as plain data, for drawing it or sending it on.

use std::collections::BTreeMap;

use quarrel_rules::{Audience, Definition, Id, Rules};
use quarrel_sim::{Scope, TeamId, UnitId, World};
use quarrel_space::{Shape, Topology};
use serde::Serialize;
use serde_json::Value;

/// The terrain of a match.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Map {
    /// `square`, `hex` with odd rows shifted right, or `plane`.
    pub space: &'static str,
    /// Its width and height, in cells or metres.
    pub size: [u32; 2],
    /// The fixed shapes of the plane.
    pub obstacles: Vec<ObstacleView>,
    /// Terrain symbols, from the top. The plane has none.
    pub rows: Vec<String>,
    /// The name of the terrain that each symbol stands for.
    pub legend: BTreeMap<char, String>,
}

/// A fixed shape on the plane.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ObstacleView {
    /// The name of its terrain.
    pub terrain: String,
    /// A polygon's corners, or a circle's centre.
    pub corners: Vec<[f64; 2]>,
    /// A circle's radius. 0 for a polygon.
    pub radius: f64,
}

/// What is on the map after a tick, or the part of it that one team can know.
#[derive(Clone, Debug, Serialize)]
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
    /// What scripts have published, by name.
    pub published: BTreeMap<String, Value>,
}

/// A living unit.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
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
    /// On the plane, the compass bearing that it faces.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub heading: Option<f64>,
    /// On the plane, the bearing of each of its mounts.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub mounts: BTreeMap<String, f64>,
    /// The stats that the viewer may read. A pool shows its current value.
    pub stats: BTreeMap<String, f64>,
    /// The maximum of each of those that is a pool.
    pub max: BTreeMap<String, f64>,
    /// The statuses in force on it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub statuses: Vec<String>,
    /// For each ability, the ticks after this one until it is ready, or `None` if it never will be.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub cooldowns: BTreeMap<String, Option<u32>>,
    /// The item in each filled slot.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub equipped: BTreeMap<String, String>,
    /// What it carries. Empty for the units of other teams.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub items: BTreeMap<String, u32>,
}

/// A projectile or a homing shot.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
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
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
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
        let (rules, ground) = (world.rules(), &world.scenario().ground);
        let symbol = |tile: &u8| rules[ground.palette[usize::from(*tile)]].symbol;
        let rows = ground.tiles.chunks(ground.width.max(1) as usize);
        let on_plane = rules.game.space == Topology::Plane;
        let shapes =
            if on_plane { ground.shapes(&world.scenario().obstacles, rules) } else { Vec::new() };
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
            rows: rows.filter(|_| !on_plane).map(|row| row.iter().map(symbol).collect()).collect(),
            legend: ground.palette.iter().map(|&id| (rules[id].symbol, name(rules, id))).collect(),
        }
    }
}

impl View {
    pub(crate) fn of(world: &World, team: Option<TeamId>) -> Self {
        let state = world.state();
        let ability = |scope: &Scope| scope.cause.ability.map(|id| name(world.rules(), id));
        let side = |scope: &Scope| team_name(world, scope.cause.team);
        let shot =
            |id, scope: &Scope, at| ShotView { id, ability: ability(scope), team: side(scope), at };
        let straight = (state.projectiles.iter())
            .filter(|flying| team.is_none_or(|team| world.sees_projectile(team, flying)))
            .map(|flying| shot(flying.serial, &flying.scope, flying.flight.position().into()));
        let homing = state.homing.iter().filter_map(|(&(lands, id), homing)| {
            let (scope, target) = (&homing.scope, homing.scope.target?);
            let flown = f64::from(world.tick().saturating_sub(homing.launched) + 1);
            let part = (flown / (f64::from(lands.saturating_sub(homing.launched)) + 1.0)).min(1.0);
            let (from, to) = (world.coordinates(scope.from), world.coordinates(world[target].at));
            let at = [0, 1].map(|axis| from[axis] + (to[axis] - from[axis]) * part);
            // Its place gives away where both of its ends are.
            let known = |team| {
                world.sees_unit(team, target)
                    && (team == scope.cause.team || world.sees_place(team, scope.from))
            };
            team.is_none_or(known).then(|| shot(id, scope, at))
        });
        let areas =
            state.areas.iter().filter(|area| team.is_none_or(|team| world.sees_area(team, area)));
        let units = world.living().filter(|&id| team.is_none_or(|team| world.sees_unit(team, id)));
        Self {
            tick: world.tick(),
            units: units.map(|id| UnitView::of(world, id, team)).collect(),
            projectiles: straight.chain(homing).collect(),
            areas: areas
                .map(|area| AreaView {
                    id: area.serial,
                    ability: ability(&area.scope),
                    team: side(&area.scope),
                    at: world.coordinates(area.scope.aim),
                    radius: area.radius.to_f64(),
                    cells: world
                        .cells_of(area)
                        .into_iter()
                        .map(|cell| world.coordinates(cell))
                        .collect(),
                    strikes: area.strikes().next(),
                })
                .collect(),
            published: world
                .published(team)
                .map(|(key, value)| (key.to_string(), value.to_json(world)))
                .collect(),
        }
    }
}

impl UnitView {
    fn of(world: &World, id: UnitId, team: Option<TeamId>) -> Self {
        let (rules, unit) = (world.rules(), &world[id]);
        let detail = unit.detail();
        let stats = (0..rules.definitions.stats.len()).map(Id::new);
        let known = stats.filter(|&stat| team.is_none_or(|team| world.knows_stat(team, id, stat)));
        let pools = known.clone().filter(|&stat| rules[stat].pool);
        let own = team.is_none_or(|team| world.in_audience(team, Audience::Team, id, unit.at));
        let abilities = unit.profile.abilities.iter();
        Self {
            name: world.name_of(id).to_string(),
            kind: name(rules, unit.kind),
            team: team_name(world, unit.team),
            at: world.coordinates(unit.at),
            heading: detail.motion.as_ref().map(|motion| motion.heading.to_f64()),
            mounts: rules[unit.kind]
                .body
                .mounts
                .keys()
                .map(|m| (m.to_string(), world.mount(id, m).to_f64()))
                .collect(),
            stats: known.map(|stat| (name(rules, stat), unit.stat(stat).to_f64())).collect(),
            max: pools.map(|stat| (name(rules, stat), unit.max(stat).to_f64())).collect(),
            statuses: detail
                .statuses
                .iter()
                .filter(|b| b.active)
                .map(|b| name(rules, b.status))
                .collect(),
            cooldowns: abilities
                .map(|&a| (name(rules, a), world.ready_in(id, world.route(id, a))))
                .collect(),
            equipped: detail
                .equipped
                .iter()
                .map(|(slot, &item)| (slot.to_string(), name(rules, item)))
                .collect(),
            items: detail
                .items
                .iter()
                .filter(|_| own)
                .map(|(&item, &n)| (name(rules, item), n))
                .collect(),
        }
    }
}

fn name<T: Definition>(rules: &Rules, id: Id<T>) -> String {
    rules.name(id).to_string()
}

fn team_name(world: &World, team: TeamId) -> Option<String> {
    world.team_name(team).map(ToString::to_string)
}
