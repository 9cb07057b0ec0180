//! The ground that an area covers.

use quarrel_rules::Fixed;
use quarrel_space::{Blocks, Hull, Metric, Plane, Point, Sweep, Vec2};

use super::{Circle, Cover, Space};

/// An area that spans more cells than this still strikes, but does not list them.
const MOST_LISTED: usize = 256 * 256;

/// Everything within a radius that is not in, or shielded by, terrain that blocks shots.
#[derive(Clone, Copy, Debug)]
pub(crate) struct AreaShape {
    pub centre: Point,
    /// The body around its centre from whose edge it spreads.
    pub core: Hull,
    pub radius: Fixed,
    pub metric: Metric,
    pub shielding: Shielding,
    pub cone: Option<super::Cone>,
}

/// Which places terrain shields from an area.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Shielding {
    None,
    /// Those with no clear line from here.
    From(Point),
    All,
}

impl Shielding {
    /// For an area that has come to its `centre` from a place. If that is in a wall, it spreads
    /// from the wall's near side.
    pub fn of(space: &Space, from: Point, centre: Point, radius: Fixed) -> Self {
        if from != centre
            && let Some(near_side) = before_screen(space, from, centre)
        {
            return Self::From(near_side);
        } else if from == centre || !space.blocks(centre, Blocks::Shots) {
            return Self::From(centre);
        }
        let near_side = match space {
            Space::Grid(grid) => {
                grid.terrain().way_out(centre, from, radius.count(), Blocks::Shots)
            }
            Space::Plane(plane) => {
                plane.terrain().way_out(centre, from, radius.to_f64(), Blocks::Shots)
            }
        };
        near_side.map_or(Self::All, Self::From)
    }
}

/// If a unit that blocks shots covers `centre`, the place just outside it on the way to `from`.
fn before_screen(space: &Space, from: Point, centre: Point) -> Option<Point> {
    let id = space.screen_at(centre, Blocks::Shots)?;
    if let Some(grid) = space.cells() {
        return grid.way_out(centre, from, 2, Blocks::Shots);
    }
    let (_, screen) = space.screens().touching(centre, 0.0, Blocks::Shots).find(|it| it.0 == id)?;
    if screen.is_box() {
        let way = Vec2::from(centre) - from.into();
        let sweep =
            Sweep { from: from.into(), toward: way.unit()?, distance: way.length(), radius: 0.0 };
        let edge = screen.contact(&sweep).filter(|_| !screen.covers(sweep.from))?;
        return Some(
            (sweep.at(edge.distance) + edge.normal * super::lines::chart::SET_BACK).point(),
        );
    }
    let outward = (Vec2::from(from) - screen.at).unit()?;
    Some((screen.at + outward * (screen.radius + super::lines::chart::SET_BACK)).point())
}

/// Where a shot goes into an area.
#[derive(Clone, Copy, Debug)]
pub(crate) struct AreaEntry {
    /// The last place outside.
    pub edge: Point,
    /// Whether the shot may meet units between the start of its stretch and that place.
    pub has_run_up: bool,
}

impl AreaShape {
    /// No area of this radius lists more cells.
    pub fn most_listed(space: &Space, radius: Fixed) -> usize {
        Some(space.most_cells_within(radius)).filter(|&cells| cells <= MOST_LISTED).unwrap_or(0)
    }

    /// What its radius counts from.
    #[inline]
    pub fn origin(&self) -> Cover {
        Cover { hull: self.core, ..self.centre.into() }
    }

    /// One that holds it.
    #[inline]
    pub fn circle(&self) -> Circle {
        Circle { centre: self.centre, range: Some(self.radius), metric: self.metric }
            .widened(self.origin())
    }

    #[inline]
    fn spans(&self, space: &Space, place: Point) -> bool {
        self.origin().is_within(space, self.metric, place.into(), self.radius)
    }

    /// Whether it gets to any part of a unit, by the map as a team knows it, or else as it is.
    #[inline]
    pub fn strikes(&self, space: &Space, known: Option<super::Chart<'_>>, unit: Cover) -> bool {
        let covers = |shape: &Self, place| match known {
            Some(chart) => shape.covers_on(chart, place),
            None => shape.covers(space, place),
        };
        if unit.hull.is_point() {
            return unit.any(space, |cell| covers(self, cell));
        }
        // The nearest part that is tried lies a little inside the edge.
        let wider = Self { radius: self.radius + super::edges::INSET_SLACK, ..*self };
        let on_axis = self.cone.and_then(|cone| unit.part_on_line(self.centre, cone.toward));
        let mut parts = unit.parts_facing(self.origin()).chain(on_axis);
        self.origin().is_within(space, self.metric, unit, self.radius)
            && parts.any(|part| covers(&wider, part))
    }

    /// Whether a place within the radius is open to the area.
    pub fn exposes(&self, space: &Space, place: Point) -> bool {
        self.cone.is_none_or(|cone| space.is_in_cone(self.centre, cone, place))
            && !space.blocks(place, Blocks::Shots)
            && match self.shielding {
                Shielding::None => true,
                Shielding::From(source) => space.clear(source, place, Blocks::Shots),
                Shielding::All => false,
            }
    }

    /// The cells that it covers, the walls that it reaches, and its centre. On the plane, a place in each
    /// such site.
    pub fn ground(&self, space: &Space) -> Vec<Point> {
        if let Some(plane) = space.chart().plane() {
            return self.ground_on_plane(space, plane);
        }
        let mut cells = space.cells_within(self.metric, self.centre, self.radius);
        cells.retain(|&cell| match self.shielding {
            _ if self.cone.is_some_and(|cone| !space.is_in_cone(self.centre, cone, cell)) => false,
            _ if cell == self.centre => true,
            Shielding::None => true,
            Shielding::From(source) => space.clear(source, cell, Blocks::Shots),
            Shielding::All => false,
        });
        cells
    }

    fn ground_on_plane(&self, space: &Space, plane: &Plane) -> Vec<Point> {
        let source =
            if let Shielding::From(source) = self.shielding { source } else { self.centre };
        let is_reached = |&[place, near_side]: &[Point; 2]| match self.shielding {
            _ if self.cone.is_some_and(|cone| !space.is_in_cone(self.centre, cone, place)) => false,
            _ if !self.spans(space, place) && !self.spans(space, near_side) => false,
            _ if place == self.centre => true,
            Shielding::None => true,
            Shielding::From(source) => space.clear(source, near_side, Blocks::Shots),
            Shielding::All => false,
        };
        let sites = super::sites::sites_struck(plane, self.circle(), source);
        sites.into_iter().filter(is_reached).map(|[place, _]| place).collect()
    }

    /// Like [`AreaShape::covers`], by the map as a team knows it.
    pub fn covers_on(&self, chart: super::Chart<'_>, place: Point) -> bool {
        let is_reached = match self.shielding {
            Shielding::None => true,
            _ if !chart.blocks(self.centre, Blocks::Shots)
                && chart.space.screen_at(self.centre, Blocks::Shots).is_none() =>
            {
                chart.clear(self.centre, place, Blocks::Shots)
            }
            Shielding::From(source) => chart.clear(source, place, Blocks::Shots),
            Shielding::All => false,
        };
        is_reached
            && !chart.blocks(place, Blocks::Shots)
            && self.spans(chart.space, place)
            && self.cone.is_none_or(|cone| chart.space.is_in_cone(self.centre, cone, place))
    }

    pub fn covers(&self, space: &Space, place: Point) -> bool {
        self.spans(space, place) && self.exposes(space, place)
    }

    /// Where a stretch of a shot's flight goes into it, if it does.
    pub fn entry(&self, space: &Space, from: Point, to: Point) -> Option<AreaEntry> {
        /// Enough metres that rounding leaves a place on its own side of the rim.
        const MARGIN: f64 = 1e-3;
        if let Space::Grid(_) = space {
            return self.covers(space, to).then_some(AreaEntry { edge: from, has_run_up: false });
        } else if self.covers(space, from) {
            return Some(AreaEntry { edge: from, has_run_up: true });
        }
        let way = Vec2::from(to) - from.into();
        let (toward, distance) = (way.unit()?, way.length());
        let sweep = Sweep { from: from.into(), toward, distance, radius: 0.0 };
        let wide = Sweep { radius: self.radius.to_f64(), ..sweep };
        let rim = self.core.figure(self.centre).contact(&wide)?.distance;
        let edge = sweep.at((rim - MARGIN).max(0.0)).point();
        let entry = AreaEntry { edge, has_run_up: true };
        self.exposes(space, sweep.at(rim + MARGIN).point()).then_some(entry)
    }

    /// The cells that it covers, unless they are too many to list or the map has none.
    pub fn cells(&self, space: &Space) -> Option<Vec<Point>> {
        let grid = space.cells().filter(|_| space.most_cells_within(self.radius) <= MOST_LISTED)?;
        let disc = grid.disc(self.metric, self.centre, self.radius.millionths());
        Some(disc.filter(|&cell| self.exposes(space, cell)).collect())
    }

    /// [`AreaShape::cells_on`] for scripts, which on the plane get the middles of square metres.
    pub fn cells_for_scripts(&self, chart: super::Chart<'_>) -> Option<Vec<Point>> {
        let (space, range) = (chart.space, self.circle().range?);
        if space.cells().is_some() || space.most_listed_within(range) > MOST_LISTED {
            return self.cells_on(chart);
        }
        let mut cells = space.cells_within(self.metric, self.centre, range);
        cells.retain(|&cell| self.covers_on(chart, cell));
        Some(cells).filter(|cells| !cells.is_empty())
    }

    /// Its part nearest to a place, if that is not a matter of cells.
    pub fn part_nearest(&self, space: &Space, to: Point) -> Option<Point> {
        /// Enough metres that rounding leaves a place inside the rim.
        const MARGIN: f64 = 1e-3;
        let radius = (self.radius.to_f64() - MARGIN).max(0.0);
        let core = space.plane().map(|_| self.core.figure(self.centre))?;
        let whole = quarrel_space::Figure { radius: core.radius + radius, ..core };
        Some(whole.nearest(to.into()).point()).filter(|&part| self.covers(space, part))
    }

    /// As [`AreaShape::cells`], by the map as a team knows it.
    pub fn cells_on(&self, chart: super::Chart<'_>) -> Option<Vec<Point>> {
        let space = chart.space;
        if chart.is_real() {
            return self.cells(space);
        }
        let grid = space.cells().filter(|_| space.most_cells_within(self.radius) <= MOST_LISTED)?;
        let disc = grid.disc(self.metric, self.centre, self.radius.millionths());
        Some(disc.filter(|&cell| self.covers_on(chart, cell)).collect())
    }
}
