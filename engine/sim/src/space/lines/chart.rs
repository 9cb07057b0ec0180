//! The one test of a line, on the map as it is or as a team knows it.

use quarrel_rules::{Fixed, Id, Terrain};
use quarrel_space::{
    Blocks, Coin, Contact, Diagonals, Dir, Figure, Grid, Metric, Plane, Point, Stops, Sweep, Vec2,
    Walker,
};

use crate::delivery::{Area, area};
use crate::space::{AreaShape, Build, Space};
use crate::teams::{NO_TEAM, TeamId};
use crate::{UnitId, World, perception};

/// How many metres short of a screen a shot ends, which outlasts rounding.
pub(in crate::space) const SET_BACK: f64 = 1e-3;

/// Terrain, and the units and areas that block lines. A team's has terrain as the team last saw it, and
/// only the units and areas that it perceives.
#[derive(Clone, Copy)]
pub struct Chart<'a> {
    pub(in crate::space) space: &'a Space,
    pub(in crate::space) cells: Option<&'a Grid>,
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
    pub(in crate::space) fn team(&self) -> Option<TeamId> {
        self.team
    }

    /// Its terrain, if the map is the plane.
    #[inline]
    pub fn plane(&self) -> Option<&'a Plane> {
        let real = self.space.plane()?.terrain();
        Some(match self.world.zip(self.team) {
            Some((world, team)) if !world.terrain.is_empty() => {
                world.terrain.plane_known_to(team, real, &world.rules)
            }
            _ => real,
        })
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
        match self.cells {
            Some(grid) => grid.clear(a, b, what),
            None => self.plane().is_some_and(|plane| plane.clear(a, b, what)),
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
        self.clear_of_terrain(a, b, what)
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
    pub(in crate::space) fn has_only_walls(&self) -> bool {
        self.space.screens().is_empty() && self.cells.is_none_or(Grid::is_flat)
    }

    /// Tells which cells block the line through two others, areas apart.
    pub(in crate::space) fn barrier(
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
    pub(in crate::space) fn screen_impact(
        &self,
        origin: Point,
        sweep: &Sweep,
    ) -> Option<(Point, Contact)> {
        let counts = |id, it: &Figure| !it.covers(origin.into()) && self.knows(id);
        let (first, _) = self.space.screens().first(sweep, Blocks::Shots, counts)?;
        Some(((sweep.at(first.distance) + first.normal * SET_BACK).point(), first))
    }

    /// On the plane, how far a line gets from its start before anything blocks it, and the unit that does if one
    /// does. It passes any unit that it starts in, and those that `counts` refuses.
    pub(in crate::space) fn first_on(
        &self,
        sweep: &Sweep,
        what: Blocks,
        counts: impl Fn(UnitId) -> bool,
    ) -> Option<(f64, Option<UnitId>)> {
        let plane = self.plane()?;
        let wall = plane.first_on_line(sweep, what, plane.level(sweep.from, sweep.from));
        let across = plane.size().x + plane.size().y;
        let open =
            Sweep { distance: wall.map_or(sweep.distance.min(across), |it| it.distance), ..*sweep };
        let is_in_the_way =
            |id, it: &Figure| !it.covers(sweep.from) && counts(id) && self.knows(id);
        let screen = self.space.screens().first(&open, what, is_in_the_way);
        let mut first =
            (screen.map(|(it, id)| (it.distance, Some(id)))).or(wall.map(|it| (it.distance, None)));
        if what == Blocks::Sight && self.may_have_smoke() {
            let (from, to) = (sweep.from.point(), open.at(open.distance).point());
            for entry in
                self.smoke_near(from, to).iter().filter_map(|it| it.entry(self.space, from, to))
            {
                let distance = (Vec2::from(entry.edge) - sweep.from).length();
                if first.is_none_or(|(nearest, _)| distance < nearest) {
                    first = Some((distance, None));
                }
            }
        }
        first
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
        match self.cells {
            Some(grid) => grid.blocks(at, what),
            None => self.plane().is_none_or(|plane| !plane.fits(at.into(), 0.0, Stops::Line(what))),
        }
    }

    /// Whether terrain lets something stand at a place.
    #[inline]
    pub fn passable(&self, build: Build, at: Point) -> bool {
        let fits =
            |plane: &Plane| plane.has_room_for(&build.figure(at), Stops::Movement(build.layer));
        self.cells
            .map_or_else(|| self.plane().is_some_and(fits), |grid| grid.fits(at, build.mobility()))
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
    pub(in crate::space) fn walkable(&self, build: Build, from: Point, dir: Dir) -> Option<Point> {
        let next = self.space.step(from, dir)?;
        self.cells?.can_walk(from, next, build.mobility()).then_some(next)
    }

    /// Whether a solid body of one cell could step into a cell, were no unit there.
    #[inline(always)]
    pub(crate) fn is_open_step(&self, build: Build, from: Point, to: Point) -> bool {
        self.cells.is_some_and(|grid| {
            build.solid
                && !build.footprint.is_large()
                && grid.topology().are_neighbours(from, to)
                && grid.can_walk(from, to, build.mobility())
        })
    }

    /// Whether something could stand in a neighbouring cell, but terrain keeps it from stepping straight there.
    pub(crate) fn needs_detour(&self, build: Build, from: Point, to: Point) -> bool {
        self.cells.is_some_and(|grid| {
            from != to
                && grid.fits(to, build.mobility())
                && !grid.can_walk(from, to, build.mobility())
        })
    }

    /// What terrain makes a step between two cells cost. On the plane, a metre that ends at `to`.
    #[inline]
    pub(in crate::space) fn cost_between(&self, build: Build, from: Point, to: Point) -> u32 {
        match self.cells {
            Some(grid) => grid.cost_of_step(from, to, build.mobility()),
            None => self.plane().map_or(1, |plane| plane.cost_at(to.into(), build.layer)),
        }
    }

    /// How high the ground is at a place. It is 0 off the map.
    #[inline]
    pub fn height_at(&self, at: Point) -> i32 {
        match self.cells {
            Some(grid) => grid.height_at(at),
            None => self.plane().and_then(|plane| plane.height_at(at.into())).unwrap_or(0),
        }
    }

    /// The terrain at a place, unless that is off the map.
    pub fn terrain_at(&self, at: Point) -> Option<Id<Terrain>> {
        self.terrain_of(self.site_at(at)?)
    }

    /// That of a site.
    pub(crate) fn terrain_of(&self, site: Point) -> Option<Id<Terrain>> {
        let world = self.world?;
        world.terrain.changed(self.team, site).or_else(|| world.original_terrain(site))
    }

    /// The cells within a range that have a line of sight to its centre.
    pub fn field_of_view(&self, metric: Metric, centre: Point, range: Fixed) -> Vec<Point> {
        let mut cells = Vec::new();
        if let Some(grid) = self.cells {
            grid.field_of_view(centre, metric, range.millionths(), &mut cells);
        } else if let Some(plane) = self.plane() {
            let near_side = |middle| match self.blocks(middle, Blocks::Sight) {
                true => {
                    plane.nearest_in(crate::space::sites::square_of(middle), centre.into()).point()
                }
                false => middle,
            };
            cells = self.space.cells_within(metric, centre, range);
            cells.retain(|&middle| self.clear(centre, near_side(middle), Blocks::Sight));
            return cells;
        }
        if !self.space.screens().is_empty() || self.may_have_smoke() {
            cells.retain(|&cell| self.clear(centre, cell, Blocks::Sight));
        }
        cells
    }

    /// Whether [`Chart::field_of_view`] has to test a line to each cell.
    pub fn tests_each_line(&self) -> bool {
        self.cells.is_none() || !self.has_only_walls() || self.may_have_smoke()
    }
}
