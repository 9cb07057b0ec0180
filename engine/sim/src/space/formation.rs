//! Where each unit of a group goes, when the group is sent to one place.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use quarrel_rules::Fixed;
use quarrel_space::{Metric, Point, Vec2, round};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Build, Circle, Roads};
use crate::tick::toss::{Toss, occasion};
use crate::{TeamId, UnitId, World, travel};

/// How far from an aim with no room to look for the middle of the formation.
const NEAR_THE_AIM: Fixed = Fixed::whole(12);
/// The search for one size of unit looks at this many places, and so many more for each unit.
const LEAST_SEARCH: usize = 1024;
const SEARCH_FOR_EACH: usize = 32;

/// A place for each of a team's units, in their order, and how many places were looked at.
///
/// The places are those with the shortest walks from the aim, so none lies just behind a wall. The
/// largest units are in the middle, and units of one size keep their arrangement. Only the units that
/// `stays` accepts are in the way.
pub(crate) fn spread(
    world: &World,
    team: TeamId,
    members: &[UnitId],
    aim: Point,
    stays: &dyn Fn(UnitId) -> bool,
) -> (Vec<Point>, u64) {
    let toss = Toss::new(world, occasion::FORMATION);
    let lot_of = |id: UnitId| toss.of_unit(world.units.lot(id));
    let Some(&first) = members.iter().min_by_key(|&&id| lot_of(id)) else { return (Vec::new(), 0) };
    let build = |member: usize| world[members[member]].derived.build();
    let drawn = |member: usize| world.space.drawn_at(world[members[member]].at);
    let mut sorted = Vec::from_iter(0..members.len());
    sorted.sort_by_cached_key(|&member| (sort_of(world, build(member)), lot_of(members[member])));
    let sum = sorted.iter().fold(Vec2::default(), |sum, &member| sum + drawn(member));
    let forward = world.space.drawn_at(aim) - sum * (1.0 / members.len() as f64);
    let mut site = Site {
        world,
        team,
        aim,
        stays,
        toss: toss.by(world.units.lot(first)),
        forward: forward.unit().unwrap_or(Vec2::along(f64::from(lot_of(first) % 360))),
        widest: sorted.iter().map(|&member| room_for(build(member))).fold(0.0, f64::max),
        most: LEAST_SEARCH + SEARCH_FOR_EACH * members.len(),
        taken: FxHashMap::default(),
        searched: 0,
    };
    let mut places = vec![aim; members.len()];
    for alike in sorted.chunk_by(|&a, &b| sort_of(world, build(a)) == sort_of(world, build(b))) {
        let found = site.take_places(build(alike[0]), alike.len());
        let mut found =
            Vec::from_iter(found.into_iter().map(|at| (site.turned(world.space.drawn_at(at)), at)));
        let mut units = Vec::from_iter(alike.iter().map(|&it| (site.turned(drawn(it)), it)));
        pair_off(&mut units, &mut found);
        for (&(_, member), &(_, at)) in units.iter().zip(&found) {
            places[member] = at;
        }
    }
    (places, site.searched)
}

/// Equal for units that fit in the same places, and lower for the larger.
fn sort_of(world: &World, build: Build) -> impl Ord + use<> {
    let [columns, rows] = build.footprint.0;
    let radius = if world.space.cells().is_some() { 0 } else { build.radius.to_bits() };
    (Reverse((columns * rows, columns, radius)), build.layer.0, build.solid, build.climb)
}

/// Half the metres between two such bodies in a formation.
fn room_for(build: Build) -> f64 {
    build.radius * 1.25 + 0.1
}

/// Puts two lists of one length in the same order, by halving both across the places' longer side.
fn pair_off(units: &mut [([f64; 2], usize)], places: &mut [([f64; 2], Point)]) {
    if places.len() < 2 {
        return;
    }
    let extent = |axis: usize| {
        let along = || places.iter().map(|(at, _)| at[axis]);
        along().fold(f64::MIN, f64::max) - along().fold(f64::MAX, f64::min)
    };
    let axis = usize::from(extent(1) > extent(0));
    let compare = |a: &[f64; 2], b: &[f64; 2]| {
        a[axis].total_cmp(&b[axis]).then(a[1 - axis].total_cmp(&b[1 - axis]))
    };
    units.sort_by(|a, b| compare(&a.0, &b.0));
    places.sort_by(|a, b| compare(&a.0, &b.0));
    let half = places.len() / 2;
    pair_off(&mut units[..half], &mut places[..half]);
    pair_off(&mut units[half..], &mut places[half..]);
}

/// The ground around an aim, as one team knows it.
struct Site<'a> {
    world: &'a World,
    team: TeamId,
    aim: Point,
    stays: &'a dyn Fn(UnitId) -> bool,
    toss: Toss,
    /// From the middle of the group toward the aim. Ranks and files follow it, and not the compass.
    forward: Vec2,
    /// The most room that any member needs.
    widest: f64,
    most: usize,
    /// The places given out, by cell, or on the plane by squares that are twice `widest` across.
    taken: FxHashMap<Point, Vec<(Point, Build)>>,
    searched: u64,
}

impl Site<'_> {
    /// How far forward and to the right a place is, in whole millimetres so that a rank is level.
    fn turned(&self, at: Vec2) -> [f64; 2] {
        let from_aim = at - self.world.space.drawn_at(self.aim);
        [self.forward, self.right()].map(|axis| round(from_aim.dot(axis) * 1000.0) + 0.0)
    }

    fn right(&self) -> Vec2 {
        Vec2::new(-self.forward.y, self.forward.x)
    }

    /// Exactly `count` places. Those that there is no room for are the aim itself.
    fn take_places(&mut self, build: Build, count: usize) -> Vec<Point> {
        let (world, mut found) = (self.world, Vec::new());
        let around =
            Circle { centre: self.aim, range: Some(NEAR_THE_AIM), metric: Metric::Euclidean };
        let roads = Roads::new(world, Some(self.team), build);
        let remembered =
            Vec::from_iter(travel::unseen_buildings(world, self.team).map(|it| it.bounds()));
        let is_building = |id: UnitId| world[id].derived.build().half.is_some() && (self.stays)(id);
        let is_open = |at: Point| {
            let place = Vec2::from(at);
            let is_built_on = |(min, max): &(Vec2, Vec2)| {
                build.solid
                    && (min.x..max.x).contains(&place.x)
                    && (min.y..max.y).contains(&place.y)
            };
            world.chart(Some(self.team)).passable(build, at)
                && world.space.in_the_way(build, at, is_building).is_none()
                && !remembered.iter().any(is_built_on)
                && roads.as_ref().is_none_or(|roads| roads.is_open(build.radius, place, place))
        };
        if let Some(middle) = world.space.nearest_where(around, self.toss, is_open) {
            self.flood(build, roads.as_ref(), middle, count, &mut found);
        }
        found.resize(count, self.aim);
        found
    }

    /// Goes outward by the shortest walks. A node is a cell, or on the plane a rank and a file.
    fn flood(
        &mut self,
        build: Build,
        roads: Option<&Roads<'_>>,
        middle: Point,
        count: usize,
        found: &mut Vec<Point>,
    ) {
        let (world, pitch) = (self.world, 2.0 * room_for(build));
        let (has_cells, forward, right) =
            (world.space.cells().is_some(), self.forward, self.right());
        let place = |node: Point| match has_cells {
            true => node,
            false => {
                let offset = forward * f64::from(node.x) + right * f64::from(node.y);
                (offset * pitch + middle.into()).point()
            }
        };
        let start = if has_cells { middle } else { Point::default() };
        let mut frontier = BinaryHeap::from([Reverse((0_u64, 0, start, start))]);
        let (mut reached, chart) = (FxHashSet::default(), world.chart(Some(self.team)));
        while found.len() < count
            && reached.len() < self.most
            && let Some(Reverse((walked, _, node, before))) = frontier.pop()
        {
            let at = place(node);
            let is_linked = || {
                roads.filter(|_| node != before).is_none_or(|roads| {
                    chart.passable(build, at)
                        && roads.is_open(build.radius, place(before).into(), at.into())
                })
            };
            if reached.contains(&node) || !is_linked() {
                continue;
            }
            reached.insert(node);
            self.searched += 8;
            if world.space.in_the_way(build, at, self.stays).is_none() && self.take(build, at) {
                found.push(at);
            }
            let mut offer = |next: Point, is_diagonal: bool| {
                if !reached.contains(&next) {
                    let walked = walked + if is_diagonal { 7 } else { 5 };
                    frontier.push(Reverse((walked, self.toss.of_place(next), next, node)));
                }
            };
            if has_cells {
                let steps =
                    world.space.dirs().iter().filter_map(|&it| chart.walkable(build, at, it));
                for next in steps {
                    offer(next, !world.space.within(Metric::Manhattan, at, next, Fixed::ONE));
                }
            } else {
                for (x, y) in (-1..=1).flat_map(|x| (-1..=1).map(move |y| (x, y))) {
                    offer(Point::new(node.x + x, node.y + y), x != 0 && y != 0);
                }
            }
        }
    }

    /// Gives a place out, unless it is too near to one that has been.
    fn take(&mut self, build: Build, at: Point) -> bool {
        let space = &self.world.space;
        let rivals = |key: Point| {
            let taken = self.taken.get(&key).into_iter().flatten();
            taken.filter(move |(_, other)| other.layer == build.layer || other.solid && build.solid)
        };
        let keys = if space.cells().is_some() {
            let cells = Vec::from_iter(build.footprint.cells(space.topology(), at));
            if cells.iter().any(|&cell| rivals(cell).next().is_some()) {
                return false;
            }
            cells
        } else {
            let Vec2 { x, y } = Vec2::from(at) * (0.5 / self.widest);
            let (x, y) = (x as i32, y as i32);
            let near = (x - 1..=x + 1).flat_map(|x| (y - 1..=y + 1).map(move |y| Point::new(x, y)));
            let is_too_near = |&(other_at, other): &(Point, Build)| {
                let gap = (Vec2::from(other_at) - at.into()).length();
                gap < 0.99 * (room_for(build) + room_for(other))
            };
            if near.flat_map(rivals).any(is_too_near) {
                return false;
            }
            vec![Point::new(x, y)]
        };
        for key in keys {
            self.taken.entry(key).or_default().push((at, build));
        }
        true
    }
}
