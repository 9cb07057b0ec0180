//! Moving along a straight way: how far a step or a push goes, and what it meets.

use quarrel_rules::{EffectKind, Fixed, Outcome};
use quarrel_space::{Coin, Dir, Glide, Metric, Point, Vec2};

use super::{Body, Space};
use crate::ability::{RangeProblem, TargetProblem};
use crate::tick::toss;
use crate::{Refusal, Report, UnitId, UseContext, World};

/// Further than any map is across.
const LONGEST_WAY: Fixed = Fixed::whole(10_000);

/// A direction and a length, in whatever terms the space moves things in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Way(pub(super) Extent);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Extent {
    Cells { dir: Dir, count: u32 },
    Metres(Vec2),
}

impl Way {
    /// In cells or metres.
    pub(crate) fn length(self) -> Fixed {
        match self.0 {
            Extent::Cells { count, .. } => count.into(),
            Extent::Metres(by) => Fixed::from_f64(by.length()).unwrap_or_default(),
        }
    }

    /// The same direction, for another length.
    pub(crate) fn with_length(self, length: Fixed) -> Self {
        Self(match self.0 {
            Extent::Cells { dir, .. } => Extent::Cells { dir, count: length.count() },
            Extent::Metres(by) => Extent::Metres(by.unit().unwrap_or_default() * length.to_f64()),
        })
    }
}

/// Which way a script sends a unit.
#[derive(Clone, Copy, Debug)]
pub enum Toward {
    Dir(Dir),
    /// In compass degrees.
    Bearing(Fixed),
    Place(Point),
}

/// Where a move along a way ends, and why there.
#[derive(Clone, Copy, Debug)]
pub struct Slide {
    pub to: Point,
    pub report: Report,
}

/// What keeps a step from starting: the place that it would enter, and any unit that is there.
pub(crate) type Hindrance = (Point, Option<UnitId>);

impl Space {
    /// So many cells or metres from a place. On a grid it takes the nearest direction, and `coin` decides
    /// between two. A place that is `from` itself gives a way of no length.
    pub fn way(&self, from: Point, toward: Toward, length: Fixed, coin: Coin) -> Way {
        let ahead = match (self, toward) {
            (Self::Grid(_), Toward::Dir(dir)) => {
                return Way(Extent::Cells { dir, count: length.count() });
            }
            (Self::Grid(_), Toward::Bearing(degrees)) => {
                return Way(Extent::Cells {
                    dir: self.nearest_dir(degrees, coin),
                    count: length.count(),
                });
            }
            (_, Toward::Place(to)) => {
                let none = || self.way(from, Toward::Dir(self.dirs()[0]), Fixed::ZERO, coin);
                return self
                    .way_along(from, to, length.min(LONGEST_WAY), coin)
                    .unwrap_or_else(none);
            }
            (_, Toward::Dir(dir)) => Vec2::along(f64::from(dir as u8) * 45.0),
            (_, Toward::Bearing(degrees)) => Vec2::along(super::compass(degrees).to_f64()),
        };
        Way(Extent::Metres(ahead * length.min(LONGEST_WAY).to_f64()))
    }

    fn nearest_dir(&self, bearing: Fixed, coin: Coin) -> Dir {
        let off = |&dir: &Dir| {
            let next = self.step(Point::default(), dir).unwrap_or_default();
            let own = self.bearing_between(Point::default(), next).unwrap_or_default();
            (super::turn_between(own, bearing).abs(), coin.rank(next))
        };
        self.dirs().iter().copied().min_by_key(off).unwrap_or(Dir::E)
    }

    /// A way of this length along the line from one place to another, if they differ.
    pub(crate) fn way_along(
        &self,
        from: Point,
        to: Point,
        length: Fixed,
        coin: Coin,
    ) -> Option<Way> {
        Some(Way(match self {
            Self::Grid(_) => {
                Extent::Cells { dir: self.direction(from, to, || coin)?, count: length.count() }
            }
            Self::Plane(_) => {
                Extent::Metres((Vec2::from(to) - from.into()).unit()? * length.to_f64())
            }
        }))
    }

    /// The way of a step of at most `most` for a use that is aimed. One that was aimed at a position
    /// ends there. On a grid, that must then lie straight ahead and in reach.
    pub(crate) fn way_of_step(
        &self,
        context: &UseContext,
        most: Fixed,
        world: &World,
    ) -> Result<Way, Refusal> {
        let limits = &world.limits;
        const NO_WAY: Refusal = Refusal::BadTarget(TargetProblem::NotStraight);
        let UseContext { from, aim, exact, .. } = *context;
        if let Self::Plane(_) = self {
            let line = Vec2::from(aim) - from.into();
            let across_the_map = Fixed::from(limits.map_side) * Fixed::whole(2);
            let most = most.clamp(Fixed::ZERO, across_the_map).to_f64();
            let length = if exact { line.length().min(most) } else { most };
            return Ok(Way(Extent::Metres(line.unit().ok_or(NO_WAY)? * length)));
        }
        let (dir, most) = (direction_of_step(world, context).ok_or(NO_WAY)?, most.count());
        let cells = |count| Ok(Way(Extent::Cells { dir, count }));
        if !exact {
            return cells(most);
        } else if most > 0 && self.step(from, dir) == Some(aim) {
            return cells(1);
        }
        let distance = self.distance(Metric::Chebyshev, from, aim);
        if distance.count() > most.min(limits.map_side) {
            return Err(Refusal::OutOfRange(RangeProblem::BeyondStep { distance }));
        }
        let end = (0..distance.count()).try_fold(from, |at, _| self.step(at, dir));
        if end == Some(aim) { cells(distance.count()) } else { Err(NO_WAY) }
    }

    /// Whether a unit could set out on a way from `from`. Only the units that `counts` accepts are in
    /// its way. With `together`, none in its next cell is, since that one may leave at the same moment.
    #[inline]
    pub(crate) fn can_set_out(
        &self,
        chart: super::Chart<'_>,
        body: &Body,
        from: Point,
        way: Way,
        together: bool,
        counts: impl Fn(UnitId) -> bool,
    ) -> Result<(), Hindrance> {
        let Extent::Cells { dir, .. } = way.0 else {
            let Slide { to, report } =
                self.slide_on(chart, body, way, |id| !together && counts(id));
            return if to == body.at { Err((to, report.other)) } else { Ok(()) };
        };
        let Some(next) = chart.walkable(body.build, from, dir) else {
            return Err((self.step(from, dir).unwrap_or(from), None));
        };
        match self.in_the_way(body.build, next, |other| other != body.id && counts(other)) {
            Some(other) if !together => Err((next, Some(other))),
            _ => Ok(()),
        }
    }

    /// What the terrain costs that the step of a use enters first.
    #[inline]
    pub(crate) fn cost_of_step(&self, context: &UseContext, world: &World) -> u32 {
        let entered = || {
            let to = match self {
                Self::Grid(_) => self.step(context.from, direction_of_step(world, context)?)?,
                Self::Plane(_) => self.end_of_first_metre(context, world)?,
            };
            Some(world.chart(Some(context.cause.team)).cost_between(
                world[context.cause.source?].derived.build(),
                context.from,
                to,
            ))
        };
        entered().unwrap_or(1)
    }

    /// On the plane, where a use's step is after a metre, or where it ends if that is sooner.
    fn end_of_first_metre(&self, context: &UseContext, world: &World) -> Option<Point> {
        // A distance that is worked out may itself ask what the terrain costs.
        let written =
            world.rules[context.cause.ability?].effects.values().find_map(|it| match &it.kind {
                EffectKind::Step { distance } => distance.literal(),
                _ => None,
            });
        match self
            .way_of_step(context, written.unwrap_or(Fixed::ONE).min(Fixed::ONE), world)
            .ok()?
            .0
        {
            Extent::Metres(by) => Some((by + context.from.into()).point()),
            Extent::Cells { .. } => None,
        }
    }

    /// Where a step or a push would end, with only the units that `avoid` accepts in the way.
    pub fn slide(&self, body: &Body, way: Way, avoid: impl Fn(UnitId) -> bool) -> Slide {
        self.slide_on(self.chart(), body, way, avoid)
    }

    /// Likewise, over the terrain of a chart.
    pub fn slide_on(
        &self,
        chart: super::Chart<'_>,
        body: &Body,
        way: Way,
        avoid: impl Fn(UnitId) -> bool,
    ) -> Slide {
        let (mut at, mut report) = (body.at, Report::DONE);
        match (self, way.0) {
            _ if body.build.half.is_some() => report = Report::FAILED,
            (Self::Plane(plane), Extent::Metres(by)) => {
                let Glide { to, met } = plane.glide_on(
                    chart.plane().unwrap_or(plane.terrain()),
                    body,
                    by,
                    false,
                    avoid,
                );
                report.outcome = outcome_of(met);
                report.other = met.flatten();
                (at, report.amount) = (to, self.distance(Metric::Euclidean, at, to));
            }
            (_, Extent::Cells { dir, count }) => {
                for _ in 0..count {
                    let Some(next) = chart.walkable(body.build, at, dir) else {
                        report.outcome = Outcome::Wall;
                        break;
                    };
                    report.other =
                        self.in_the_way(body.build, next, |id| id != body.id && avoid(id));
                    if report.other.is_some() {
                        report.outcome = Outcome::Unit;
                        break;
                    }
                    at = next;
                    report.amount += Fixed::ONE;
                }
            }
            (Self::Grid(_), Extent::Metres(_)) => report.outcome = Outcome::Wall,
        }
        Slide { to: at, report }
    }

    /// The units with a `touched` hook that a body met as it slid from `from` to where it is.
    #[inline]
    pub(crate) fn touched_on_way(&self, body: &Body, from: Point, way: Option<Way>) -> Vec<UnitId> {
        match (self, way.map(|way| way.0)) {
            (Self::Plane(plane), _) => plane.brushed(body, from),
            (Self::Grid(grid), Some(Extent::Cells { dir, count })) if grid.anyone_feels_touch() => {
                let cells = std::iter::successors(Some(from), |&at| self.step(at, dir));
                let cover =
                    |at| super::Cover { footprint: body.build.footprint, ..Point::into(at) };
                let steps = cells.clone().zip(cells.skip(1)).take(count as usize);
                let entered = steps.flat_map(|(from, to)| {
                    cover(to).cells(self).filter(move |&cell| !cover(from).contains(self, cell))
                });
                each_once(entered.flat_map(|at| grid.feeling_at(at)))
            }
            (Self::Grid(_), _) => Vec::new(),
        }
    }

    /// The units with a `touched` hook that something meets by appearing at a place. On the plane,
    /// only a body that moves up to another touches it.
    #[inline(always)]
    pub(crate) fn touched_on_landing(&self, build: super::Build, at: Point) -> Vec<UnitId> {
        match self {
            Self::Grid(grid) if grid.anyone_feels_touch() => each_once(
                build.footprint.cells(self.topology(), at).flat_map(|at| grid.feeling_at(at)),
            ),
            _ => Vec::new(),
        }
    }
}

#[inline]
fn direction_of_step(world: &World, context: &UseContext) -> Option<Dir> {
    world.space.direction(context.from, context.aim, || toss::way_of(world, context.cause.source))
}

/// A large unit may be met in several cells.
fn each_once(units: impl Iterator<Item = UnitId>) -> Vec<UnitId> {
    let mut met = std::collections::BTreeSet::new();
    units.filter(|&id| met.insert(id)).collect()
}

fn outcome_of(met: Option<Option<UnitId>>) -> Outcome {
    match met {
        None => Outcome::Done,
        Some(None) => Outcome::Wall,
        Some(Some(_)) => Outcome::Unit,
    }
}
