//! The part of a large match that a client looks at, and a count of the rest.

use std::collections::{BTreeMap, HashSet};

use quarrel_sim::events::NamedData;
use quarrel_sim::{TeamId, UnitId, World, perception};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Seat;
use crate::{Event, Match, View};

/// The squares along the longer side of a [`Crowd`], when it is all that is shown and when it is not.
const FINE: f64 = 128.0;
const COARSE: f64 = 48.0;

/// What a client wants to be sent of the map.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize, JsonSchema)]
pub struct Viewport {
    /// Its top left and bottom right positions, both included. Without it, the whole map.
    pub area: Option<[[i32; 2]; 2]>,
    /// While the client knows of no more units than this, it gets everything. With more than this in
    /// the area, it gets none of them.
    pub most_units: Option<usize>,
}

/// All the units that a client knows of, counted.
#[derive(Serialize, JsonSchema)]
pub struct Crowd {
    /// The area has too many units to list. The squares then cover the area, and otherwise the map.
    pub is_dense: bool,
    pub teams: Vec<Headcount>,
    /// The position of the top left of the first square.
    pub origin: [f64; 2],
    /// The width of a square.
    pub side: f64,
    pub columns: u32,
    /// In threes: a square's number, row by row, a place in `teams`, and how many it has there.
    pub counts: Vec<u32>,
}

#[derive(Serialize, JsonSchema)]
pub struct Headcount {
    pub name: Option<String>,
    pub units: u32,
}

/// What a viewport lets through, of one tick.
pub struct Excerpt<'a> {
    game: &'a Match,
    seat: Option<Seat>,
    viewport: Viewport,
    listed: HashSet<UnitId>,
    pub crowd: Crowd,
}

impl Viewport {
    /// `None` if everything is to be sent. The unit named `kept` is listed wherever it is.
    pub fn excerpt<'a>(
        self,
        game: &'a Match,
        seat: Option<Seat>,
        kept: Option<&str>,
    ) -> Option<Excerpt<'a>> {
        let world = game.world();
        let is_few = |count: usize| self.most_units.is_some_and(|most| count <= most);
        if self == Self::default() || is_few(world.units.living().count()) {
            return None;
        }
        let team = seat.map(|seat| seat.0.team(world));
        let is_known = |&id: &UnitId| team.is_none_or(|it| perception::sees_unit(world, it, id));
        let known: Vec<_> = world.units.living().filter(is_known).collect();
        if is_few(known.len()) {
            return None;
        }
        let inside = known.iter().copied().filter(|&id| self.holds(place(world, id), 0.0));
        let inside: Vec<_> = inside.collect();
        let is_dense = self.most_units.is_some() && !is_few(inside.len());
        let mut listed = if is_dense { HashSet::new() } else { HashSet::from_iter(inside) };
        listed.extend(kept.and_then(|name| world.unit_named(name)).filter(is_known));
        let crowd = Crowd::of(world, &known, self.area.filter(|_| is_dense), is_dense);
        Some(Excerpt { game, seat, viewport: self, listed, crowd })
    }

    fn holds(self, at: [f64; 2], margin: f64) -> bool {
        self.area.is_none_or(|[min, max]| {
            let within = |axis: usize| {
                (f64::from(min[axis]) - margin..=f64::from(max[axis]) + margin).contains(&at[axis])
            };
            within(0) && within(1)
        })
    }
}

fn place(world: &World, id: UnitId) -> [f64; 2] {
    world.space.coordinates(world[id].at)
}

impl Excerpt<'_> {
    pub fn view(&self) -> View {
        let (game, world) = (self.game, self.game.world());
        let is_listed = |id| self.listed.contains(&id);
        let view = match self.seat {
            Some(Seat(seat)) => game.with_numbering(seat, |numbering| {
                View::of_units(world, Some((seat, numbering)), is_listed)
            }),
            None => View::of_units(world, None, is_listed),
        };
        let mut view = game.with_drawn(view, self.seat.map(|seat| seat.0.team(world)));
        view.projectiles.retain(|shot| self.shows(shot.at));
        view.areas.retain(|area| self.viewport.holds(area.at, area.radius));
        view
    }

    fn shows(&self, at: [f64; 2]) -> bool {
        !self.crowd.is_dense && self.viewport.holds(at, 0.0)
    }

    /// Those that are about a listed unit or a place in view, or about no unit and no place.
    pub fn events(&self, all: &[Event]) -> Vec<Event> {
        all.iter().filter(|event| self.tells(event)).cloned().collect()
    }

    fn tells(&self, event: &Event) -> bool {
        // A seat's events hold only their fields. For the others, making those is slow.
        if self.seat.is_none() {
            match &event.named().data {
                NamedData::Used { unit, .. }
                | NamedData::Moved { unit, .. }
                | NamedData::Refused { unit, .. }
                | NamedData::Died { unit, .. }
                | NamedData::CoinToss { winner: unit, .. } => return self.has(unit),
                NamedData::Damage { source, target, .. } => {
                    return self.has(target) || source.as_ref().is_some_and(|it| self.has(it));
                }
                _ => {}
            }
        }
        let names = ["unit", "source", "target", "winner"].map(|key| event[key].as_str());
        let at = <[f64; 2]>::deserialize(&event["at"]).ok();
        let is_general = matches!(event.name(), "ended" | "fault" | "turn_started" | "turn_ended");
        is_general
            || (names == [None; 4] && at.is_none())
            || at.is_some_and(|at| self.shows(at))
            || names.into_iter().flatten().any(|name| self.has(name))
    }

    fn has(&self, name: &str) -> bool {
        let world = self.game.world();
        if self.listed.is_empty() && self.crowd.is_dense {
            return false;
        }
        world.unit_named(name).is_some_and(|id| {
            // Choosing by where an unseen unit fell would give that place away.
            let is_secret = || self.seat.is_some() && perception::has_secrets(world);
            let fell_here = || is_secret() || self.viewport.holds(place(world, id), 0.0);
            self.listed.contains(&id)
                || (!self.crowd.is_dense && !world[id].is_in_match() && fell_here())
        })
    }
}

impl Crowd {
    fn of(world: &World, units: &[UnitId], area: Option<[[i32; 2]; 2]>, is_dense: bool) -> Self {
        let ground = &world.scenario.ground;
        let size = [ground.width, ground.height].map(f64::from);
        let [min, max] = area.unwrap_or([[0; 2], [i32::MAX; 2]]);
        let origin = [0, 1].map(|axis| f64::from(min[axis]).clamp(0.0, size[axis]));
        let extent = [0, 1].map(|axis| (f64::from(max[axis]) + 1.0).min(size[axis]) - origin[axis]);
        let side =
            (extent[0].max(extent[1]) / if is_dense { FINE } else { COARSE }).ceil().max(1.0);
        let [columns, rows] = extent.map(|length| (length / side).ceil().max(1.0));

        let mut teams = BTreeMap::<TeamId, (u32, Vec<u32>)>::new();
        for &id in units {
            let (count, squares) = teams.entry(world[id].team).or_default();
            let at = place(world, id);
            let [x, y] = [0, 1].map(|axis| ((at[axis] - origin[axis]) / side).floor());
            *count += 1;
            if (0.0..columns).contains(&x) && (0.0..rows).contains(&y) {
                squares.push((y * columns + x) as u32);
            }
        }
        let (teams_listed, counts) = Default::default();
        let mut crowd =
            Self { is_dense, teams: teams_listed, origin, side, columns: columns as u32, counts };
        for (place, (team, (units, mut squares))) in (0..).zip(teams) {
            let name = world.teams.name(team).map(ToString::to_string);
            crowd.teams.push(Headcount { name, units });
            squares.sort_unstable();
            let runs = squares.chunk_by(|a, b| a == b);
            crowd.counts.extend(runs.flat_map(|run| [run[0], place, run.len() as u32]));
        }
        crowd
    }
}
