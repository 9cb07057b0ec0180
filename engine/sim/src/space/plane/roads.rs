//! Where one body can go on the plane, as its team knows it.

use std::sync::Arc;

use quarrel_space::navigation::{Ground, Navigator, Outlines, Route, Sketch};
use quarrel_space::{Glide, Plane, Point, Shape, Vec2};

use crate::space::{Body, Build, Space};
use crate::{TeamId, UnitId, World, travel};

/// The most boxes and edges that one search looks at. Past that, it finds no way.
pub(crate) const MOST_WORK: u64 = 30_000_000;

/// The terrain and the buildings that are in one sort of body's way.
pub(crate) struct Roads<'a> {
    plane: &'a Plane,
    build: Build,
    terrain: Arc<Outlines>,
    buildings: Arc<Outlines>,
}

/// How many times longer than usual it takes a unit to cross the ground under it.
#[inline]
pub(crate) fn cost_under(world: &World, id: UnitId) -> f64 {
    let cost = |plane: &Plane| plane.cost_at(world[id].at.into(), world[id].derived.build().layer);
    world.chart(None).plane().map_or(1, cost).into()
}

/// The outline of a body.
pub(crate) fn shape_of(at: Point, build: Build) -> Shape {
    match build.half {
        Some(half) => Shape::between(Vec2::from(at) - half, Vec2::from(at) + half),
        None => Shape::Circle { centre: at.into(), radius: build.radius },
    }
}

impl<'a> Roads<'a> {
    /// As a team knows them, or else as they are. `None` on a grid.
    pub fn new(world: &'a World, team: Option<TeamId>, build: Build) -> Option<Self> {
        let plane = world.chart(team).plane()?;
        let buildings =
            if build.solid { travel::known_buildings(world, team) } else { Arc::default() };
        Some(Self { plane, build, terrain: plane.outlines(build.mobility()), buildings })
    }

    /// With these in the way, in place of the buildings.
    pub fn among(self, obstacles: Sketch) -> Self {
        Self { buildings: obstacles.finish().into(), ..self }
    }

    /// Whether it serves another body too, whatever its radius.
    pub fn suit(&self, build: Build) -> bool {
        (self.build.solid, self.build.mobility()) == (build.solid, build.mobility())
    }

    /// Whether a body can go straight from one place to another.
    #[inline]
    pub fn is_open(&self, radius: f64, from: Vec2, to: Vec2) -> bool {
        Navigator::new(&[&self.terrain, &self.buildings], radius, true, 0).is_open(from, to)
    }

    /// Whether the shortest way is always the quickest.
    pub fn is_even(&self) -> bool {
        let (least, most) = self.plane.cost_bounds(self.build.layer);
        least == most
    }

    /// Gives `visit` the direction and distance of each wall within `reach` of a place.
    #[inline]
    pub fn each_wall(&self, at: Vec2, reach: f64, mut visit: impl FnMut(Vec2, f64)) {
        self.terrain.each_wall(at, reach, &mut visit);
        self.buildings.each_wall(at, reach, visit);
    }

    /// The quickest way for a trip, with `others` in the way too. `budget` falls by its work.
    pub fn route(&self, trip: Trip, others: &Outlines, budget: &mut u64) -> Route {
        let layers = [&self.terrain, &self.buildings, others];
        let navigator = Navigator::new(&layers, trip.radius, trip.keeps_right, *budget);
        let mut route = navigator.route(trip.from, trip.to);
        if !self.is_even() {
            let (layer, plane) = (self.build.layer, self.plane);
            let ground = Ground {
                cost_at: |at| plane.cost_at(at, layer),
                least: plane.cost_bounds(layer).0,
            };
            route = navigator.quicker_route(trip.from, &route, &ground).unwrap_or(route);
        }
        *budget = budget.saturating_sub(navigator.work());
        route
    }
}

/// A body's wish to get somewhere.
#[derive(Clone, Copy)]
pub(crate) struct Trip {
    pub from: Vec2,
    pub to: Vec2,
    pub radius: f64,
    /// The side that it takes of two ways that are as short.
    pub keeps_right: bool,
}

impl Trip {
    pub fn of(world: &World, id: UnitId, to: Point) -> Self {
        let keeps_right =
            crate::tick::toss::Toss::lasting(world).by(world.units.lot(id)).below(2) == 0;
        let radius = world[id].derived.build().radius;
        Self { from: world[id].at.into(), to: to.into(), radius, keeps_right }
    }
}

/// Where a body that slides along terrain and buildings would end up, whatever other bodies are there.
pub(crate) fn slide(world: &World, body: &Body, by: Vec2) -> Glide<UnitId> {
    match &world.space {
        Space::Plane(plane) => {
            plane.glide(body, by, true, |id| world[id].derived.build().half.is_some())
        }
        Space::Grid(_) => Glide { to: body.at, met: None },
    }
}

/// Where to head for to get from a place to a unit: its centre, or the nearest place of its box.
pub(crate) fn near_side(world: &World, id: UnitId, from: Point) -> Point {
    let Some(half) = world[id].derived.build().half else { return world[id].at };
    let (centre, line) = (Vec2::from(world[id].at), Vec2::from(from) - world[id].at.into());
    (centre + Vec2::new(line.x.clamp(-half.x, half.x), line.y.clamp(-half.y, half.y))).point()
}

/// Gives `visit` each body that has any part within `reach` of a place, and perhaps others.
pub(crate) fn each_body_near(world: &World, at: Vec2, reach: f64, mut visit: impl FnMut(UnitId)) {
    if let Space::Plane(plane) = &world.space {
        plane.bodies().near(at, reach).for_each(|entry| visit(entry.item.id));
    }
}
