//! The flight of a projectile through terrain. Forecasts fly a copy with the same code.

use quarrel_rules::{Ability, Adjusted, Delivery, EffectKind, Fixed, Id, Tick, Value};
use quarrel_space::{Blocks, Face, Grid, Metric, Point, Stops, Sweep, Topology, Vec2};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{Course, TeamId, UnitId, World};
use crate::{Scope, Target, is_default};

/// How many ticks ahead a forecast looks.
pub const HORIZON: Tick = 1000;

/// A shot in flight.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Projectile {
    pub serial: u64,
    pub scope: Scope,
    pub flight: Flight,
    /// How many more units it passes through.
    #[serde(default, skip_serializing_if = "is_default")]
    pub pierce: u32,
    /// Whom it has hit since it last turned back.
    #[serde(default, skip_serializing_if = "is_default")]
    pub struck: Vec<UnitId>,
    /// The areas that have had their say about it since then.
    #[serde(default, skip_serializing_if = "is_default")]
    pub met: Vec<u64>,
    /// It has ended, and goes when the others have had their turn.
    #[serde(skip)]
    pub spent: bool,
}

impl Projectile {
    /// It has turned back, so it meets everything afresh.
    pub(crate) fn forget(&mut self) {
        self.struck.clear();
        self.met.clear();
    }
}

/// Where a shot is, and how it goes on.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Flight {
    pub ray: Course,
    /// How far it is along the ray, and how far along it may go.
    pub travelled: Fixed,
    pub range: Option<Fixed>,
    pub speed: Fixed,
    pub bounces: u32,
}

/// What a shot meets next on this tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Leg {
    Cell(Point),
    /// It has turned at a wall, and goes on with the next tick.
    Bounce,
    /// It has flown its distance for this tick.
    Rest,
    /// It is over, for this reason.
    End(&'static str),
}

impl Flight {
    /// Flies on. The caller begins each tick with the cell that the shot is already in.
    #[inline(always)]
    pub(crate) fn advance(&mut self, world: &World) -> Leg {
        let goal = self.goal();
        let Course::Grid(ray) = &mut self.ray else { return self.advance_on_plane(world, goal).0 };
        let last = ray.cell();
        let Some(crossing) = ray.advance(goal.millionths()) else { return self.rest(goal) };
        match crossing.face {
            Face::Corner if runs_along_a_seam(&world.grid, last, crossing.cell) => Leg::End("wall"),
            _ if !world.grid.blocks(crossing.cell, Blocks::Shots) => Leg::Cell(crossing.cell),
            Face::Flat(side) if self.bounces > 0 => {
                let mirrored = Course::Grid(ray.mirrored(last, side));
                self.bounce(world, mirrored)
            }
            _ => Leg::End("wall"),
        }
    }

    /// How far along its ray it is to be by the end of this tick.
    #[inline(always)]
    pub(crate) fn goal(&self) -> Fixed {
        (self.travelled + self.speed).min(self.range.unwrap_or(Fixed::MAX))
    }

    /// Where it is after a whole tick and how that ends, unless `meets` accepts a stretch of the way.
    #[inline]
    pub(crate) fn coast(
        mut self,
        world: &World,
        meets: impl Fn((Point, Point)) -> bool,
    ) -> Option<(Self, Leg)> {
        let (mut last, goal) = (self.ray.cell(), self.goal());
        let (mut leg, mut open) = (Leg::Cell(last), false);
        while let Leg::Cell(cell) = leg {
            if meets((std::mem::replace(&mut last, cell), cell)) {
                return None;
            }
            (leg, open) = match self.ray {
                Course::Grid(_) => (self.advance(world), false),
                Course::Plane { .. } if open => (self.rest(goal), open),
                Course::Plane { .. } => self.advance_on_plane(world, goal),
            };
        }
        Some((self, leg))
    }

    /// It first goes to where this tick's flight ends, and when asked again says how it ends. It
    /// also says whether the way was free of walls.
    #[inline(never)]
    fn advance_on_plane(&mut self, world: &World, goal: Fixed) -> (Leg, bool) {
        /// It stops this many metres short of a wall, so that it is still outside.
        const SHORT: f64 = 1e-3;
        let origin = Vec2::from(self.ray.origin());
        let (Some(plane), Some(toward)) =
            (world.plane(), (Vec2::from(self.ray.through()) - origin).unit())
        else {
            return (Leg::End("wall"), false);
        };
        let (from, distance) =
            (origin + toward * self.travelled.to_f64(), (goal - self.travelled).to_f64());
        let sweep = Sweep { from, toward, distance, radius: 0.0 };
        let wall = plane.first(&sweep, Stops::Line(Blocks::Shots));
        let end = sweep.at(wall.map_or(distance, |wall| (wall.distance - SHORT).max(0.0))).point();
        if end != self.ray.cell() {
            self.ray.stop_at(end);
            return (Leg::Cell(end), wall.is_none());
        }
        let Some(wall) = wall else { return (self.rest(goal), true) };
        let mirrored = toward - wall.normal * (2.0 * toward.dot(wall.normal));
        let through = (Vec2::from(end) + mirrored * 1000.0).point();
        match Course::new(Topology::Plane, end, through).filter(|_| self.bounces > 0) {
            Some(course) => (self.bounce(world, course), false),
            None => (Leg::End("wall"), false),
        }
    }

    #[inline]
    fn rest(&mut self, goal: Fixed) -> Leg {
        self.travelled = goal;
        if Some(goal) == self.range { Leg::End("range") } else { Leg::Rest }
    }

    fn bounce(&mut self, world: &World, course: Course) -> Leg {
        self.bounces -= 1;
        self.turn(world, course);
        Leg::Bounce
    }

    /// Goes on along another line, with the range that is left.
    pub(crate) fn turn(&mut self, world: &World, course: Course) {
        let flown = world.distance(Metric::Chebyshev, self.ray.origin(), course.origin());
        self.range = self.range.map(|range| range - flown);
        (self.ray, self.travelled) = (course, Fixed::ZERO);
    }

    /// Its exact place, for drawing.
    pub fn position(&self) -> (f64, f64) {
        self.ray.position(self.travelled)
    }

    /// Each cell that it will be in, with the tick, if no unit stops it and no script steers it.
    /// A cell where it rests is listed for both ticks.
    pub fn forecast(&self, world: &World, first_tick: Tick) -> Vec<(Point, Tick)> {
        let (mut flight, mut cells) = (*self, Vec::new());
        for tick in first_tick..first_tick.saturating_add(HORIZON) {
            let mut leg = Leg::Cell(flight.ray.cell());
            while let Leg::Cell(cell) = leg {
                cells.push((cell, tick));
                leg = flight.advance(world);
            }
            if matches!(leg, Leg::End(_)) || cells.len() > 100 * HORIZON as usize {
                break;
            }
        }
        cells
    }
}

/// Whether a shot between two hexes runs along the edge that two walls share. It crosses the inside
/// of neither, but would pass through an unbroken wall.
fn runs_along_a_seam(grid: &Grid, from: Point, to: Point) -> bool {
    let topology = grid.topology();
    let touch = |a, b| topology.distance(Metric::Chebyshev, a, b) == Fixed::ONE.millionths();
    let around = topology.dirs().iter().filter_map(|&dir| topology.step(from, dir));
    !touch(from, to)
        && around.filter(|&side| touch(side, to)).all(|side| grid.blocks(side, Blocks::Shots))
}

/// A cell that a shot or an area will hit.
#[derive(Clone, Debug, PartialEq)]
pub struct Danger {
    pub at: Point,
    pub tick: Tick,
    pub ability: Option<Id<Ability>>,
    pub source: Option<UnitId>,
    /// What its first effects would deal as things stand, leaving out rolls and formulas not yet read.
    pub damage: Fixed,
}

impl World {
    /// Whether a shot would hit a unit that it met, given the origin of its line and whom it has struck.
    #[inline(always)]
    pub(crate) fn is_mark(
        &self,
        (scope, origin, struck): (&Scope, Point, &[UnitId]),
        hits: &quarrel_rules::Filter,
        id: UnitId,
    ) -> bool {
        let cause = &scope.cause;
        // A shot leaves its user's cell freely, and can hit the user only after turning.
        let leaving = cause.source == Some(id) && origin == scope.from && !cause.ricochet;
        !leaving
            && self.fits(hits, cause, id)
            && !self[id].profile.untouchable
            && !struck.contains(&id)
    }

    /// Whether a shot would meet any unit that `counts` accepts.
    #[inline(always)]
    pub(crate) fn meets_any(
        &self,
        (from, to): (Point, Point),
        counts: impl Fn(UnitId) -> bool,
    ) -> bool {
        match &self.field {
            Some(field) if from == to => field.covers(to.into(), counts),
            Some(_) => self.first_on_line((from, to), counts).is_some(),
            None => {
                self.occupant(to).is_some_and(&counts)
                    || self.has_loose_units() && self.loose_at(to).any(counts)
            }
        }
    }

    /// The units that a shot meets as it goes from one place on its line to the next, in order, of
    /// those that `counts` accepts. On the plane, at most `most` of them.
    pub(crate) fn met_by_shot(
        &self,
        (from, to): (Point, Point),
        most: u32,
        counts: impl Fn(UnitId) -> bool,
    ) -> SmallVec<[(UnitId, Point); 2]> {
        let mut met = SmallVec::<[(UnitId, Point); 2]>::new();
        if self.field.is_none() {
            met.extend(self.occupant(to).filter(|&id| counts(id)).map(|id| (id, to)));
            if self.has_loose_units() {
                met.extend(self.loose_at(to).filter(|&id| counts(id)).map(|id| (id, to)));
            }
            return met;
        }
        while met.len() < most as usize
            && let Some(next) = self
                .first_on_line((from, to), |id| counts(id) && met.iter().all(|(old, _)| *old != id))
        {
            met.push(next);
        }
        met
    }

    /// A flight for a use that is aimed, given the numbers of its delivery.
    #[inline(always)]
    pub(crate) fn aim_flight(
        &self,
        ability: &Ability,
        scope: &Scope,
        [speed, range, bounces]: [Option<Fixed>; 3],
    ) -> Option<Flight> {
        Some(Flight {
            ray: Course::new(self.grid.topology(), scope.from, scope.aim)?,
            travelled: Fixed::ZERO,
            range: range.or_else(|| self.range(ability, scope)).map(|range| range.max(Fixed::ZERO)),
            speed: self.adjusted(Adjusted::Speed, ability, scope, speed?).max(Fixed::ZERO),
            bounces: bounces.map_or(0, Fixed::count),
        })
    }

    /// The cells that a projectile would cross if it were fired now, from its user's place or from
    /// another. `None` if the ability fires none, or its speed is a roll or a formula.
    pub fn preview_shot(
        &self,
        user: UnitId,
        ordered: Id<Ability>,
        target: Target,
        from: Option<Point>,
    ) -> Option<Vec<(Point, Tick)>> {
        let id = self.route(user, ordered);
        let (ability, mut scope) = (&self.rules[id], self.scope(user, id, None));
        let Delivery::Projectile(shot) = &ability.delivery else { return None };
        scope.from = from.unwrap_or(scope.from);
        self.point_at(ability, &mut scope, target).ok()?;
        let numbers = [Some(&shot.speed), shot.range.as_ref(), shot.bounces.as_ref()];
        let numbers = numbers.map(|value: Option<&Value>| self.peek(value?, &scope));
        Some(self.aim_flight(ability, &scope, numbers)?.forecast(self, self.next_flight()))
    }

    /// The next tick on which projectiles fly.
    pub fn next_flight(&self) -> Tick {
        self.state.flown.saturating_add(1)
    }

    /// Whether a team knows of a projectile: its own, or one that it sees.
    pub fn sees_projectile(&self, team: TeamId, shot: &Projectile) -> bool {
        shot.scope.cause.team == team || self.sees_place(team, shot.flight.ray.cell())
    }

    /// Every cell that a shot or an area will hit, units ignored. For a team, only those of others
    /// that it sees.
    pub fn danger(&self, team: Option<TeamId>) -> Vec<Danger> {
        let mut all = Vec::new();
        let mut add = |scope: &Scope, cells: Vec<(Point, Tick)>| {
            let (ability, source, damage) =
                (scope.cause.ability, scope.cause.source, self.threat(scope));
            all.extend(cells.into_iter().map(|(at, tick)| Danger {
                at,
                tick,
                ability,
                source,
                damage,
            }));
        };
        for shot in self.state.projectiles.iter().filter(|shot| !shot.spent) {
            if team.is_none_or(|team| {
                shot.scope.cause.team != team && self.sees_projectile(team, shot)
            }) {
                add(&shot.scope, shot.flight.forecast(self, self.next_flight()));
            }
        }
        for area in self.state.areas.iter().filter(|area| !area.spent) {
            if team.is_none_or(|team| area.scope.cause.team != team && self.sees_area(team, area)) {
                let listed = self.lists_cells(area.radius);
                let cells = if listed { self.cells_of(area) } else { vec![area.scope.aim] };
                let strikes = area.strikes().take(1 + 100 * HORIZON as usize / cells.len().max(1));
                add(
                    &area.scope,
                    strikes.flat_map(|t| cells.iter().map(move |&c| (c, t))).collect(),
                );
            }
        }
        all
    }

    /// The damage that a use would deal to one unit with no defences.
    pub fn threat(&self, scope: &Scope) -> Fixed {
        let Some(ability) = scope.cause.ability.map(|id| &self.rules[id]) else {
            return Fixed::ZERO;
        };
        let amounts = ability.effects.values().filter_map(|effect| {
            let EffectKind::Damage { amount, tags } = &effect.kind else { return None };
            let rolled = scope.rolled.iter().find(|(id, _)| *id == effect.id);
            let unread = || Some(self.dealt(&scope.cause, tags, self.peek(amount, scope)?));
            rolled.map_or_else(unread, |(_, amount)| *amount)
        });
        amounts.fold(Fixed::ZERO, |sum, amount| sum + amount)
    }
}
