//! Deciding when a journey needs a new way, and finding one.

use std::collections::BTreeMap;

use quarrel_rules::{Fixed, Ticks};
use quarrel_space::navigation::{Outlines, Route, Sketch};
use quarrel_space::{Metric, Mobility, Point, Vec2};

use super::bodies::Goals;
use super::journey::{Ending, Journey, Way};
use crate::space::roads::{self, MOST_WORK, Trip};
use crate::space::{Circle, Roads, Sides, nearby};
use crate::{TeamId, UnitId, World, perception};

/// Once a team's searches have done so much work on a tick, its other bodies wait for the next.
const WORK_PER_TEAM: u64 = 2_000_000;
/// A body looks at its present stretch once in so many ticks, and at its whole way once in so many.
const NEAR_LOOK: Ticks = 4;
const FAR_LOOK: Ticks = 16;
/// That is no more than so many stretches. A way with more is mended where it is barred, within so much
/// work, since planning all of it again would be dear.
const STRETCHES_IN_VIEW: usize = 64;
const WORK_TO_MEND: u64 = 100_000;
/// One that is waiting at the end of its way tries again after so many ticks.
const PATIENCE: Ticks = 32;
/// One that is held back plans round the bodies that stand within so many metres, besides its own size.
const STANDING_WITHIN: f64 = 12.0;
/// It looks no further along a way for a place that it can go straight to.
const PLACES_IN_VIEW: usize = 12;

/// Brings a journey up to date with where its body and its quarry are. It drops a way that no longer serves.
#[inline]
pub(super) fn review(world: &World, id: UnitId, journey: &mut Journey, roads: &Roads<'_>) {
    let was_held = journey.was_held;
    let (unit, radius) = (&world[id], world[id].derived.build().radius);
    if let Some(quarry) = journey.quarry
        && world[quarry].alive
        && perception::sees_unit_with(world, unit.team, Some(id), quarry)
    {
        journey.to = roads::near_side(world, quarry, unit.at);
    }
    let Some(way) = &mut journey.way else { return };
    let (here, to, age) =
        (Vec2::from(unit.at), Vec2::from(journey.to), world.tick().wrapping_sub(way.planned_on));
    let is_open = |(from, to): (Vec2, Vec2)| roads.is_open(radius, from, to);
    let looks = was_held || age.is_multiple_of(NEAR_LOOK);
    if way.toward != journey.to {
        let is_direct = way.places.len() == 1 && way.ending == Ending::Arrived && !way.is_strict;
        if is_direct && is_open((here, to)) {
            (way.places[0], way.toward) = (journey.to, journey.to);
        } else if (to - way.toward.into()).length() > radius.max((to - here).length() / 5.0) {
            journey.way = None;
            return;
        }
    }
    while let [.., after, next] = way.places[..]
        && looks
        && (!way.is_strict || was_held && (here - next.into()).length() < 2.0 * radius)
        && is_open((here, after.into()))
    {
        way.places.pop();
    }
    let legs = if age.is_multiple_of(FAR_LOOK) { STRETCHES_IN_VIEW } else { usize::from(looks) };
    let barred = way.legs(here).take(legs).position(|leg| !is_open(leg));
    if way.places.is_empty() && age >= PATIENCE
        || barred.is_some_and(|leg| !mend(world, id, way, leg, roads))
    {
        journey.way = None;
    }
}

/// Replaces the start of a long way, up to some places beyond a stretch. Returns whether it could.
#[cold]
fn mend(world: &World, id: UnitId, way: &mut Way, stretch: usize, roads: &Roads<'_>) -> bool {
    let kept = way.places.len().saturating_sub(stretch + PLACES_IN_VIEW);
    if kept < STRETCHES_IN_VIEW {
        return false;
    }
    let mut budget = WORK_TO_MEND;
    let route =
        roads.route(Trip::of(world, id, way.places[kept]), &Outlines::default(), &mut budget);
    if route.is_whole {
        way.places.truncate(kept);
        way.places.extend(route.places.iter().rev().map(|it| it.point()));
    }
    route.is_whole
}

/// Those that can take one way: their team, the place that they were aimed at, and their build.
type Party = (TeamId, Point, Mobility, bool, u64);

/// Plans one tick's ways.
#[derive(Default)]
pub(super) struct Planner {
    work: BTreeMap<TeamId, u64>,
    /// The way of the first of each party that had to turn.
    shared: BTreeMap<Party, Route>,
}

impl Planner {
    /// Gives a journey a way, unless its team has searched enough on this tick. Returns the work.
    pub fn plan(
        &mut self,
        world: &World,
        goals: &Goals,
        id: UnitId,
        journey: &mut Journey,
        roads: &Roads<'_>,
    ) -> u64 {
        let (team, build) = (world[id].team, world[id].derived.build());
        let (trip, mut budget) = (Trip::of(world, id, journey.to), MOST_WORK);
        let party = journey
            .party
            .map(|aim| (team, aim, build.mobility(), build.solid, build.radius.to_bits()));
        let shared = party.and_then(|it| self.shared.get(&it)).and_then(|it| join(trip, it, roads));
        let spent = self.work.entry(team).or_default();
        if shared.is_none() && *spent > WORK_PER_TEAM {
            return 0;
        }
        let route = shared.unwrap_or_else(|| roads.route(trip, &Outlines::default(), &mut budget));
        if let Some(party) = party.filter(|_| route.places.len() > 1) {
            self.shared.entry(party).or_insert_with(|| route.clone());
        }
        let ending = if route.is_whole || is_beside_quarry(world, journey, trip, &route) {
            Ending::Arrived
        } else {
            Ending::NoPath
        };
        let detour =
            route.places.last().filter(|_| journey.struggle.wants_detour).and_then(|&end| {
                Some(roads.route(
                    Trip { to: end, ..trip },
                    &standing_around(world, goals, id, journey)?,
                    &mut budget,
                ))
            });
        let (is_detour, planned_on) = (detour.is_some(), world.tick());
        let is_strict = is_detour || route.is_roundabout;
        let (route, ending) = match detour {
            Some(detour) if detour.is_whole => (detour, ending),
            Some(detour) => {
                (detour, if ending == Ending::Arrived { Ending::Blocked } else { ending })
            }
            None => (route, ending),
        };
        let mut places =
            smallvec::SmallVec::from_iter(route.places.iter().rev().map(|it| it.point()));
        if places.is_empty() {
            places.push(world[id].at);
        }
        journey.way = Some(Way { places, toward: journey.to, planned_on, ending, is_strict });
        journey.party = None;
        if is_detour || journey.struggle.stalls == 0 {
            journey.struggle.least_left = None;
        }
        *spent += MOST_WORK - budget;
        MOST_WORK - budget
    }
}

/// A way to a building ends at its wall.
fn is_beside_quarry(world: &World, journey: &Journey, trip: Trip, route: &Route) -> bool {
    journey.quarry.is_some_and(|it| world[it].derived.build().half.is_some())
        && route.places.last().is_some_and(|&end| (end - trip.to).length() <= 2.0 * trip.radius)
}

/// A way for a trip along the turns of another's, if it can go straight to those and from them.
fn join(trip: Trip, shared: &Route, roads: &Roads<'_>) -> Option<Route> {
    let (is_open, (_, turns)) =
        (|a, b| roads.is_open(trip.radius, a, b), shared.places.split_last()?);
    if !shared.is_roundabout && is_open(trip.from, trip.to) {
        return None;
    }
    let in_view = if shared.is_roundabout { 1 } else { PLACES_IN_VIEW };
    let first = turns.iter().take(in_view).rposition(|&it| is_open(trip.from, it))?;
    let last = (first.max(turns.len().saturating_sub(in_view))..turns.len())
        .find(|&it| is_open(turns[it], trip.to))?;
    Some(Route { places: [&turns[first..=last], &[trip.to]].concat(), is_whole: true, ..*shared })
}

/// The solid round bodies within so many metres of a place that a unit's team knows of, itself apart.
pub(super) fn bodies_near(world: &World, id: UnitId, centre: Point, metres: f64) -> Vec<UnitId> {
    let circle = Circle { centre, range: Fixed::from_f64(metres), metric: Metric::Euclidean };
    nearby::units_within(world, circle, Sides::All, |other| {
        let build = world[other].derived.build();
        other != id
            && build.solid
            && build.half.is_none()
            && perception::sees_unit_with(world, world[id].team, Some(id), other)
    })
}

/// The outlines of the bodies that stand around a unit, if any do.
fn standing_around(
    world: &World,
    goals: &Goals,
    id: UnitId,
    journey: &Journey,
) -> Option<Outlines> {
    let reach = (STANDING_WITHIN + 4.0 * world[id].derived.build().radius)
        * f64::from(journey.struggle.stalls.clamp(1, 4));
    let mut standing = bodies_near(world, id, world[id].at, reach);
    standing.retain(|&it| goals.of(it).is_none() && Some(it) != journey.quarry);
    // In the order of their places, so that the order of entry decides no tie.
    standing.sort_by_key(|&it| world[it].at);
    let mut sketch = Sketch::default();
    standing.iter().for_each(|&it| {
        sketch.add_shape(&roads::shape_of(world[it].at, world[it].derived.build()))
    });
    (!standing.is_empty()).then(|| sketch.finish())
}
