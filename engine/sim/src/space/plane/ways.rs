//! The ways that scripts, brains and steps ask for on the plane.

use quarrel_rules::Fixed;
use quarrel_space::navigation::{Outlines, Route, Sketch};
use quarrel_space::{Metric, Point, Vec2};

use super::roads::{Roads, Trip, shape_of};
use crate::space::paths::{Advance, Goal};
use crate::space::{Circle, Sides, nearby};
use crate::{TeamId, UnitId, World, travel};

/// So many boxes and edges count as one cell of a search on a grid.
const WORK_PER_CELL: u64 = 16;
/// Bodies count up to so many metres beyond the circle that holds both ends of a way.
const AROUND_THE_WAY: f64 = 16.0;
/// Where a way gets into a goal is first looked for at this many places along each of its stretches.
const SAMPLES: u32 = 32;

/// Looks for one body's ways.
pub(crate) struct Wayfinder<'a> {
    world: &'a World,
    id: UnitId,
    roads: Roads<'a>,
}

impl<'a> Wayfinder<'a> {
    /// For ways to about `near`, round the buildings and standing bodies that `avoid` accepts. If it accepts
    /// the body itself, it also goes round the buildings that the team only remembers.
    pub fn new(
        world: &'a World,
        (id, team): (UnitId, Option<TeamId>),
        near: Point,
        avoid: impl Fn(UnitId) -> bool,
        budget: &mut u64,
    ) -> Option<Self> {
        let (build, mut sketch) = (world[id].derived.build(), Sketch::default());
        let roads = Roads::new(world, team, build)?;
        if build.solid {
            let (from, to) = (Vec2::from(world[id].at), Vec2::from(near));
            let range = Fixed::from_f64((to - from).length() / 2.0 + AROUND_THE_WAY);
            let circle =
                Circle { centre: ((from + to) * 0.5).point(), range, metric: Metric::Euclidean };
            let is_standing = |&it: &UnitId| {
                world[it].derived.build().half.is_none() && !travel::is_under_way(&world[it])
            };
            let round = nearby::units_within(world, circle, Sides::All, |it| is_standing(&it));
            for other in world.space.boxes().map(|it| it.id).chain(round) {
                let build = world[other].derived.build();
                if other != id && build.solid && avoid(other) {
                    sketch.add_shape(&shape_of(world[other].at, build));
                    *budget = budget.saturating_sub(1);
                }
            }
            if let Some(team) = team.filter(|_| avoid(id)) {
                travel::unseen_buildings(world, team).for_each(|shape| sketch.add_shape(&shape));
            }
        }
        Some(Self { world, id, roads: roads.among(sketch) })
    }

    fn route(&self, to: Point, budget: &mut u64) -> Route {
        let allowed = budget.saturating_mul(WORK_PER_CELL);
        let mut left = allowed;
        let route =
            self.roads.route(Trip::of(self.world, self.id, to), &Outlines::default(), &mut left);
        *budget -= (allowed - left).div_ceil(WORK_PER_CELL);
        route
    }

    /// The places at which the quickest way to a place turns, and then its end.
    pub fn to_place(&self, to: Point, budget: &mut u64) -> Option<Vec<Point>> {
        if to == self.world[self.id].at {
            return Some(Vec::new());
        }
        let route = self.route(to, budget);
        route.is_whole.then(|| route.places.iter().map(|it| it.point()).collect())
    }

    /// The way toward the middle of a goal as far as it first gets into it, or else to a place round it.
    pub fn to_goal(
        &self,
        mut goal: Goal<impl FnMut(Point) -> bool>,
        budget: &mut u64,
    ) -> Option<Vec<Point>> {
        let here = self.world[self.id].at;
        if (goal.accepts)(here) {
            return Some(Vec::new());
        }
        let route = self.route(goal.near, budget);
        first_part(here.into(), &route.places, &mut goal, budget).or_else(|| {
            let mut around = Vec::from_iter(ring(goal.near, 0.95 * goal.slack.to_f64()));
            around.sort_by_key(|&it| self.world.space.distance(Metric::Euclidean, here, it));
            let other = around.into_iter().find(|&it| (goal.accepts)(it))?;
            first_part(here.into(), &self.route(other, budget).places, &mut goal, budget)
        })
    }

    /// Where to aim a step at, to get into a goal or as near to it as it can.
    pub fn advance(&self, goal: &Goal<impl Fn(Point) -> bool>, budget: &mut u64) -> Advance {
        let (&Goal { near, slack, .. }, unit) = (goal, &self.world[self.id]);
        let mut way = match self.to_goal(Goal { near, slack, accepts: &goal.accepts }, budget) {
            Some(way) if way.is_empty() => return Advance::Arrived,
            Some(way) => way,
            None => self.route(near, budget).places.iter().map(|it| it.point()).collect(),
        };
        let (here, radius) = (Vec2::from(unit.at), unit.derived.build().radius);
        way.retain(|&it| (here - it.into()).length() > 0.01);
        // A step that passed an obstacle more closely than a way does would be stopped by it.
        let is_open = |it: &&Point| {
            self.roads.is_even() && self.roads.is_open(radius + 2e-3, here, (**it).into())
        };
        way.iter()
            .take_while(is_open)
            .last()
            .or(way.first())
            .map_or(Advance::NoWay, |&it| Advance::Step(it))
    }
}

/// Sixteen places at a distance from a centre.
pub(crate) fn ring(centre: Point, metres: f64) -> impl Iterator<Item = Point> {
    (0..16).map(move |n| (Vec2::from(centre) + Vec2::along(22.5 * f64::from(n)) * metres).point())
}

/// A way, as far as the first place of it that a goal accepts.
fn first_part(
    mut from: Vec2,
    places: &[Vec2],
    goal: &mut Goal<impl FnMut(Point) -> bool>,
    budget: &mut u64,
) -> Option<Vec<Point>> {
    let (middle, slack) = (Vec2::from(goal.near), goal.slack.to_f64());
    for (passed, &to) in places.iter().enumerate() {
        let (toward, length) = ((to - from).unit().unwrap_or_default(), (to - from).length());
        let (abreast, at) =
            ((middle - from).dot(toward), |metres: f64| (from + toward * metres).point());
        let (first, last) = ((abreast - slack).max(0.0), (abreast + slack).min(length));
        let step = (last - first) / f64::from(SAMPLES);
        let mut samples =
            (0..=SAMPLES).map(|n| first + step * f64::from(n)).filter(|_| step >= 0.0);
        *budget = budget.saturating_sub(if step >= 0.0 { SAMPLES.into() } else { 0 });
        if let Some(mut inside) = samples.find(|&it| (goal.accepts)(at(it))) {
            let mut outside = (inside - step).max(0.0);
            while inside - outside > 0.01 {
                let between = inside.midpoint(outside);
                *(if (goal.accepts)(at(between)) { &mut inside } else { &mut outside }) = between;
            }
            return Some(
                places[..passed].iter().map(|it| it.point()).chain([at(inside)]).collect(),
            );
        }
        from = to;
    }
    None
}
