//! Units that cover several cells. Distances and lines lead from and to whichever of those is best.

use quarrel_rules::{Ability, Delivery, Fixed};
use quarrel_space::{Blocks, Footprint, Metric, Point};

use super::{Circle, Space};
use crate::tick::toss::Toss;
use crate::{Target, UnitId, UseContext, World};

/// The cells that something covers. On the plane, just its place.
#[derive(Clone, Copy, Debug)]
pub struct Cover {
    pub at: Point,
    pub footprint: Footprint,
}

impl From<Point> for Cover {
    #[inline(always)]
    fn from(at: Point) -> Self {
        Self { at, footprint: Footprint::ONE_CELL }
    }
}

impl Cover {
    /// That of a unit, where it stands.
    #[inline(always)]
    pub fn of(world: &World, id: UnitId) -> Self {
        match world.rules.has_footprints {
            true => Self { at: world[id].at, footprint: world[id].derived.build().footprint },
            false => world[id].at.into(),
        }
    }

    /// The same shape at another place.
    #[inline(always)]
    pub fn moved_to(self, at: Point) -> Self {
        Self { at, ..self }
    }

    #[inline(always)]
    pub fn is_large(self) -> bool {
        self.footprint.is_large()
    }

    /// Row by row.
    pub fn cells(self, space: &Space) -> impl Iterator<Item = Point> + Clone + use<> {
        self.footprint.cells(space.topology(), self.at)
    }

    #[inline]
    pub fn contains(self, space: &Space, cell: Point) -> bool {
        self.footprint.covers(space.topology(), self.at, cell)
    }

    /// Whether any of its cells passes a test.
    #[inline(always)]
    pub fn any(self, space: &Space, mut test: impl FnMut(Point) -> bool) -> bool {
        if self.is_large() { self.any_of_many(space, &mut test) } else { test(self.at) }
    }

    #[inline(never)]
    fn any_of_many(self, space: &Space, test: &mut dyn FnMut(Point) -> bool) -> bool {
        self.cells(space).any(test)
    }

    /// From its nearest cell to the other's.
    #[inline(always)]
    pub fn distance(self, space: &Space, metric: Metric, other: Self) -> Fixed {
        if !self.is_large() && !other.is_large() {
            return space.distance(metric, self.at, other.at);
        }
        self.least_distance(space, metric, other)
    }

    #[inline(never)]
    fn least_distance(self, space: &Space, metric: Metric, other: Self) -> Fixed {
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
        if self.is_large() {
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
    /// Whether any cell of a unit is in it.
    #[inline(always)]
    pub fn reaches(&self, world: &World, id: UnitId) -> bool {
        Cover::of(world, id).any(&world.space, |cell| self.contains(&world.space, cell))
    }

    /// One that holds all that is in range of any cell of a footprint, if its centre is one of those.
    #[inline(always)]
    pub fn widened(self, by: Cover) -> Self {
        Self { range: self.range.map(|range| range + by.footprint.span().into()), ..self }
    }
}

fn nearness(world: &World, metric: Metric, a: Point, b: Point) -> [u64; 2] {
    [metric, Metric::Euclidean].map(|metric| world.space.topology().remoteness(metric, a, b))
}

/// How well an ability gets from one cell to another: best with the lines that it needs, and then nearest.
fn rank_of_line(
    world: &World,
    ability: &Ability,
    context: &UseContext,
    from: Point,
    to: Point,
) -> (bool, [u64; 2]) {
    let (reach, chart) = (ability.reach.as_ref(), world.chart(Some(context.cause.team)));
    let flies = matches!(ability.delivery, Delivery::Projectile(_) | Delivery::Ray(_));
    let is_stopped = |is_needed, blocks| is_needed && !chart.clear(from, to, blocks);
    let is_blocked = is_stopped(flies || reach.is_some_and(|it| it.clear_shot), Blocks::Shots)
        || is_stopped(reach.is_some_and(|it| it.sight), Blocks::Sight);
    (
        is_blocked,
        nearness(
            world,
            reach.and_then(|it| it.metric).unwrap_or(world.rules.game.metric),
            from,
            to,
        ),
    )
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
        Target::Dir(dir) => {
            return own.best(world, |cell| {
                space.step(cell, dir).is_none_or(|next| own.contains(space, next))
            });
        }
        Target::Unit(id) => Cover::of(world, id),
        Target::Point(cell) => cell.into(),
    };
    own.best(world, |from| {
        aimed_at.cells(space).map(|to| rank_of_line(world, ability, context, from, to)).min()
    })
}
