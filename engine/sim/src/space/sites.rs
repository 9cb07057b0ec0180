//! The pieces of terrain that change as one. On a grid a *site* is a cell. On the plane it is a square
//! metre or a whole obstacle, and the [`Point`] that stands for it is no place.

use std::ops::Range;

use quarrel_rules::{Fixed, Id, Terrain};
use quarrel_space::{Blocks, Figure, Metric, PER_METRE, Plane, Point, Topology, Vec2};

use super::{Chart, Circle, Cover, Sides, Space};
use crate::{UnitId, World};

/// The column and row of the square metre that a place is in.
pub(super) fn square_of(at: Point) -> Point {
    Point::new(at.x.div_euclid(PER_METRE), at.y.div_euclid(PER_METRE))
}

pub(super) fn middle_of_square(square: Point) -> Point {
    let along = |whole: i32| whole.saturating_mul(PER_METRE).saturating_add(PER_METRE / 2);
    Point::new(along(square.x), along(square.y))
}

/// The middles of the map's square metres within a range, row by row.
pub(super) fn squares_within(plane: &Plane, centre: Point, range: Fixed) -> Vec<Point> {
    let (at, reach, size) = (Vec2::from(centre), range.to_f64(), plane.size());
    let between = |middle: f64, side: f64| {
        (middle - reach).max(0.0) as i32..(middle + reach + 1.0).min(side) as i32
    };
    let all =
        between(at.y, size.y).flat_map(|y| between(at.x, size.x).map(move |x| Point::new(x, y)));
    let is_in_range =
        |&it: &Point| Topology::Plane.within(Metric::Euclidean, centre, it, range.millionths());
    all.map(middle_of_square).filter(is_in_range).collect()
}

impl Chart<'_> {
    /// The site at a place, unless that is off the map.
    #[inline]
    pub(crate) fn site_at(&self, at: Point) -> Option<Point> {
        match self.cells {
            Some(grid) => grid.contains(at).then_some(at),
            None => self.plane()?.site_at(at.into()),
        }
    }
}

impl World {
    /// The terrain that the scenario has at a site, if there is such a one.
    #[inline]
    pub(crate) fn original_terrain(&self, site: Point) -> Option<Id<Terrain>> {
        let (ground, obstacles) = (&self.scenario.ground, &self.scenario.obstacles);
        let Ok(x) = u32::try_from(site.x) else {
            let number = self.space.plane()?.terrain().obstacle_of(site)?;
            return Some(obstacles.get(number)?.terrain(&self.rules));
        };
        let y = usize::try_from(site.y).ok().filter(|_| x < ground.width)?;
        ground.terrain_of(y * ground.width as usize + x as usize)
    }

    /// If a site is an obstacle, its place among the shapes of the map's [drawing](Space::drawing).
    pub fn obstacle_drawn_for(&self, site: Point) -> Option<usize> {
        let plane = self.space.plane()?;
        let number = plane.terrain().obstacle_of(site)?;
        let count = || self.scenario.ground.rectangles(&self.rules).len();
        Some(plane.drawn_rectangles.get_or_init(count) + number)
    }

    /// Whether a unit sees any of a site within a range. On the plane that is its nearest part, or its middle.
    pub(crate) fn is_site_in_sight(&self, id: UnitId, site: Point, range: Fixed) -> bool {
        let (own, space) = (Cover::of(self, id), &self.space);
        let Some(plane) = space.plane().map(|it| it.terrain()) else {
            return own.any_part(space, |eye| eye.sees(self, site.into(), range));
        };
        let nearest = plane.nearest_in(site, own.at.into()).point();
        let sees = |place: Point| own.sees(self, place.into(), range);
        own.is_within(space, Metric::Euclidean, nearest.into(), range + own.span())
            && (sees(nearest) || sees(space.middle_of(site)) && site.x >= 0)
    }
}

impl Space {
    /// The place that stands for a site.
    pub fn middle_of(&self, site: Point) -> Point {
        self.around_site(site).centre
    }

    /// A circle that holds a site.
    pub(crate) fn around_site(&self, site: Point) -> Circle {
        let shape = self.plane().and_then(|plane| plane.terrain().shape_of(site));
        let (centre, range) = shape.map_or((site, 0.0), |shape| {
            let (min, max) = shape.bounds();
            (((min + max) * 0.5).point(), (max - min).length() / 2.0 + 1e-3)
        });
        Circle { centre, range: Fixed::from_f64(range), metric: Metric::Euclidean }
    }

    /// Runs of sites, in their own order, that hold all those within a range of a place.
    pub(crate) fn sites_near(&self, at: Point, range: Fixed) -> [Range<Point>; 2] {
        let x = if self.plane().is_some() { square_of(at).x } else { at.x };
        let columns = range.count().min(1 << 16) as i32 + 2;
        let from_column = |x: i32| Point::new(x.max(0), 0);
        [
            Point::new(i32::MIN, 0)..from_column(0),
            from_column(x - columns)..from_column(x + columns + 1),
        ]
    }

    /// Every unit that has a part in a site, in the order that they entered the match on the plane.
    pub(crate) fn units_on(&self, site: Point) -> Vec<UnitId> {
        let plane = match self {
            Self::Grid(grid) => {
                return grid.first_units_at(site, Sides::All, usize::MAX, |_| true).to_vec();
            }
            Self::Plane(plane) => plane,
        };
        let Some(shape) = plane.terrain().shape_of(site) else { return Vec::new() };
        let (min, max) = shape.bounds();
        // With a margin, so that a body which only just touches is judged as it is for room.
        let half = (max - min) * 0.5 + Vec2::new(1e-2, 1e-2);
        let near = plane.bodies().overlapping(Figure::rectangle((min + max) * 0.5, half));
        let inside = near.filter(|body| shape.overlaps_figure(&body.figure));
        let mut found = Vec::from_iter(inside.map(|body| body.item.id));
        found.sort_unstable();
        found
    }
}

/// A place in each site of the plane that a blast around a circle's centre may strike, and the place in
/// each that it has to get to: the near side of one that blocks.
pub(super) fn sites_struck(plane: &Plane, circle: Circle, source: Point) -> Vec<[Point; 2]> {
    let (centre, range) = (circle.centre, circle.range.unwrap_or_default());
    let own = plane.site_at(centre.into());
    let mut found = Vec::from_iter(own.map(|_| [centre; 2]));
    let level = plane.height_at(source.into());
    for middle in squares_within(plane, centre, range) {
        let (site, at) = (square_of(middle), Vec2::from(middle));
        if Some(site) != own && plane.site_at(at) == Some(site) {
            let blocks = plane.height_at(at) > level
                || !plane.fits(at, 0.0, quarrel_space::Stops::Line(Blocks::Shots));
            found.push([
                middle,
                if blocks { plane.nearest_in(site, source.into()).point() } else { middle },
            ]);
        }
    }
    for site in plane
        .obstacles_near(centre.into(), range.to_f64())
        .into_iter()
        .filter(|&it| Some(it) != own)
    {
        let edge = plane.nearest_in(site, centre.into());
        // The edge itself may be rounded to either side.
        let ways = (edge - centre.into()).unit().into_iter().map(|inward| inward * 2e-4);
        let ways = ways.chain((0..32).map(|n| Vec2::along(f64::from(n) * 11.25) * 2e-3));
        let inside =
            ways.map(|way| (edge + way).point()).find(|&at| plane.site_at(at.into()) == Some(site));
        found.extend(inside.map(|inside| [inside, edge.point()]));
    }
    found
}
