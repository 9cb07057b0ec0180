//! Units that cover several cells. Distances and lines lead from and to whichever of those is best.

use quarrel_rules::{Ability, Delivery, Fixed};
use quarrel_space::{Blocks, Footprint, Hull, Metric, Point};

use super::{Circle, Space, edges};
use crate::tick::toss::Toss;
use crate::{Target, UnitId, UseContext, World};

/// The cells that something covers. On the plane, its place and the edge that distances count from.
#[derive(Clone, Copy, Debug)]
pub struct Cover {
    pub at: Point,
    pub footprint: Footprint,
    pub hull: Hull,
}

impl From<Point> for Cover {
    #[inline(always)]
    fn from(at: Point) -> Self {
        Self { at, footprint: Footprint::ONE_CELL, hull: Hull::default() }
    }
}

impl Cover {
    /// That of a unit, where it stands.
    #[inline(always)]
    pub fn of(world: &World, id: UnitId) -> Self {
        match world.rules.has_footprints {
            true => {
                let kind = &world.rules[world[id].kind];
                Self { at: world[id].at, footprint: kind.cells, hull: kind.hull }
            }
            false => world[id].at.into(),
        }
    }

    /// The same shape at another place.
    #[inline(always)]
    pub fn moved_to(self, at: Point) -> Self {
        Self { at, ..self }
    }

    /// One of its cells alone, or on the plane all of it at a place.
    #[inline(always)]
    pub fn part_at(self, at: Point) -> Self {
        Self { at, footprint: Footprint::ONE_CELL, ..self }
    }

    /// Whether it has several cells, or is a box.
    #[inline(always)]
    pub fn is_large(self) -> bool {
        self.footprint.is_large() || self.hull.is_box()
    }

    /// No part of it is further than this from `at`, or from another of its cells.
    #[inline(always)]
    pub fn span(self) -> Fixed {
        match self.hull.is_point() {
            true => self.footprint.span().into(),
            false => Fixed::from_millionths(self.hull.reach()),
        }
    }

    /// Row by row.
    pub fn cells(self, space: &Space) -> impl Iterator<Item = Point> + Clone + use<> {
        self.footprint.cells(space.topology(), self.at)
    }

    #[inline]
    pub fn contains(self, space: &Space, cell: Point) -> bool {
        self.footprint.covers(space.topology(), self.at, cell)
            || self.hull.is_box() && self.hull.gap(self.at, Hull::default(), cell) == 0
    }

    /// Whether any of its cells passes a test, or any of a few places in a box.
    #[inline(always)]
    pub fn any(self, space: &Space, mut test: impl FnMut(Point) -> bool) -> bool {
        if self.is_large() { self.any_of_many(space, &mut test) } else { test(self.at) }
    }

    #[inline(never)]
    fn any_of_many(self, space: &Space, test: &mut dyn FnMut(Point) -> bool) -> bool {
        match self.hull.is_box() {
            true => test(self.at) || self.rim().any(test),
            false => self.cells(space).any(test),
        }
    }

    /// Whether any of its cells passes a test, or on the plane all of it.
    #[inline(always)]
    pub fn any_part(self, space: &Space, mut test: impl FnMut(Self) -> bool) -> bool {
        match self.footprint.is_large() {
            true => self.any_of_many(space, &mut |cell| test(cell.into())),
            false => test(self),
        }
    }

    /// Whether a part of it is in range of a part of another.
    #[inline(always)]
    pub fn is_within(self, space: &Space, metric: Metric, other: Self, range: Fixed) -> bool {
        if self.is_one_place() && other.is_one_place() {
            return space.within(metric, self.at, other.at, range);
        }
        self.least_distance(space, metric, other) <= range
    }

    #[inline(always)]
    fn is_one_place(self) -> bool {
        !self.footprint.is_large() && self.hull.is_point()
    }

    /// From its nearest cell or its edge to the other's.
    #[inline(always)]
    pub fn distance(self, space: &Space, metric: Metric, other: Self) -> Fixed {
        if self.is_one_place() && other.is_one_place() {
            return space.distance(metric, self.at, other.at);
        }
        self.least_distance(space, metric, other)
    }

    #[inline(never)]
    fn least_distance(self, space: &Space, metric: Metric, other: Self) -> Fixed {
        if !self.hull.is_point() || !other.hull.is_point() {
            return Fixed::from_millionths(self.hull.gap(self.at, other.hull, other.at));
        }
        let pairs = self.cells(space).flat_map(|a| other.cells(space).map(move |b| (a, b)));
        pairs.map(|(a, b)| space.distance(metric, a, b)).min().unwrap_or_default()
    }

    /// Its cell nearest to a place, of those that `will_do` accepts if it accepts any.
    #[inline]
    pub(crate) fn nearest(
        self,
        world: &World,
        metric: Metric,
        to: Point,
        will_do: impl Fn(Point) -> bool,
    ) -> Point {
        if self.footprint.is_large() {
            self.best(world, |cell| (!will_do(cell), nearness(world, metric, cell, to)))
        } else {
            self.at
        }
    }

    /// Its cell of the lowest rank. A coin breaks a tie.
    fn best<R: Ord>(self, world: &World, rank: impl Fn(Point) -> R) -> Point {
        let toss = Toss::lasting(world);
        self.cells(&world.space)
            .min_by_key(|&cell| (rank(cell), toss.of_place(cell)))
            .unwrap_or(self.at)
    }
}

impl Circle {
    /// Whether any part of a unit is in it.
    #[inline(always)]
    pub fn reaches(&self, world: &World, id: UnitId) -> bool {
        let (centre, unit) = (Cover::from(self.centre), Cover::of(world, id));
        self.range.is_none_or(|range| centre.is_within(&world.space, self.metric, unit, range))
    }

    /// One that holds all that is in range of any part of something, if it is centred on that.
    #[inline(always)]
    pub fn widened(self, by: Cover) -> Self {
        Self { range: self.range.map(|range| range + by.span()), ..self }
    }
}

fn nearness(world: &World, metric: Metric, a: Point, b: Point) -> [u64; 2] {
    [metric, Metric::Euclidean].map(|metric| world.space.topology().remoteness(metric, a, b))
}

/// Whether a line that an ability needs between two places is blocked, as far as its team knows.
pub(super) fn is_blocked(
    world: &World,
    ability: &Ability,
    context: &UseContext,
    [from, to]: [Point; 2],
    flies: bool,
) -> bool {
    let (reach, chart) = (ability.reach.as_ref(), world.chart(Some(context.cause.team)));
    let is_stopped = |is_needed, blocks| is_needed && !chart.clear(from, to, blocks);
    is_stopped(flies || reach.is_some_and(|it| it.clear_shot), Blocks::Shots)
        || is_stopped(reach.is_some_and(|it| it.sight), Blocks::Sight)
}

/// How well an ability gets from one cell to another: best with the lines that it needs, and then nearest.
fn rank_of_line(
    world: &World,
    ability: &Ability,
    context: &UseContext,
    from: Point,
    to: Point,
) -> (bool, [u64; 2]) {
    let flies = matches!(ability.delivery, Delivery::Projectile(_) | Delivery::Ray(_));
    let metric = ability.reach.as_ref().and_then(|it| it.metric).unwrap_or(world.rules.game.metric);
    (is_blocked(world, ability, context, [from, to], flies), nearness(world, metric, from, to))
}

/// The cell of a unit that a use is aimed at.
#[inline(always)]
pub(crate) fn cell_to_aim_at(
    world: &World,
    ability: &Ability,
    context: &UseContext,
    id: UnitId,
) -> Point {
    match Cover::of(world, id) {
        cover if cover.hull.is_box() => edges::part_to_aim_at(world, ability, context, cover),
        cover if cover.is_large() => {
            cover.best(world, |to| rank_of_line(world, ability, context, context.from, to))
        }
        cover => cover.at,
    }
}

/// Has a use that comes from any cell of its user's come from the best one for a target.
#[inline(always)]
pub(crate) fn choose_origin(
    world: &World,
    ability: &Ability,
    context: &mut UseContext,
    target: Target,
) {
    if world.rules.has_footprints
        && let Some(own) = context.cause.source.map(|user| Cover::of(world, user))
        && own.contains(&world.space, context.from)
    {
        context.from = origin(world, ability, context, own, target);
    }
}

/// Where a use that began in a cell comes from by now: that one, if its user still covers it.
#[inline]
pub(crate) fn origin_now(world: &World, user: UnitId, began: Point) -> Point {
    if Cover::of(world, user).contains(&world.space, began) { began } else { world[user].at }
}

/// The cell that a use comes from, if its user covers these.
#[inline(never)]
pub(crate) fn origin(
    world: &World,
    ability: &Ability,
    context: &UseContext,
    own: Cover,
    target: Target,
) -> Point {
    let space = &world.space;
    let aimed_at = match target {
        _ if !own.is_large() || ability.plan.moves_user => return own.at,
        Target::None => return own.at,
        Target::Dir(_) if own.hull.is_box() => return own.at,
        Target::Dir(dir) => {
            return own.best(world, |cell| {
                space.step(cell, dir).is_none_or(|next| own.contains(space, next))
            });
        }
        Target::Unit(id) => Cover::of(world, id),
        Target::Point(cell) => cell.into(),
    };
    if own.hull.is_box() {
        return edges::part_to_aim_from(world, ability, context, own, aimed_at);
    }
    own.best(world, |from| {
        aimed_at.cells(space).map(|to| rank_of_line(world, ability, context, from, to)).min()
    })
}
