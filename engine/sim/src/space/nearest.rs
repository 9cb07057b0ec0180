//! Finding the nearest unit that will do, at a cost that does not grow with how many lie beyond it.

use std::sync::Arc;

use quarrel_rules::Fixed;
use quarrel_space::{Metric, PER_METRE, Point, PointTree, Tier, Topology, Vec2};

use super::plane::{Occupant, PlaneIndex};
use super::{Circle, Cover, Sides, Space};
use crate::tick::toss::Toss;
use crate::{UnitId, World};

/// Squares of these radii are looked through first, which is quicker than a search from the top of
/// an index when somebody is close by.
const CLOSE_BY: [i32; 3] = [1, 3, 8];

/// Within so many metres, the squares around a place are quicker to search than a list of places.
const CLOSE_ON_PLANE: Fixed = Fixed::whole(8);

/// Which of two places at one distance comes first.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Ties {
    /// A coin decides.
    Toss,
    /// The one that is nearer in a straight line, and then a coin.
    Straightest,
}

/// Where to look, and for whose units.
#[derive(Clone, Copy)]
pub(crate) struct Search {
    pub circle: Circle,
    pub sides: Sides,
    pub toss: Toss,
    pub ties: Ties,
}

/// The nearest living unit that `will_do` accepts. Of several at one place, a coin picks one.
///
/// If few of the sides' units will do, `far_places` may give the places of all that might. It is
/// asked only when nobody is found close by, and changes only how long the search takes.
#[inline]
pub(crate) fn find(
    world: &World,
    search: Search,
    far_places: impl FnOnce() -> Option<Arc<PointTree>>,
    will_do: &mut impl FnMut(UnitId) -> bool,
) -> Option<UnitId> {
    let (Search { circle, sides, .. }, topology) = (search, world.space.topology());
    let range = circle.range.unwrap_or(Fixed::MAX);
    let limit = topology.remoteness_within(circle.metric, range.millionths())?;
    let ranking =
        Ranking { topology, metric: circle.metric, centre: circle.centre, ties: search.ties };
    let mut best = Best { world, search, ranking, will_do, unit: None, already: None };
    let mut highest = u128::from(limit) << 64 | u128::from(u64::MAX);
    match &world.space {
        Space::Grid(grid) if let Some(both) = grid.index() => {
            let indexes = &both[..1 + usize::from(grid.has_stacks())];
            for radius in CLOSE_BY {
                let reach = Fixed::whole(radius.into()).min(range);
                let (min, max) = Circle { range: Some(reach), ..circle }.corners();
                let covered = topology.remoteness_within(circle.metric, reach.millionths())?;
                let mut within = highest.min(u128::from(covered) << 64 | u128::from(u64::MAX));
                for index in indexes {
                    index.cells.any_between(min, max, index.sets(sides), &mut |cell| {
                        best.visit(cell, &mut within);
                        false
                    });
                }
                if best.unit.is_some() || covered == limit {
                    return best.unit;
                }
                best.already = Some(covered);
            }
            let least = |min, max| ranking.least(min, max);
            let mut visit = |cell, highest: &mut u128| best.visit(cell, highest);
            // Those list a large unit only by its first cell.
            match (!world.rules.has_footprints).then(far_places).flatten() {
                Some(places) => places.best_first(&mut highest, &least, &mut visit),
                None => indexes.iter().for_each(|index| {
                    index.cells.best_first(index.sets(sides), &mut highest, &least, &mut visit);
                }),
            }
        }
        Space::Plane(plane) if world.rules.has_edges => {
            return nearest_edge(world, plane, search, best.will_do);
        }
        Space::Plane(plane) if plane.index().is_some() => {
            best.search_plane(plane, far_places, &mut highest);
        }
        _ => {
            for id in world.units.living().filter(|&id| sides.has(world[id].team)) {
                Cover::of(world, id).any(&world.space, |cell| {
                    best.visit(cell, &mut highest);
                    false
                });
            }
        }
    }
    best.unit
}

/// Gives each place a cost, of which the lowest wins: its remoteness, and then what breaks ties.
#[derive(Clone, Copy)]
struct Ranking {
    topology: Topology,
    metric: Metric,
    centre: Point,
    ties: Ties,
}

impl Ranking {
    /// A cost that no place between two corners is below.
    #[inline(always)]
    fn least(self, min: Point, max: Point) -> u128 {
        self.cost(|metric| self.topology.least_remoteness(metric, self.centre, min, max))
    }

    /// The cost of a place, before the coin.
    #[inline(always)]
    fn of(self, at: Point) -> u128 {
        self.cost(|metric| self.topology.remoteness(metric, self.centre, at))
    }

    #[inline(always)]
    fn cost(self, remoteness: impl Fn(Metric) -> u64) -> u128 {
        let straight = match self.ties {
            Ties::Toss => 0,
            Ties::Straightest => remoteness(Metric::Euclidean).min(u32::MAX.into()),
        };
        u128::from(remoteness(self.metric)) << 64 | u128::from(straight << 32)
    }
}

/// The best unit so far.
struct Best<'a, F> {
    world: &'a World,
    search: Search,
    ranking: Ranking,
    will_do: &'a mut F,
    unit: Option<UnitId>,
    /// No unit will do up to this remoteness.
    already: Option<u64>,
}

impl<F: FnMut(UnitId) -> bool> Best<'_, F> {
    /// Takes a unit at a place, if that costs no more than `highest` and one there will do.
    #[inline(always)]
    fn visit(&mut self, at: Point, highest: &mut u128) {
        let cost = self.ranking.of(at);
        if cost > *highest || Some((cost >> 64) as u64) <= self.already {
            return;
        }
        let cost = cost | u128::from(self.search.toss.of_place(at));
        let beats = |best: UnitId| cost < *highest || cost == *highest && at < self.world[best].at;
        if self.unit.is_none_or(beats)
            && let Some(unit) = self.pick_at(at)
        {
            (self.unit, *highest) = (Some(unit), cost);
        }
    }

    /// The first unit at a place that will do, going round from one that the coin picks.
    fn pick_at(&mut self, at: Point) -> Option<UnitId> {
        let (world, Search { sides, toss, .. }) = (self.world, self.search);
        let is_on_sides = |id: &UnitId| sides.has(world[*id].team);
        let on_plane: smallvec::SmallVec<[UnitId; 4]>;
        let solid = world.space.cells().and_then(|_| world.space.occupant(at)).filter(is_on_sides);
        let mut lists = smallvec::SmallVec::<[&[UnitId]; 4]>::new();
        match &world.space {
            Space::Grid(grid) if !grid.has_stacks() => {
                return solid.filter(|&id| (self.will_do)(id));
            }
            Space::Grid(grid) => {
                lists.extend([solid.as_slice()].into_iter().chain(grid.stacks_at(at, sides)))
            }
            Space::Plane(plane) => {
                let here =
                    plane.bodies().centred_at(at.into()).filter(|it| sides.has(it.item.team));
                let mut ids = smallvec::SmallVec::from_iter(here.map(|body| body.item.id));
                ids.sort_unstable();
                on_plane = ids;
                lists.push(&on_plane);
            }
        }
        let count: usize = lists.iter().map(|list| list.len()).sum();
        let (all, first) = (lists.iter().copied().flatten().copied(), toss.below(count.max(1)));
        all.clone().skip(first).chain(all.take(first)).find(|&id| (self.will_do)(id))
    }

    #[inline(never)]
    fn search_plane(
        &mut self,
        plane: &PlaneIndex,
        far_places: impl FnOnce() -> Option<Arc<PointTree>>,
        highest: &mut u128,
    ) {
        let (ranking, sides) = (self.ranking, self.search.sides);
        let is_close = self.search.circle.range.is_some_and(|range| range <= CLOSE_ON_PLANE);
        if !is_close && let Some(places) = far_places() {
            let least = |min, max| ranking.least(min, max);
            return places.best_first(highest, &least, &mut |at, highest| self.visit(at, highest));
        }
        for (tier, index) in plane.index().into_iter().flatten() {
            let least = |min, max| {
                let [min, max] = corners(tier, min, max);
                ranking.least(min, max)
            };
            index.cells.best_first(index.sets(sides), highest, &least, &mut |square, highest| {
                for body in tier.squares.list(square).iter().filter(|it| sides.has(it.item.team)) {
                    self.visit(body.figure.at.point(), highest);
                }
            });
        }
    }
}

/// The corners of some squares of a tier, a little wide so that rounding leaves no centre outside.
fn corners(tier: &Tier<Occupant>, min: Point, max: Point) -> [Point; 2] {
    let (.., side) = tier.squares.layout();
    let edge = |square: i32, margin: f64| {
        (f64::from(square) * side * f64::from(PER_METRE) + margin) as i32
    };
    [
        Point::new(edge(min.x, -2.0), edge(min.y, -2.0)),
        Point::new(edge(max.x + 1, 2.0), edge(max.y + 1, 2.0)),
    ]
}

/// [`find`], where the distance to a body may count from its edge.
#[inline(never)]
fn nearest_edge(
    world: &World,
    plane: &PlaneIndex,
    Search { circle, sides, toss, .. }: Search,
    will_do: &mut dyn FnMut(UnitId) -> bool,
) -> Option<UnitId> {
    let cost_of = |millionths: i64| u128::from(millionths.max(0) as u64) << 64;
    let mut highest =
        cost_of(circle.range.unwrap_or(Fixed::MAX).millionths()) | u128::from(u64::MAX);
    let (from, mut best) = (Cover::from(circle.centre), None);
    let mut visit = |id: UnitId, highest: &mut u128| {
        let gap = from.distance(&world.space, circle.metric, Cover::of(world, id));
        if cost_of(gap.millionths()) > *highest {
            return;
        }
        let coin = u128::from(toss.of_place(world[id].at)) << 32
            | u128::from(toss.of_unit(world.units.lot(id)));
        let cost = cost_of(gap.millionths()) | coin;
        if (cost < *highest || cost == *highest && best.is_none_or(|it| id < it)) && will_do(id) {
            (best, *highest) = (Some(id), cost);
        }
    };
    let Some(tiers) = plane.index() else {
        let units = world.units.living().filter(|&id| sides.has(world[id].team));
        units.for_each(|id| visit(id, &mut highest));
        return best;
    };
    for (tier, index) in tiers {
        let least = |min, max| {
            let ([min, max], at) = (corners(tier, min, max), circle.centre);
            let nearest = Point::new(at.x.clamp(min.x, max.x), at.y.clamp(min.y, max.y));
            let metres = (Vec2::from(nearest) - at.into()).length() - tier.widest - 1e-3;
            cost_of((metres * 1e6) as i64)
        };
        index.cells.best_first(index.sets(sides), &mut highest, &least, &mut |square, highest| {
            for body in tier.squares.list(square).iter().filter(|it| sides.has(it.item.team)) {
                visit(body.item.id, highest);
            }
        });
    }
    best
}
