//! The straight line of a shot, in any space.

use quarrel_rules::Fixed;
use quarrel_space::{Blocks, Figure, Plane, Point, Ray, Sweep, Vec2};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::UnitId;
use crate::space::{Sides, Space};

/// A line from one place through another, and how far along it a shot is.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Course(pub(in crate::space) Line);

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(in crate::space) enum Line {
    Grid(Ray),
    Plane { origin: Point, through: Point, at: Point },
}

impl Course {
    /// `None` if `through` gives it no direction.
    #[inline]
    pub(crate) fn new(space: &Space, origin: Point, through: Point) -> Option<Self> {
        let line = match space {
            Space::Grid(_) => Line::Grid(Ray::new(space.topology(), origin, through)?),
            Space::Plane(_) if origin == through => return None,
            Space::Plane(_) => Line::Plane { origin, through, at: origin },
        };
        Some(Self(line))
    }

    #[inline]
    pub fn origin(&self) -> Point {
        match &self.0 {
            Line::Grid(ray) => ray.origin(),
            Line::Plane { origin, .. } => *origin,
        }
    }

    pub fn through(&self) -> Point {
        match &self.0 {
            Line::Grid(ray) => ray.through(),
            Line::Plane { through, .. } => *through,
        }
    }

    /// The cell that the shot is in, or its place on the plane.
    #[inline]
    pub fn at(&self) -> Point {
        match &self.0 {
            Line::Grid(ray) => ray.cell(),
            Line::Plane { at, .. } => *at,
        }
    }

    /// Where a shot that a wall has stopped strikes it: on a grid the wall's cell, unless it has run
    /// into a seam.
    pub(crate) fn impact(&self, space: &Space) -> Point {
        let Line::Grid(mut ray) = self.0 else { return self.at() };
        let next = ray.advance(i64::MAX).map(|crossing| crossing.cell);
        let (chart, Some(grid)) = (space.chart(), space.cells()) else { return self.at() };
        let blocks = chart.barrier(grid, ray.origin(), ray.through(), Blocks::Shots);
        next.filter(|&cell| blocks(cell)).unwrap_or(self.at())
    }

    /// A place in the terrain that has stopped a shot, if any has.
    pub(crate) fn terrain_struck(&self, space: &Space) -> Option<Point> {
        /// Further than a shot ends from what it meets, and than rounding moves a place.
        const AROUND: f64 = 0.01;
        const INWARD: f64 = 2e-4;
        let Some(plane) = space.chart().plane() else {
            return Some(self.impact(space)).filter(|&cell| cell != self.at());
        };
        let origin = Vec2::from(self.origin());
        let toward = (Vec2::from(self.through()) - origin).unit()?;
        let from =
            origin + toward * ((Vec2::from(self.at()) - origin).dot(toward) - AROUND).max(0.0);
        let sweep = Sweep { from, toward, distance: 2.0 * AROUND, radius: 0.0 };
        let wall = plane.first_on_line(&sweep, Blocks::Shots, self.level(plane))?;
        Some((sweep.at(wall.distance + INWARD) - wall.normal * INWARD).point())
    }

    /// On the plane, the height above which ground stops it.
    #[inline]
    pub(in crate::space) fn level(&self, plane: &Plane) -> i32 {
        let (origin, through) = (Vec2::from(self.origin()), Vec2::from(self.through()));
        // A shot along a bearing is aimed at no ground, but only at a place a kilometre on.
        let is_aimed = !plane.is_flat() && ((through - origin).length() - 1000.0).abs() > 1e-3;
        plane.level(origin, if is_aimed { through } else { origin })
    }

    /// The unit that has stopped a shot as a wall would, if one has.
    pub(crate) fn screen_struck(&self, space: &Space) -> Option<UnitId> {
        let Line::Plane { origin, at, .. } = self.0 else {
            let cell = Some(self.impact(space)).filter(|&cell| cell != self.at())?;
            return space.screen_at(cell, Blocks::Shots);
        };
        let near = space.screens().touching(at, 2.0 * super::chart::SET_BACK, Blocks::Shots);
        let distance = |it: &Figure| (it.nearest(at.into()) - at.into()).length();
        near.filter(|(_, figure)| !figure.covers(origin.into()))
            .min_by(|a, b| distance(&a.1).total_cmp(&distance(&b.1)).then(a.0.cmp(&b.0)))
            .map(|(id, _)| id)
    }

    /// Whether another line leads more than a right angle away from this one.
    pub(crate) fn turns_back_on(&self, other: &Self) -> bool {
        if let (Line::Grid(own), Line::Grid(other)) = (&self.0, &other.0) {
            return own.is_against(other);
        }
        let [(x, y), (other_x, other_y)] = [self, other].map(|course| {
            let (from, to) = (course.origin(), course.through());
            (i64::from(to.x) - i64::from(from.x), i64::from(to.y) - i64::from(from.y))
        });
        x * other_x + y * other_y < 0
    }

    /// Puts the shot where it has struck. On a grid it is in that cell already.
    pub(crate) fn stop_at(&mut self, place: Point) {
        if let Line::Plane { at, .. } = &mut self.0 {
            *at = place;
        }
    }

    /// Its exact place, for drawing.
    pub(in crate::space) fn position(&self, travelled: Fixed) -> (f64, f64) {
        match &self.0 {
            Line::Grid(ray) => ray.position(travelled.millionths()),
            Line::Plane { at, .. } => (Vec2::from(*at).x, Vec2::from(*at).y),
        }
    }
}

/// Part of a shot's flight. On a grid it meets only what is in the cell that it enters.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stretch {
    pub from: Point,
    pub to: Point,
}

impl Stretch {
    /// Whether a shot would meet something that stood at a place.
    pub fn passes(self, space: &Space, at: Point, build: crate::space::Build) -> bool {
        let way = Vec2::from(self.to) - self.from.into();
        match (space, way.unit()) {
            (Space::Plane(_), Some(toward)) => {
                let sweep =
                    Sweep { from: self.from.into(), toward, distance: way.length(), radius: 0.0 };
                build.figure(at).contact(&sweep).is_some()
            }
            _ => self.to == at,
        }
    }

    /// Whether a shot would meet any unit that `counts` accepts, which are all on `sides`.
    #[inline(always)]
    pub fn meets_any(self, space: &Space, sides: Sides, counts: impl Fn(UnitId) -> bool) -> bool {
        match space {
            Space::Plane(plane) if self.from == self.to => plane.covers(self.to.into(), counts),
            Space::Plane(plane) => {
                plane.first_on_line(self.from, self.to, |_| (), counts).is_some()
            }
            Space::Grid(grid) => {
                let stacked = || grid.stacks_at(self.to, sides).flatten().any(|&id| counts(id));
                grid.solid_at(self.to).is_some_and(&counts) || grid.has_stacks() && stacked()
            }
        }
    }

    /// The first `most` such units that it meets, in order, and where. In a cell, the solid one
    /// comes first, and then the others by team. `ties` settles what the line does not.
    pub fn units_met(
        self,
        space: &Space,
        ties: impl Fn(UnitId) -> u32,
        sides: Sides,
        most: u32,
        counts: impl Fn(UnitId) -> bool,
    ) -> SmallVec<[(UnitId, Point); 2]> {
        let mut met = SmallVec::<[(UnitId, Point); 2]>::new();
        match space {
            Space::Grid(grid) => {
                let mut stacks = SmallVec::<[_; 2]>::from_iter(grid.stacks_at(self.to, sides));
                stacks.sort_by_key(|stack| stack.first().copied().map(&ties));
                let all =
                    grid.solid_at(self.to).into_iter().chain(stacks.into_iter().flatten().copied());
                met.extend(
                    all.filter(|&id| counts(id)).take(most as usize).map(|id| (id, self.to)),
                );
            }
            Space::Plane(plane) => {
                while met.len() < most as usize {
                    let is_new = |id| counts(id) && met.iter().all(|(old, _)| *old != id);
                    let Some(next) = plane.first_on_line(self.from, self.to, &ties, is_new) else {
                        break;
                    };
                    met.push(next);
                }
            }
        }
        met
    }
}
