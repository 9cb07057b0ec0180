//! Bodies on the plane whose edges count. Range is the gap between two edges, and a line may lead from
//! and to any part of a box.

use quarrel_rules::{Ability, Fixed};
use quarrel_space::{Blocks, Figure, Hull, Metric, Point, Sweep, Vec2};

use super::{Cover, footprints};
use crate::tick::toss::Toss;
use crate::{UseContext, World};

/// Lines end so many metres inside an edge, where no neighbour that touches it can be.
const INSET: f64 = 0.005;
/// More than that adds to any distance, at both ends.
pub(super) const INSET_SLACK: Fixed = Fixed::from_millionths(20_000);

/// The most places that a ring has along one side of a box, on each side of the middle.
const MOST_ALONG_A_SIDE: f64 = 8.0;

impl Cover {
    fn inner(self) -> Figure {
        let Figure { at, half, radius } = self.hull.figure(self.at);
        let less = |length: f64| length - INSET.min(length / 2.0);
        Figure { at, half: Vec2::new(less(half.x), less(half.y)), radius: less(radius) }
    }

    /// The corners of a box, and the middles of its sides.
    pub(super) fn rim(self) -> impl Iterator<Item = Point> + Clone {
        let Figure { at, half, .. } = self.inner();
        let ways = (0..9).filter(move |&n| n != 4 && self.hull.is_box());
        ways.map(move |n| {
            (at + Vec2::new(half.x * f64::from(n % 3 - 1), half.y * f64::from(n / 3 - 1))).point()
        })
    }

    fn part_nearest(self, other: Self) -> Point {
        self.inner().nearest(other.inner().nearest(self.at.into())).point()
    }

    /// The places in it that lines are tried to: the nearest to something else, its centre, and its rim.
    pub(super) fn parts_facing(self, other: Self) -> impl Iterator<Item = Point> + Clone {
        let nearest = Some(self.part_nearest(other)).filter(|&part| part != self.at);
        nearest.into_iter().chain([self.at]).chain(self.rim())
    }

    /// Where the line from one place through another enters it.
    pub(super) fn part_on_line(self, from: Point, through: Point) -> Option<Point> {
        let toward = (Vec2::from(through) - from.into()).unit()?;
        let sweep = Sweep { from: from.into(), toward, distance: f64::INFINITY, radius: 0.0 };
        Some(sweep.at(self.inner().contact(&sweep)?.distance).point())
    }

    /// Places all round a box, so many metres from its edge.
    pub(super) fn ring(self, metres: f64) -> impl Iterator<Item = Point> {
        let Figure { at, half, .. } = self.hull.figure(self.at);
        let along = |half: f64| {
            let count = half.ceil().min(MOST_ALONG_A_SIDE) as i32;
            (-count..=count).map(move |step| half * f64::from(step) / f64::from(count))
        };
        [-1.0, 1.0].into_iter().flat_map(move |side: f64| {
            let level = along(half.x).map(move |x| Vec2::new(x, side * (half.y + metres)));
            let upright = along(half.y).map(move |y| Vec2::new(side * (half.x + metres), y));
            level.chain(upright).map(move |offset| (at + offset).point())
        })
    }

    /// Lines lead to a circle's centre, whatever range counts from.
    fn for_lines(self) -> Self {
        Self { hull: Hull { radius: 0, ..self.hull }, ..self }
    }

    /// Whether one cell or body has a line of sight to another, of at most this length.
    #[inline(always)]
    pub(crate) fn sees(self, world: &World, other: Self, range: Fixed) -> bool {
        if self.hull.is_box() || other.hull.is_box() {
            return self.for_lines().sees_any_part(world, other.for_lines(), range);
        }
        world.space.within(world.rules.game.metric, self.at, other.at, range)
            && world.chart(None).clear(self.at, other.at, Blocks::Sight)
    }

    #[inline(never)]
    fn sees_any_part(self, world: &World, other: Self, range: Fixed) -> bool {
        let (space, chart) = (&world.space, world.chart(None));
        let sees = |eye, part| {
            space.within(Metric::Euclidean, eye, part, range + INSET_SLACK)
                && chart.clear(eye, part, Blocks::Sight)
        };
        self.is_within(space, Metric::Euclidean, other, range) && self.has_line_to(other, sees)
    }

    /// Whether `is_clear` accepts the line between two places, or any between the parts of boxes.
    pub fn has_line_to(self, other: Self, mut is_clear: impl FnMut(Point, Point) -> bool) -> bool {
        if !self.hull.is_box() && !other.hull.is_box() {
            return is_clear(self.at, other.at);
        }
        let (own, other) = (self.for_lines(), other.for_lines());
        own.parts_facing(other).any(|a| other.parts_facing(a.into()).any(|b| is_clear(a, b)))
    }

    /// Its centre if that will do, and otherwise its part nearest to something else that will.
    fn best_part(self, world: &World, other: Self, will_do: impl Fn(Point) -> bool) -> Point {
        if will_do(self.at) {
            return self.at;
        }
        let (toss, parts) = (Toss::lasting(world), self.parts_facing(other));
        let rank =
            |&part: &Point| (other.hull.gap(other.at, Hull::default(), part), toss.of_place(part));
        parts.filter(|&part| part != self.at && will_do(part)).min_by_key(rank).unwrap_or(self.at)
    }
}

fn is_open(world: &World, ability: &Ability, context: &UseContext, line: [Point; 2]) -> bool {
    !footprints::is_blocked(world, ability, context, line, ability.delivery.is_straight())
}

/// The place in a box that a use is aimed at.
#[inline(never)]
pub(super) fn part_to_aim_at(
    world: &World,
    ability: &Ability,
    context: &UseContext,
    target: Cover,
) -> Point {
    let from = context.from;
    target.best_part(world, from.into(), |to| is_open(world, ability, context, [from, to]))
}

/// The place in its user's box that a use comes from. A mount and a cone are at the centre.
pub(super) fn part_to_aim_from(
    world: &World,
    ability: &Ability,
    context: &UseContext,
    own: Cover,
    target: Cover,
) -> Point {
    let is_cone =
        matches!(&ability.delivery, quarrel_rules::Delivery::Area(it) if it.arc.is_some());
    if is_cone || ability.delivery.mount().is_some() {
        return own.at;
    }
    own.best_part(world, target, |from| {
        let mut parts = target.for_lines().parts_facing(from.into());
        parts.any(|to| is_open(world, ability, context, [from, to]))
    })
}

/// What the range of a use counts from.
#[inline(always)]
pub(crate) fn start_of(world: &World, context: &UseContext) -> Cover {
    match context.cause.source.filter(|_| world.rules.has_edges).map(|id| Cover::of(world, id)) {
        Some(own) if own.contains(&world.space, context.from) => own,
        Some(own) => own.moved_to(context.from),
        None => context.from.into(),
    }
}

/// What the range of an aimed use counts to: a unit, unless a place will do and the order named one.
#[inline(always)]
pub(crate) fn end_of(world: &World, ability: &Ability, context: &UseContext) -> Cover {
    let is_at_unit = || ability.reach.is_some() && (!context.exact || ability.plan.needs_unit);
    match context.target {
        Some(id) if world.rules.has_edges && is_at_unit() => Cover::of(world, id),
        _ => context.aim.into(),
    }
}

/// How far a use has come, as its range is measured.
#[inline]
pub(crate) fn distance_of(world: &World, context: &UseContext) -> Fixed {
    // What has struck a unit comes from where it was fired or where it burst, and not from its user.
    let on = |unit: Option<crate::UnitId>, at: Point| {
        let cover = unit.filter(|_| world.rules.has_edges).map(|id| Cover::of(world, id));
        cover.filter(|it| it.contains(&world.space, at)).unwrap_or(at.into())
    };
    let (from, to) = (on(context.cause.source, context.from), on(context.target, context.aim));
    from.distance(&world.space, world.rules.game.metric, to)
}

/// How far a shot flies from where it starts, for a range that counts from its user's edge.
#[inline(always)]
pub(crate) fn length_of_flight(
    world: &World,
    ability: &Ability,
    context: &UseContext,
    range: Fixed,
) -> Fixed {
    if !world.rules.has_edges {
        return range;
    }
    let (space, own, metric) = (&world.space, start_of(world, context), Metric::Euclidean);
    let to_aim = space.distance(metric, context.from, context.aim);
    let heading = (Vec2::from(context.aim) - context.from.into()).unit().unwrap_or_default();
    // A place that is aimed at may lie in the user's own body, so this takes one beyond the range.
    let beyond = (range + own.span() + own.span()).to_f64().min(1e4);
    let far = (heading * beyond + context.from.into()).point();
    let inside =
        space.distance(metric, context.from, far) - own.distance(space, metric, far.into());
    let is_in_range = own.is_within(space, metric, end_of(world, ability, context), range);
    (range + inside).max(if is_in_range { to_aim } else { Fixed::ZERO })
}
