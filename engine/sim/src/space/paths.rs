//! The cheapest ways across the map. On the plane, a way lists the places at which it turns.

use super::plane::Wayfinder;
use super::{Fares, Roads};
use quarrel_rules::{Ability, Fixed, Id};
use quarrel_space::{Coin, Metric, Point, Walker};
use rustc_hash::FxHashMap;

use crate::tick::toss::Toss;
use crate::{Target, TeamId, UnitId, World, ability};

/// Looks for one unit's ways. `budget` falls by one for each cell that a search looks at.
pub struct Pathfinder<'a, F> {
    chart: super::Chart<'a>,
    world: &'a World,
    id: UnitId,
    coin: Coin,
    /// Accepts the units to go round.
    avoid: F,
    /// What its steps cost, where there is more to that than terrain.
    fares: Option<Fares<'a>>,
}

/// The cells that a search may end in: those that `accepts` does, all within `slack` of `near`.
pub struct Goal<F> {
    pub near: Point,
    pub slack: Fixed,
    pub accepts: F,
}

/// What a unit can do toward a goal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Advance {
    /// Aim a step at this place.
    Step(Point),
    /// It is there.
    Arrived,
    /// It can get no further while this unit stays where it is.
    Behind(UnitId),
    /// It is as near as terrain allows.
    NoWay,
}

/// The cells from which `target` is in the reach of a unit's ability, as far as a team can tell.
pub fn into_reach(
    world: &World,
    (id, ability): (UnitId, Id<Ability>),
    target: Target,
    asker: TeamId,
) -> Option<Goal<impl Fn(Point) -> bool>> {
    let near = match target {
        Target::Unit(unit) => world[unit].at,
        Target::Point(point) => point,
        Target::None | Target::Dir(_) => return None,
    };
    let range = ability::range_of(world, id, ability).unwrap_or(Fixed::MAX);
    let span = |id| Fixed::from(super::Cover::of(world, id).footprint.span());
    let range =
        range + span(id) + if let Target::Unit(unit) = target { span(unit) } else { Fixed::ZERO };
    let slack = range.clamp(Fixed::ZERO, world.limits.map_side.into());
    let accepts = move |cell| {
        world.space.within(Metric::Chebyshev, cell, near, range)
            && ability::can_reach_from(world, (id, ability), target, cell, asker).is_ok()
    };
    Some(Goal { near, slack, accepts })
}

/// On the plane, the nearest place from which a unit reaches a target at `centre`, of those that are
/// `shortfall` further from it than the unit is, and a little more.
pub(crate) fn place_in_reach(
    world: &World,
    (id, ability): (UnitId, Id<Ability>),
    target: Target,
    centre: Point,
    shortfall: Fixed,
) -> Option<Point> {
    let (unit, distance) = (&world[id], |a, b| world.space.distance(Metric::Euclidean, a, b));
    let (chart, spare) =
        (world.chart(Some(unit.team)), if shortfall > Fixed::ZERO { 0.1 } else { 0.0 });
    let will_do = |&at: &Point| {
        chart.passable(unit.derived.build(), at)
            && ability::can_reach_from(world, (id, ability), target, at, unit.team).is_ok()
    };
    let around =
        super::plane::ring(centre, (distance(centre, unit.at) + shortfall).to_f64() + spare);
    around
        .filter(will_do)
        .min_by_key(|&at| (distance(unit.at, at), Toss::lasting(world).of_place(at)))
}

/// On the plane, the places so many metres from a unit that it could go straight to.
pub(crate) fn places_around(world: &World, id: UnitId, metres: f64) -> Vec<Point> {
    let (unit, build) = (&world[id], world[id].derived.build());
    let Some(roads) = Roads::new(world, Some(unit.team), build) else { return Vec::new() };
    let is_open = |&to: &Point| roads.is_open(build.radius, unit.at.into(), to.into());
    super::plane::ring(unit.at, metres).filter(is_open).collect()
}

impl<'a, F: Fn(UnitId) -> bool> Pathfinder<'a, F> {
    /// Of equally good ways, it finds the same one on every tick.
    pub fn new(fares: Fares<'a>, avoid: F) -> Self {
        let (world, id) = (fares.world, fares.unit());
        let coin = Toss::lasting(world).by(world.units.lot(id)).coin();
        Self { chart: fares.chart(), world, id, coin, avoid, fares: fares.for_paths() }
    }

    /// With another coin for equally good ways.
    pub(crate) fn tossing(self, coin: Coin) -> Self {
        Self { coin, ..self }
    }

    /// The cheapest way to a cell.
    pub fn to_cell(&self, to: Point, budget: &mut u64) -> Option<Vec<Point>> {
        let unit = &self.world[self.id];
        if let Some(finder) = self.on_plane(to, budget) {
            return finder.to_place(to, budget);
        }
        // The search would flood all that it can reach to learn this.
        if to != unit.at
            && (!self.chart.passable(unit.derived.build(), to) || self.blocker(to).is_some())
        {
            return None;
        }
        self.to_goal(Goal { near: to, slack: Fixed::ZERO, accepts: |cell| cell == to }, budget)
    }

    /// The way to whichever cell of a goal is the cheapest to reach.
    pub fn to_goal(
        &self,
        goal: Goal<impl FnMut(Point) -> bool>,
        budget: &mut u64,
    ) -> Option<Vec<Point>> {
        if let Some(finder) = self.on_plane(goal.near, budget) {
            return finder.to_goal(goal, budget);
        }
        self.search(goal, |cell| self.blocker(cell).is_some(), budget)
    }

    /// The next step toward a goal. With no way there, it goes as far as it can along the way that it
    /// would take if no unit were in it, which ends as near to the goal as terrain allows. Each of its
    /// searches may look at `most` cells, and adds those to `searched`.
    pub(crate) fn advance(
        &self,
        goal: &Goal<impl Fn(Point) -> bool>,
        most: u64,
        searched: &mut u64,
    ) -> Advance {
        let &Goal { near, slack, .. } = goal;
        let Some(walker) = self.walker() else {
            let advance = |left: &mut u64| Some(self.on_plane(near, left)?.advance(goal, left));
            return counting(10 * most, searched, advance).unwrap_or(Advance::NoWay);
        };
        let mut reached = Vec::new();
        let accepts = |cell| {
            reached.push(cell);
            (goal.accepts)(cell)
        };
        if let Some(way) =
            counting(most, searched, |left| self.to_goal(Goal { near, slack, accepts }, left))
        {
            return way.first().map_or(Advance::Arrived, |&cell| Advance::Step(cell));
        }
        let way = self.way_through_units(walker, goal, most, searched);
        let places = FxHashMap::from_iter(way.iter().zip(0_usize..));
        let furthest = reached.iter().filter_map(|cell| places.get(cell)).max();
        let there = furthest
            .and_then(|&place| counting(most, searched, |left| self.to_cell(way[place], left)));
        match (there.as_deref(), way.first()) {
            (Some([next, ..]), _) => Advance::Step(*next),
            (_, Some(&next)) => self.blocker(next).map_or(Advance::Step(next), Advance::Behind),
            (_, None) => Advance::NoWay,
        }
    }

    fn way_through_units(
        &self,
        walker: Walker<'_>,
        goal: &Goal<impl Fn(Point) -> bool>,
        most: u64,
        searched: &mut u64,
    ) -> Vec<Point> {
        let (&Goal { near, slack, .. }, here) = (goal, self.world[self.id].at);
        let mut nearest = here;
        let accepts = |cell| {
            if walker.gap(cell, near) < walker.gap(nearest, near) {
                nearest = cell;
            }
            (goal.accepts)(cell)
        };
        let whole = counting(most, searched, |left| {
            self.search(Goal { near, slack, accepts }, |_| false, left)
        });
        whole
            .or_else(|| {
                let goal =
                    Goal { near: nearest, slack: Fixed::ZERO, accepts: |cell| cell == nearest };
                counting(most, searched, |left| self.search(goal, |_| false, left))
            })
            .unwrap_or_default()
    }

    fn search(
        &self,
        Goal { near, slack, accepts }: Goal<impl FnMut(Point) -> bool>,
        occupied: impl Fn(Point) -> bool,
        budget: &mut u64,
    ) -> Option<Vec<Point>> {
        if let Some(fares) = &self.fares {
            return fares.way(Goal { near, slack, accepts }, occupied, self.coin, budget);
        }
        let from = self.world[self.id].at;
        self.walker()?.path_to_any(from, near, slack.millionths(), occupied, accepts, budget)
    }

    fn on_plane(&self, near: Point, budget: &mut u64) -> Option<Wayfinder<'a>> {
        self.chart.plane()?;
        Wayfinder::new(self.world, (self.id, self.chart.team()), near, &self.avoid, budget)
    }

    fn walker(&self) -> Option<Walker<'a>> {
        let world = self.world;
        self.chart.walker(world[self.id].derived.build(), world.rules.game.diagonals, self.coin)
    }

    #[inline]
    fn blocker(&self, cell: Point) -> Option<UnitId> {
        let counts = |other| other != self.id && (self.avoid)(other);
        self.world.space.in_the_way(self.world[self.id].derived.build(), cell, counts)
    }
}

/// Runs a search of at most so many cells, and adds those that it looks at to `searched`.
fn counting<R>(most: u64, searched: &mut u64, search: impl FnOnce(&mut u64) -> R) -> R {
    let mut left = most;
    let found = search(&mut left);
    *searched += most - left;
    found
}
