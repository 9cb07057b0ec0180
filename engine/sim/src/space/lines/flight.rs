//! The flight of a shot through terrain. Forecasts fly a copy with the same code.

use quarrel_rules::{Fixed, Ticks};
use quarrel_space::{Blocks, Face, Metric, Point, Sweep, Vec2};
use serde::{Deserialize, Serialize};

use super::course::{Line, Stretch};
use crate::UnitId;
use crate::events::ShotEnd;
use crate::space::{Body, Chart, Course, Sides, Space};

/// How many ticks ahead a forecast looks.
pub const HORIZON: Ticks = 1000;

/// Where a shot is, and how it goes on.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Flight {
    #[serde(rename = "ray")]
    pub course: Course,
    /// How far it is along its course, and how far along it may go.
    pub travelled: Fixed,
    pub range: Option<Fixed>,
    pub speed: Fixed,
    pub bounces: u32,
    /// No terrain stops it.
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub is_lobbed: bool,
}

/// What a shot does next on this tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FlightStep {
    /// It reaches this place.
    To(Point),
    /// It has turned at a wall, and goes on with the next tick.
    Bounce,
    /// It has flown its distance for this tick.
    Rest,
    End(ShotEnd),
}

/// What came of [`Flight::fly_unobstructed`].
pub(crate) enum QuickFlight {
    Flown,
    Ended,
    /// The first unit that it would meet, and where. The flight is as it was.
    Meets(UnitId, Point),
    /// It has to be flown step by step. The flight is as it was.
    Obstructed,
}

impl Flight {
    /// Flies on. The caller begins each tick with the place that the shot is already at.
    #[inline(always)]
    pub(crate) fn advance(&mut self, space: &Space) -> FlightStep {
        self.advance_on(&space.chart())
    }

    #[inline(always)]
    pub(crate) fn advance_on(&mut self, chart: &Chart<'_>) -> FlightStep {
        let (goal, space) = (self.goal(), chart.space);
        let (Line::Grid(ray), Some(grid)) = (&mut self.course.0, chart.cells) else {
            return self.advance_on_plane(chart, goal).0;
        };
        let Some(crossing) = ray.advance(goal.millionths()) else { return self.rest(goal) };
        let is_stopped = match chart.has_only_walls() {
            true => grid.stops(crossing, |cell| grid.blocks(cell, Blocks::Shots)),
            false => grid
                .stops(crossing, chart.barrier(grid, ray.origin(), ray.through(), Blocks::Shots)),
        };
        if !is_stopped || self.is_lobbed {
            return FlightStep::To(crossing.cell);
        }
        // It stays on the near side, so that is where it bursts.
        ray.undo(crossing);
        match crossing.face {
            Face::Flat(side) if self.bounces > 0 => {
                let mirrored = Course(Line::Grid(ray.mirrored(crossing.from, side)));
                self.bounce(space, mirrored)
            }
            _ => FlightStep::End(ShotEnd::Wall),
        }
    }

    /// How far along its course it is to be by the end of this tick.
    #[inline(always)]
    fn goal(&self) -> Fixed {
        (self.travelled + self.speed).min(self.range.unwrap_or(Fixed::MAX))
    }

    /// Flies a whole tick at once, unless it would bounce, or meet a unit that `counts` accepts.
    /// Those are all on `sides`. Without `may_end`, it also leaves a flight that would end.
    #[inline(always)]
    pub(crate) fn fly_unobstructed(
        &mut self,
        space: &Space,
        may_end: bool,
        sides: impl Fn() -> Sides,
        counts: impl Fn(UnitId) -> bool,
    ) -> QuickFlight {
        let goal = self.goal();
        let ends = self.range == Some(goal);
        if let (Line::Grid(ray), Space::Grid(grid)) = (&mut self.course.0, space)
            && !grid.has_stacks()
            && space.chart().has_only_walls()
            && (may_end || !ends)
        {
            let is_wall = |cell| grid.terrain().blocks(cell, Blocks::Shots);
            let run = ray.run(
                goal.millionths(),
                #[inline(always)]
                |cell| {
                    let Some(place) = grid.terrain().index(cell) else { return false };
                    !grid.terrain().blocks_at(place, Blocks::Shots)
                        && !grid.solid()[place].is_some_and(&counts)
                },
            );
            match run {
                Some(Ok(())) => {
                    self.travelled = goal;
                    return if ends { QuickFlight::Ended } else { QuickFlight::Flown };
                }
                Some(Err(cell)) => {
                    return match grid.solid_at(cell) {
                        Some(unit) if !is_wall(cell) => QuickFlight::Meets(unit, cell),
                        _ => QuickFlight::Obstructed,
                    };
                }
                None => {}
            }
        }
        self.try_whole_tick(space, may_end, |stretch| stretch.meets_any(space, sides(), &counts))
    }

    #[inline(never)]
    fn try_whole_tick(
        &mut self,
        space: &Space,
        may_end: bool,
        meets: impl Fn(Stretch) -> bool,
    ) -> QuickFlight {
        let (mut flight, mut last, goal) = (*self, self.course.at(), self.goal());
        let (mut step, mut no_wall_ahead) = (FlightStep::To(last), false);
        while let FlightStep::To(to) = step {
            if meets(Stretch { from: std::mem::replace(&mut last, to), to }) {
                return QuickFlight::Obstructed;
            }
            (step, no_wall_ahead) = match space {
                Space::Grid(_) => (flight.advance(space), false),
                Space::Plane(_) if no_wall_ahead => (flight.rest(goal), true),
                Space::Plane(_) => flight.advance_on_plane(&space.chart(), goal),
            };
        }
        let result = match step {
            FlightStep::Rest => QuickFlight::Flown,
            FlightStep::End(_) if may_end => QuickFlight::Ended,
            _ => return QuickFlight::Obstructed,
        };
        *self = flight;
        result
    }

    /// It first goes to where this tick's flight ends, and when asked again says how it ends. It
    /// also says whether the way was free of walls.
    #[inline(never)]
    fn advance_on_plane(&mut self, chart: &Chart<'_>, goal: Fixed) -> (FlightStep, bool) {
        let (space, origin) = (chart.space, Vec2::from(self.course.origin()));
        let toward = (Vec2::from(self.course.through()) - origin).unit();
        let (Some(plane), Some(toward)) = (chart.plane(), toward) else {
            return (FlightStep::End(ShotEnd::Wall), false);
        };
        let from = origin + toward * self.travelled.to_f64();
        let distance = (goal - self.travelled).to_f64();
        let sweep = Sweep { from, toward, distance, radius: 0.0 };
        let mut wall = plane.impact(&sweep, self.course.level(plane));
        if !chart.has_only_walls() {
            let distance = wall.map_or(distance, |(_, contact)| contact.distance);
            wall = chart.screen_impact(self.course.origin(), &Sweep { distance, ..sweep }).or(wall);
        }
        let wall = wall.filter(|_| !self.is_lobbed);
        let end = wall.map_or_else(|| sweep.at(distance).point(), |(near_side, _)| near_side);
        if end != self.course.at() {
            self.course.stop_at(end);
            return (FlightStep::To(end), wall.is_none());
        }
        let Some((_, wall)) = wall else { return (self.rest(goal), true) };
        let mirrored = toward - wall.normal * (2.0 * toward.dot(wall.normal));
        let through = (Vec2::from(end) + mirrored * 1000.0).point();
        match Course::new(space, end, through).filter(|_| self.bounces > 0) {
            Some(course) => (self.bounce(space, course), false),
            None => (FlightStep::End(ShotEnd::Wall), false),
        }
    }

    #[inline]
    fn rest(&mut self, goal: Fixed) -> FlightStep {
        self.travelled = goal;
        if Some(goal) == self.range { FlightStep::End(ShotEnd::Range) } else { FlightStep::Rest }
    }

    fn bounce(&mut self, space: &Space, course: Course) -> FlightStep {
        self.bounces -= 1;
        self.turn(space, course);
        FlightStep::Bounce
    }

    /// Goes on along another line, with the range that is left.
    pub(crate) fn turn(&mut self, space: &Space, course: Course) {
        let flown = space.distance(Metric::Chebyshev, self.course.origin(), course.origin());
        self.range = self.range.map(|range| range - flown);
        (self.course, self.travelled) = (course, Fixed::ZERO);
    }

    /// Like [`Flight::turn`], but it keeps the part of a cell that it has flown, so that a slow shot which turns on
    /// every tick still gets on.
    pub(crate) fn veer(&mut self, space: &Space, course: Course) {
        let part = self.travelled
            - space.distance(Metric::Chebyshev, self.course.origin(), course.origin());
        self.turn(space, course);
        if space.has_whole_coordinates() {
            self.travelled = part;
        }
    }

    /// Its exact place, for drawing.
    pub fn position(&self) -> (f64, f64) {
        self.course.position(self.travelled)
    }

    /// Each cell that it will be in, with the tick, if no unit stops it and no script steers it.
    /// A cell where it rests is listed for both ticks. For a lobbed shot, only where it lands.
    pub fn forecast(&self, chart: Chart<'_>, first_tick: Ticks) -> Vec<(Point, Ticks)> {
        let (mut flight, mut cells) = (*self, Vec::new());
        for tick in first_tick..first_tick.saturating_add(HORIZON) {
            let mut step = FlightStep::To(flight.course.at());
            while let FlightStep::To(cell) = step {
                cells.push((cell, tick));
                step = flight.advance_on(&chart);
            }
            if matches!(step, FlightStep::End(_)) || cells.len() > 100 * HORIZON as usize {
                break;
            }
        }
        if self.is_lobbed {
            cells.drain(..cells.len().saturating_sub(1));
        }
        cells
    }

    /// Seconds until it is nearest to a moving body, and how many metres off it is then, if both
    /// keep their course and that is still to come. Only on the plane.
    pub(crate) fn closest_approach(
        &self,
        body: &Body,
        velocity: Vec2,
        ticks_per_second: Fixed,
    ) -> Option<(f64, f64)> {
        let Line::Plane { origin, through, at } = self.course.0 else { return None };
        let toward = (Vec2::from(through) - origin.into()).unit()?;
        let closing = toward * (self.speed.to_f64() * ticks_per_second.to_f64()) - velocity;
        let gap = Vec2::from(body.at) - at.into();
        let seconds = gap.dot(closing) / closing.dot(closing);
        (seconds > 0.0).then(|| (seconds, (gap - closing * seconds).length()))
    }

    /// Whether no obstacle stops it in so many more metres. Only on the plane.
    pub(crate) fn is_clear_for(&self, chart: Chart<'_>, metres: f64) -> bool {
        let (Some(plane), Line::Plane { origin, through, at }) = (chart.plane(), self.course.0)
        else {
            return false;
        };
        (Vec2::from(through) - origin.into()).unit().is_some_and(|toward| {
            let sweep = Sweep { from: at.into(), toward, distance: metres.max(0.0), radius: 0.0 };
            plane.first_on_line(&sweep, Blocks::Shots, self.course.level(plane)).is_none()
        })
    }
}
