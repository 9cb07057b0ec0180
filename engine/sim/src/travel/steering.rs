//! The move that a traveller makes on one tick, within its speed, acceleration and turn rate.

use quarrel_rules::{Fixed, Steady};
use quarrel_space::Vec2;

use super::journey::{Journey, Way};
use crate::{Unit, World};

/// A body stands and turns while it points more degrees than this away from where it wants to go.
const WIDEST_SWERVE: f64 = 45.0;
/// The cosine of the sharpest bend that it takes within one tick.
const SHARPEST_BEND: f64 = 0.7;
/// No body covers more metres in a tick than would cross the largest map.
const LONGEST_MOVE: f64 = 1e5;

/// What a body can do in one tick, in metres and degrees.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Limits {
    pub pace: f64,
    /// The most by which its pace changes.
    change: f64,
    turn: f64,
    /// Its pace on the tick before.
    last_pace: f64,
}

/// A number of a unit's body.
#[inline]
pub(super) fn read(unit: &Unit, value: Option<&Steady>) -> Option<f64> {
    value.map(|it| it.of_unit(|stat| unit.stat(stat)).to_f64().max(0.0))
}

impl Limits {
    /// On ground that takes `cost` times as long to cross.
    #[inline]
    pub fn of(world: &World, unit: &Unit, drive: Fixed, cost: f64) -> Self {
        let (body, seconds) =
            (&world.rules[unit.kind].body, world.rules.game.ticks_per_second.to_f64().recip());
        let top_speed =
            read(unit, body.top_speed.as_ref().or(body.speed.as_ref())).unwrap_or_default();
        Self {
            pace: (top_speed * seconds / cost).min(LONGEST_MOVE),
            change: read(unit, body.acceleration.as_ref())
                .map_or(LONGEST_MOVE, |it| it * seconds * seconds),
            turn: read(unit, body.turn_rate.as_ref()).map_or(180.0, |it| it * seconds),
            last_pace: drive.to_f64().max(0.0) * seconds,
        }
    }

    /// Whether it can neither move nor begin to.
    #[inline]
    pub fn is_stranded(&self) -> bool {
        self.pace.min(self.last_pace + self.change) <= 0.0
    }

    /// The move along its way that a body would like to make, and about how far it has left to go.
    #[inline]
    pub fn wish(&self, journey: &Journey, at: Vec2, enough: f64) -> (Vec2, f64) {
        let Some(way) = journey.way.as_ref().filter(|_| !journey.is_paused) else {
            return Default::default();
        };
        let (change, pace) = (self.change, self.pace.min(self.last_pace + self.change));
        let enough = enough + pace + pace * pace / (2.0 * change);
        let left = if journey.later.is_empty() { way.length(at, enough) } else { f64::MAX };
        // From this pace it can still stop at the end, slowing by `change` on each tick.
        let safe = || (2.0 * change * left + change * change / 4.0).sqrt() - change / 2.0;
        let pace = if left > enough || change >= pace { pace } else { pace.min(safe()) };
        (way.ahead(at, pace) - at, left)
    }

    /// Turns a body toward a move that it wishes for. Returns its heading, and the move that it can make.
    #[inline]
    pub fn carry_out(&self, heading: Fixed, wish: Vec2, left: f64) -> (Fixed, Vec2) {
        let (pace, least) = (wish.length(), (self.last_pace - self.change).min(self.pace));
        if pace < 1e-9 {
            return (heading, Vec2::along(heading.to_f64()) * least.max(0.0));
        }
        let (bearing, least) = (wish.bearing(), least.min(left));
        let as_heading =
            |degrees| crate::space::compass(Fixed::from_f64(degrees).unwrap_or_default());
        let turn = match bearing - heading.to_f64() {
            turn if turn.abs() > 180.0 => turn - 360.0_f64.copysign(turn),
            turn => turn,
        };
        if turn.abs() <= self.turn {
            // A heading that followed every rounding would fill a replay with changes.
            let heading = if turn.abs() < 0.01 { heading } else { as_heading(bearing) };
            return (heading, if least > pace { wish * (least / pace) } else { wish });
        }
        let degrees = heading.to_f64() + self.turn.copysign(turn);
        let share = 1.0 - (turn.abs() - self.turn) / WIDEST_SWERVE;
        (as_heading(degrees), Vec2::along(degrees) * (pace * share).max(least).max(0.0))
    }
}

impl Way {
    /// The place so many metres further along, or the sharp bend or the end that comes before that.
    #[inline]
    fn ahead(&self, at: Vec2, mut metres: f64) -> Vec2 {
        let (mut reached, mut first) = (at, None);
        for (from, to) in self.legs(at) {
            let (line, length) = (to - from, (to - from).length());
            if length < 1e-3 {
                reached = to;
                continue;
            }
            let toward = line * length.recip();
            if first.get_or_insert(toward).dot(toward) < SHARPEST_BEND {
                break;
            } else if length >= metres {
                return from + toward * metres;
            }
            (reached, metres) = (to, metres - length);
        }
        reached
    }

    /// Drops the turns that a body has passed, with a move of so many metres. Returns whether it has passed any.
    #[inline]
    pub fn pass(&mut self, at: Vec2, metres: f64) -> bool {
        let before = self.places.len();
        while let [.., after, next] = self.places[..] {
            let (beyond, onward) = (at - next.into(), Vec2::from(after) - next.into());
            if beyond.length() > 2e-3
                && (beyond.dot(onward) < 0.0 || beyond.length() > 1.5 * metres)
            {
                break;
            }
            self.places.pop();
        }
        self.places.len() < before
    }
}
