//! Playing in real time, with pause and single steps.

use std::time::{Duration, Instant};

/// After a stall, a pacer makes up no more time than this.
const CATCH_UP: Duration = Duration::from_millis(250);
/// The pace of anything slower, or of a rate that is no rate.
const SLOWEST: Duration = Duration::from_secs(86_400);

/// Tells a game's loop when to call [`Match::step`](crate::Match::step). It never sleeps.
///
/// ```
/// # use std::time::Instant;
/// let mut pacer = quarrel_host::Pacer::new(20.0);
/// pacer.pause();
/// assert!(!pacer.is_due(Instant::now()));
/// pacer.step();
/// assert!(pacer.is_due(Instant::now()));
/// ```
#[derive(Clone, Debug)]
pub struct Pacer {
    period: Duration,
    /// When the last tick was due. `None` if the next is due at once.
    last: Option<Instant>,
    paused: bool,
    steps: u32,
}

impl Pacer {
    /// A running pacer, whose first tick is due at once.
    pub fn new(ticks_per_second: f64) -> Self {
        let mut pacer = Self { period: SLOWEST, last: None, paused: false, steps: 0 };
        pacer.set_rate(ticks_per_second);
        pacer
    }

    /// Changes the pace, from the next tick on.
    pub fn set_rate(&mut self, ticks_per_second: f64) {
        let period = Duration::try_from_secs_f64(ticks_per_second.recip());
        self.period = period.unwrap_or(SLOWEST).min(SLOWEST);
    }

    /// No tick is due until [`play`](Self::play) or [`step`](Self::step).
    pub fn pause(&mut self) {
        (self.paused, self.last) = (true, None);
    }

    /// Ends a pause. The time that it took is not made up.
    pub fn play(&mut self) {
        (self.paused, self.steps) = (false, 0);
    }

    /// Pauses, with one more tick due at once.
    pub fn step(&mut self) {
        self.pause();
        self.steps = self.steps.saturating_add(1);
    }

    /// Whether it is paused.
    pub fn is_paused(&self) -> bool {
        self.paused
    }

    /// Whether to play a tick now. Each `true` counts as one, so ask until it says `false`.
    pub fn is_due(&mut self, now: Instant) -> bool {
        if self.paused {
            return self.steps.checked_sub(1).map(|left| self.steps = left).is_some();
        }
        let due = self.last.map_or(now, |last| last + self.period);
        if due <= now {
            self.last = Some(due.max(now.checked_sub(CATCH_UP).unwrap_or(due)));
        }
        due <= now
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ticks_fall_due_by_the_clock_and_a_pause_is_not_made_up() {
        let (start, mut pacer) = (Instant::now(), Pacer::new(10.0));
        let due = |pacer: &mut Pacer, millis| {
            let now = start + Duration::from_millis(millis);
            (0..100).take_while(|_| pacer.is_due(now)).count()
        };
        assert_eq!([0, 99, 100, 300].map(|millis| due(&mut pacer, millis)), [1, 0, 1, 2]);
        pacer.step();
        pacer.step();
        assert_eq!([301, 5000].map(|millis| due(&mut pacer, millis)), [2, 0]);
        pacer.play();
        assert_eq!([9000, 9099].map(|millis| due(&mut pacer, millis)), [1, 0]);
        assert_eq!(due(&mut pacer, 60_000), 3, "the late tick, and a quarter of a second's");
    }
}
