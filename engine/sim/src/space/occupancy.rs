//! Who stands where, and where there is room.

use super::grid::GridSpace;
use quarrel_rules::{Fixed, UnitType};
use quarrel_space::{Figure, Footprint, Layer, Metric, Mobility, Point, Stops, Vec2};

use super::{Circle, Cover, PlaneIndex, Sides, Space};
use crate::tick::toss::Toss;
use crate::{TeamId, UnitId};

/// What decides where a unit fits.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Build {
    pub solid: bool,
    /// These two change with what the unit is granted.
    pub blocks_sight: bool,
    pub blocks_shots: bool,
    pub layer: Layer,
    pub footprint: Footprint,
    /// The most that a step may rise or fall, unless all ground is level.
    pub climb: Option<u16>,
    /// In metres. For a box, that of the circle round it. Grids ignore it.
    pub radius: f64,
    /// Half of the width and height of a box.
    pub half: Option<Vec2>,
}

impl Build {
    pub fn of(kind: &UnitType) -> Self {
        let half = kind.hull.is_box().then(|| Vec2::from(kind.hull.half));
        let radius = half.map_or(kind.body.radius.to_f64(), Vec2::length);
        let (footprint, climb) = (kind.cells, kind.climb_limit);
        Self {
            solid: kind.solid,
            layer: Layer(kind.layer_index),
            footprint,
            climb,
            radius,
            half,
            ..Self::default()
        }
    }

    /// The ground that it takes up at a place on the plane.
    #[inline]
    pub fn figure(self, at: Point) -> Figure {
        match self.half {
            Some(half) => Figure::rectangle(at.into(), half),
            None => Figure::circle(at.into(), self.radius),
        }
    }

    #[inline(always)]
    pub(crate) fn mobility(self) -> Mobility {
        Mobility { layer: self.layer, footprint: self.footprint, climb: self.climb }
    }
}

/// All that space knows of a unit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Body {
    pub id: UnitId,
    pub at: Point,
    pub team: TeamId,
    pub build: Build,
    /// It has a `touched` hook.
    pub feels_touch: bool,
}

impl Space {
    /// Puts a unit on the map. Only the store of units calls this and [`Space::remove`].
    #[inline(always)]
    pub(crate) fn add(&mut self, body: &Body) {
        if body.build.is_screen() {
            self.note_screen(body, true);
        }
        match self {
            Self::Grid(grid) if body.build.footprint.is_large() => {
                grid.each_cell(body, GridSpace::add)
            }
            Self::Grid(grid) => grid.add(body),
            Self::Plane(plane) => plane.add(body),
        }
    }

    /// Takes a unit off the map. `body` is as it was added.
    #[inline(always)]
    pub(crate) fn remove(&mut self, body: &Body) {
        if body.build.is_screen() {
            self.note_screen(body, false);
        }
        match self {
            Self::Grid(grid) if body.build.footprint.is_large() => {
                grid.each_cell(body, GridSpace::remove)
            }
            Self::Grid(grid) => grid.remove(body),
            Self::Plane(plane) => plane.remove(body),
        }
    }

    /// Moves a unit. `body` is as it was added.
    #[inline(always)]
    pub(crate) fn shift(&mut self, body: &Body, to: Point) {
        if let Self::Plane(plane) = self
            && plane.nudge(body, to)
        {
            return;
        }
        self.remove(body);
        self.add(&Body { at: to, ..*body });
    }

    /// The bodies that are boxes, in the order that they entered the match.
    pub fn boxes(&self) -> impl Iterator<Item = &Body> {
        self.plane().into_iter().flat_map(PlaneIndex::boxes)
    }

    /// A number that changes whenever those do. It is no part of a snapshot.
    pub fn box_changes(&self) -> u64 {
        self.plane().map_or(0, PlaneIndex::box_changes)
    }

    /// The solid unit in a cell, or whose body covers a place on the plane.
    #[inline(always)]
    pub fn occupant(&self, at: Point) -> Option<UnitId> {
        match self {
            Self::Grid(grid) => grid.solid_at(at),
            Self::Plane(plane) => plane.solid_overlapping(Figure::circle(at.into(), 0.0), |_| true),
        }
    }

    /// The first unit at a place that `counts` accepts. A solid one comes before any other.
    pub fn first_unit_at(&self, at: Point, counts: impl Fn(UnitId) -> bool) -> Option<UnitId> {
        match self {
            Self::Grid(grid) => grid.first_units_at(at, Sides::All, 1, counts).first().copied(),
            Self::Plane(plane) => {
                let covering = plane.overlapping(Figure::circle(at.into(), 0.0));
                let mut here = Vec::from_iter(covering.map(|body| (!body.solid, body.id)));
                here.sort_unstable();
                here.into_iter().map(|(_, id)| id).find(|&id| counts(id))
            }
        }
    }

    /// Whether [`Space::first_unit_at`] would find one.
    #[inline]
    pub(crate) fn is_anyone_at(&self, at: Point, counts: impl Fn(UnitId) -> bool) -> bool {
        super::Stretch { from: at, to: at }.meets_any(self, Sides::All, counts)
    }

    /// Whether terrain lets something stand at a place.
    #[inline(always)]
    pub fn passable(&self, build: Build, at: Point) -> bool {
        match self {
            Self::Grid(grid) => grid.terrain().fits(at, build.mobility()),
            Self::Plane(plane) => {
                plane.terrain().has_room_for(&build.figure(at), Stops::Movement(build.layer))
            }
        }
    }

    #[inline(always)]
    pub(crate) fn occupants(&self) -> Occupants<'_> {
        Occupants::new(self)
    }

    /// The unit that keeps something out of a place, of those that `counts` accepts.
    #[inline(always)]
    pub fn in_the_way(
        &self,
        build: Build,
        at: Point,
        counts: impl Fn(UnitId) -> bool,
    ) -> Option<UnitId> {
        match self {
            _ if !build.solid => None,
            Self::Grid(grid) if build.footprint.is_large() => {
                grid.solid_under(build.footprint, at, &counts)
            }
            Self::Grid(grid) => grid.solid_at(at).filter(|&id| counts(id)),
            Self::Plane(plane) => plane.solid_overlapping(build.figure(at), counts),
        }
    }

    /// Whether something could stand at a place, with only the units that `counts` accepts in its way.
    #[inline(always)]
    pub fn has_room(&self, build: Build, at: Point, counts: impl Fn(UnitId) -> bool) -> bool {
        self.passable(build, at) && self.in_the_way(build, at, counts).is_none()
    }

    /// Like [`Space::nearest_where`], but a circle that is centred on `user`'s box counts from its edge.
    pub(crate) fn nearest_around(
        &self,
        user: Option<Cover>,
        circle: Circle,
        toss: Toss,
        will_do: impl Fn(Point) -> bool,
    ) -> Option<Point> {
        let Some(building) = user.filter(|it| it.hull.is_box() && it.at == circle.centre) else {
            return self.nearest_where(circle, toss, will_do);
        };
        let within = circle.range.unwrap_or(Fixed::MAX).to_f64();
        let rings = (1..=128).map(|ring| f64::from(ring) / 2.0).take_while(|&ring| ring <= within);
        let mut places = rings.map(|ring| building.ring(ring).filter(|&place| will_do(place)));
        Some(circle.centre)
            .filter(|&centre| will_do(centre))
            .or_else(|| places.find_map(|ring| ring.min_by_key(|&place| toss.of_place(place))))
    }

    /// The nearest place that `will_do` accepts, looking at most 64 cells or metres away. `toss` chooses
    /// among those that are as near.
    pub(crate) fn nearest_where(
        &self,
        circle: Circle,
        toss: Toss,
        will_do: impl Fn(Point) -> bool,
    ) -> Option<Point> {
        let has_room = |place: &Point| will_do(*place);
        let (at, within) = (circle.centre, circle.range.unwrap_or(Fixed::MAX).max(Fixed::ZERO));
        let Some(grid) = self.cells() else {
            // Rings half a metre apart, each tried at every 15 degrees.
            let rings = (0..=128).map(|ring| f64::from(ring) / 2.0);
            let around = |ring: f64| {
                let bearings = (0..24).map(|step| Vec2::along(f64::from(step * 15)));
                bearings.map(move |way| (Vec2::from(at) + way * ring).point())
            };
            return rings.take_while(|&ring| ring <= within.to_f64()).find_map(|ring| {
                around(ring).filter(has_room).min_by_key(|&place| toss.of_place(place))
            });
        };
        // Doubling the range finds a near cell without looking at the far ones.
        [0, 1, 2, 4, 8, 16, 32, 64].into_iter().find_map(|most| {
            let cells = grid.disc(circle.metric, at, within.min(Fixed::whole(most)).millionths());
            cells.filter(has_room).min_by_key(|&cell| {
                (self.distance(Metric::Euclidean, at, cell), toss.of_place(cell))
            })
        })
    }
}

/// Answers [`Space::occupant`] for many places in a row, with less to look up each time.
#[derive(Clone, Copy)]
pub(crate) struct Occupants<'a> {
    space: &'a Space,
    /// Who stands in each cell, if only solid units are on the map, and otherwise empty.
    solid: &'a [Option<UnitId>],
    width: u32,
}

impl<'a> Occupants<'a> {
    #[inline(always)]
    pub(super) fn new(space: &'a Space) -> Self {
        match space {
            Space::Grid(grid) if !grid.has_stacks() => {
                Self { space, solid: grid.solid(), width: grid.terrain().width() }
            }
            _ => Self { space, solid: &[], width: 0 },
        }
    }

    #[inline(always)]
    fn place_of(self, at: Point) -> usize {
        (at.y as u32 as usize).wrapping_mul(self.width as usize).wrapping_add(at.x as u32 as usize)
    }

    #[inline(always)]
    pub fn at(self, at: Point) -> Option<UnitId> {
        match self.solid.get(self.place_of(at)) {
            Some(&occupant) if (at.x as u32) < self.width => occupant,
            _ => {
                std::hint::cold_path();
                self.space.occupant(at)
            }
        }
    }

    /// Starts to fetch a place from memory.
    #[inline(always)]
    pub fn fetch(self, at: Point) {
        quarrel_space::prefetch(self.solid.as_ptr().wrapping_add(self.place_of(at)));
    }
}
