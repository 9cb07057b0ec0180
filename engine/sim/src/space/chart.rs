//! The one test of a line, on the map as it is or as a team knows it.

use quarrel_rules::{Fixed, Id, Terrain};
use quarrel_space::{
    Blocks, Coin, Contact, Diagonals, Dir, Figure, Grid, Metric, Point, Sweep, Vec2, Walker,
};

use super::{AreaShape, Build, Space};
use crate::delivery::{Area, area};
use crate::teams::{NO_TEAM, TeamId};
use crate::{UnitId, World, perception};

/// How many metres short of a screen a shot ends, which outlasts rounding.
pub(super) const SET_BACK: f64 = 1e-3;

/// Terrain, and the units and areas that block lines. A team's has terrain as the team last saw it, and
/// only the units and areas that it perceives.
#[derive(Clone, Copy)]
pub struct Chart<'a> {
    pub(super) space: &'a Space,
    pub(super) cells: Option<&'a Grid>,
    /// Without it, there are no areas.
    world: Option<&'a World>,
    team: Option<TeamId>,
}

impl World {
    /// The map as a team knows it, or else as it is.
    #[inline(always)]
    pub fn chart(&self, team: Option<TeamId>) -> Chart<'_> {
        let team = team.filter(|&team| self.has_fog() && team != NO_TEAM);
        let cells = self.space.cells().map(|real| match team {
            Some(team) if !self.terrain.is_empty() => {
                self.terrain.known_to(team, real, &self.rules)
            }
            _ => real,
        });
        Chart { space: &self.space, cells, world: Some(self), team }
    }
}

impl Space {
    /// The map as it is, without areas. Those never stop shots.
    #[inline(always)]
    pub(crate) fn chart(&self) -> Chart<'_> {
        Chart { space: self, cells: self.cells(), world: None, team: None }
    }
}

impl<'a> Chart<'a> {
    /// The team whose knowledge it is, unless it is the map as it is.
    pub(super) fn team(&self) -> Option<TeamId> {
        self.team
    }

    /// Whether nothing blocks the line between two places.
    #[inline(always)]
    pub fn clear(&self, a: Point, b: Point, what: Blocks) -> bool {
        if !self.space.screens().is_empty() || what == Blocks::Sight && self.may_have_smoke() {
            return self.clear_past(a, b, what, false);
        }
        self.clear_of_terrain(a, b, what)
    }

    /// Likewise, leaving out units and areas.
    #[inline(always)]
    pub(crate) fn clear_of_terrain(&self, a: Point, b: Point, what: Blocks) -> bool {
        match (self.cells, self.space) {
            (Some(grid), _) => grid.clear(a, b, what),
            (None, Space::Plane(plane)) => plane.terrain().clear(a, b, what),
            (None, Space::Grid(_)) => false,
        }
    }

    /// Whether the areas that block sight at `b` can themselves be seen from `a`.
    pub(crate) fn shows_smoke(&self, a: Point, b: Point) -> bool {
        self.clear_past(a, b, Blocks::Sight, true)
    }

    #[inline(never)]
    fn clear_past(&self, a: Point, b: Point, what: Blocks, ends_at_smoke: bool) -> bool {
        if a == b {
            return true;
        }
        let mut smoke = if what == Blocks::Sight { self.smoke_near(a, b) } else { Vec::new() };
        smoke.retain(|shape| !ends_at_smoke || !shape.covers(self.space, b));
        let is_smoky = |place| smoke.iter().any(|shape| shape.covers(self.space, place));
        if let Some(grid) = self.cells {
            let blocks = self.barrier(grid, a, b, what);
            return !is_smoky(b) && grid.passes(a, b, |cell| blocks(cell) || is_smoky(cell));
        }
        let (Space::Plane(plane), way) = (self.space, Vec2::from(b) - a.into()) else {
            return false;
        };
        let toward = way.unit().unwrap_or_default();
        let sweep = Sweep { from: a.into(), toward, distance: way.length(), radius: 0.0 };
        let is_between =
            |id, it: &Figure| !it.covers(a.into()) && !it.covers(b.into()) && self.knows(id);
        plane.terrain().clear(a, b, what)
            && plane.screens.first(&sweep, what, is_between).is_none()
            && !is_smoky(b)
            && smoke.iter().all(|shape| shape.entry(self.space, a, b).is_none())
    }

    /// Whether its team cannot be wrong about what stops a shot.
    pub(crate) fn is_real(&self) -> bool {
        let is_fixed = |world: &World| world.terrain.is_empty() && self.space.screens().is_empty();
        self.team.is_none() || self.world.is_none_or(is_fixed)
    }

    /// Whether only walls can block a line.
    #[inline(always)]
    pub(super) fn has_only_walls(&self) -> bool {
        self.space.screens().is_empty() && self.cells.is_none_or(Grid::is_flat)
    }

    /// Tells which cells block the line through two others, areas apart.
    pub(super) fn barrier(
        &self,
        grid: &'a Grid,
        a: Point,
        b: Point,
        what: Blocks,
    ) -> impl Fn(Point) -> bool {
        let (ground, screens) = (grid.barrier(a, b, what), self.space.screens());
        move |cell| ground(cell) || screens.in_cell(cell, what).any(|id| self.knows(id))
    }

    /// On the plane, where a shot that began at `origin` ends before a screen, and how it meets that.
    pub(super) fn screen_impact(&self, origin: Point, sweep: &Sweep) -> Option<(Point, Contact)> {
        let counts = |id, it: &Figure| !it.covers(origin.into()) && self.knows(id);
        let (first, _) = self.space.screens().first(sweep, Blocks::Shots, counts)?;
        Some(((sweep.at(first.distance) + first.normal * SET_BACK).point(), first))
    }

    fn knows(&self, id: UnitId) -> bool {
        self.world.zip(self.team).is_none_or(|(world, team)| perception::sees_unit(world, team, id))
    }

    #[inline(always)]
    fn may_have_smoke(&self) -> bool {
        self.world.is_some_and(|world| world.rules.landscape.has_smoke && !world.areas.is_empty())
    }

    /// The areas that block sight and might lie on a line.
    fn smoke_near(&self, a: Point, b: Point) -> Vec<AreaShape> {
        let Some(world) = self.world.filter(|_| self.may_have_smoke()) else { return Vec::new() };
        let length = self.space.distance(Metric::Chebyshev, a, b) + Fixed::ONE;
        let counts = |it: &&Area| {
            it.blocks_sight(world)
                && self.space.within(
                    Metric::Chebyshev,
                    a,
                    it.context.aim,
                    length + it.extent(world) + it.extent(world),
                )
                && self.team.is_none_or(|team| perception::sees_area(world, team, it))
        };
        world.areas.iter().filter(counts).filter_map(|it| area::shape_of(world, it)).collect()
    }

    /// Whether a place is in an area that blocks sight.
    pub(crate) fn is_smoky(&self, at: Point) -> bool {
        self.smoke_near(at, at).iter().any(|shape| shape.covers(self.space, at))
    }

    /// Whether a place is itself in terrain that blocks such lines, or off the map.
    #[inline]
    pub fn blocks(&self, at: Point, what: Blocks) -> bool {
        self.cells.map_or_else(|| self.space.blocks(at, what), |grid| grid.blocks(at, what))
    }

    /// Whether terrain lets something stand at a place.
    #[inline]
    pub fn passable(&self, build: Build, at: Point) -> bool {
        self.cells
            .map_or_else(|| self.space.passable(build, at), |grid| grid.fits(at, build.mobility()))
    }

    /// How a unit walks here, if there are cells to walk through.
    #[inline]
    pub(crate) fn walker(
        &self,
        build: Build,
        diagonals: Diagonals,
        coin: Coin,
    ) -> Option<Walker<'a>> {
        Some(Walker::new(self.cells?, build.mobility(), diagonals, coin))
    }

    /// The next cell in a direction, if terrain lets something step there.
    #[inline(always)]
    pub(super) fn walkable(&self, build: Build, from: Point, dir: Dir) -> Option<Point> {
        let next = self.space.step(from, dir)?;
        self.cells?.can_walk(from, next, build.mobility()).then_some(next)
    }

    /// Whether something could stand in a neighbouring cell, but terrain keeps it from stepping straight there.
    pub(crate) fn needs_detour(&self, build: Build, from: Point, to: Point) -> bool {
        self.cells.is_some_and(|grid| {
            from != to
                && grid.fits(to, build.mobility())
                && !grid.can_walk(from, to, build.mobility())
        })
    }

    /// What terrain makes a step between two cells cost.
    #[inline]
    pub(super) fn cost_between(&self, build: Build, from: Point, to: Point) -> u32 {
        self.cells.map_or(1, |grid| grid.cost_of_step(from, to, build.mobility()))
    }

    /// How high the ground is at a place. The plane is flat.
    pub fn height_at(&self, at: Point) -> i32 {
        self.cells.map_or(0, |grid| grid.height_at(at))
    }

    /// The terrain of a cell. The plane has no cells.
    pub fn terrain_at(&self, at: Point) -> Option<Id<Terrain>> {
        let (world, index) = (self.world?, self.cells?.index(at)?);
        world.terrain.changed(self.team, at).or_else(|| world.scenario.ground.terrain_of(index))
    }

    /// The terrain that a unit at a place stands on. On the plane, it is that of the map's square metre.
    pub(crate) fn ground_under(&self, at: Point) -> Option<Id<Terrain>> {
        if self.cells.is_some() {
            return self.terrain_at(at);
        }
        let (ground, Vec2 { x, y }) = (&self.world?.scenario.ground, at.into());
        ground.terrain_of(y as usize * ground.width as usize + x as usize)
    }

    /// The cells within a range that have a line of sight to its centre.
    pub fn field_of_view(&self, metric: Metric, centre: Point, range: Fixed) -> Vec<Point> {
        let mut cells = Vec::new();
        if let Some(grid) = self.cells {
            grid.field_of_view(centre, metric, range.millionths(), &mut cells);
        }
        if !self.space.screens().is_empty() || self.may_have_smoke() {
            cells.retain(|&cell| self.clear(centre, cell, Blocks::Sight));
        }
        cells
    }

    /// Whether [`Chart::field_of_view`] has to test a line to each cell.
    pub fn tests_each_line(&self) -> bool {
        !self.has_only_walls() || self.may_have_smoke()
    }
}
