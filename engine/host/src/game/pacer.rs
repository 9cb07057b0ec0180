//! Playing in real time, with pause and single steps. The terminal and the server use this too.

use std::time::{Duration, Instant};

/// The longest time between two ticks. It also stands in for a rate that is not above 0.
const SLOWEST: Duration = Duration::from_secs(86_400);

/// What a [`Pacer`] does about the ticks that a stall has made late.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum CatchUp {
    /// It makes up this much of the lost time. The default is a quarter of a second.
    AtMost(Duration),
    /// It makes up all of a stall up to this long, and none of a longer one.
    OnlyWithin(Duration),
}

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
    /// Something other than the clock has delayed the next tick.
    held_up: bool,
    paused: bool,
    /// The single steps that are still to be played.
    steps: u32,
    catch_up: CatchUp,
}

impl Pacer {
    /// A running pacer, whose first tick is due at once.
    pub fn new(ticks_per_second: f64) -> Self {
        let catch_up = CatchUp::AtMost(Duration::from_millis(250));
        let mut pacer =
            Self { period: SLOWEST, last: None, held_up: false, paused: false, steps: 0, catch_up };
        pacer.set_rate(ticks_per_second);
        pacer
    }

    /// Chooses how a stall is made up.
    pub fn with_catch_up(self, catch_up: CatchUp) -> Self {
        Self { catch_up, ..self }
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
        let is_due = self.next_due(now).is_some_and(|due| due <= now);
        if is_due {
            self.count_tick(now);
        }
        is_due
    }

    /// When the next tick is due, for a loop that sleeps until then. `None` during a pause, unless
    /// a step is waiting. It counts no tick.
    pub fn next_due(&self, now: Instant) -> Option<Instant> {
        if self.paused {
            return (self.steps > 0).then_some(now);
        }
        Some(self.last.map_or(now, |last| last + self.period))
    }

    /// Counts a tick as played, for a loop that goes by [`next_due`](Self::next_due). Returns how
    /// late it is, or `None` if the clock did not set its time: it is the first, a single step, or
    /// one that was [held up](Self::hold_up).
    pub fn count_tick(&mut self, now: Instant) -> Option<Duration> {
        let held_up = std::mem::take(&mut self.held_up);
        if self.paused {
            self.steps = self.steps.saturating_sub(1);
            return None;
        }
        let Some(last) = self.last.filter(|_| !held_up) else {
            self.last = Some(now);
            return None;
        };
        // Counting from when it was due, and not from now, keeps the pace from drifting.
        let due = last + self.period;
        let late = now.saturating_duration_since(due);
        let given_up = match self.catch_up {
            CatchUp::AtMost(most) => late.saturating_sub(most),
            CatchUp::OnlyWithin(most) if late <= most => Duration::ZERO,
            CatchUp::OnlyWithin(_) => late,
        };
        self.last = Some(due + given_up);
        Some(late)
    }

    /// Says that the next tick is waiting for something else, such as a player. It comes no sooner
    /// than it was due, but it does not count as late, and the wait is not made up.
    pub fn hold_up(&mut self) {
        self.held_up = true;
    }

    /// Makes the next tick due one tick's length after `start`.
    pub fn start_from(&mut self, start: Instant) {
        self.last = Some(start);
    }

    /// Forgets the ticks so far and any waiting steps, for a new match. A pause goes on.
    pub fn restart(&mut self) {
        (self.last, self.steps) = (None, 0);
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

    fn millis(millis: u64) -> Duration {
        Duration::from_millis(millis)
    }

    #[test]
    fn a_short_stall_is_made_up_whole_and_a_long_one_not_at_all() {
        // At ten a second, the first tick is due at 100 ms, and is up to a second late at 1100.
        for (now, ticks) in [(99, 0), (100, 1), (1100, 11), (1101, 1)] {
            let start = Instant::now();
            let mut pacer = Pacer::new(10.0).with_catch_up(CatchUp::OnlyWithin(millis(1000)));
            pacer.start_from(start);
            let played = (0..100).take_while(|_| pacer.is_due(start + millis(now))).count();
            assert_eq!(played, ticks, "at {now} ms");
        }
    }

    #[test]
    fn only_a_tick_that_waited_for_the_clock_alone_is_late() {
        let (start, mut pacer) = (Instant::now(), Pacer::new(10.0));
        assert_eq!(pacer.count_tick(start), None);
        assert_eq!(pacer.count_tick(start + millis(130)), Some(millis(30)));
        pacer.hold_up();
        assert_eq!(pacer.next_due(start), Some(start + millis(200)));
        assert_eq!(pacer.count_tick(start + millis(900)), None);
        assert_eq!(pacer.count_tick(start + millis(1005)), Some(millis(5)));
        pacer.step();
        assert_eq!(pacer.count_tick(start + millis(2000)), None);
        assert_eq!(pacer.next_due(start + millis(3000)), None);
    }

    #[test]
    fn a_new_rate_counts_from_the_last_tick() {
        let (start, mut pacer) = (Instant::now(), Pacer::new(10.0));
        pacer.count_tick(start);
        for (rate, period) in
            [(2.0, millis(500)), (f64::INFINITY, millis(0)), (0.0, SLOWEST), (f64::NAN, SLOWEST)]
        {
            pacer.set_rate(rate);
            assert_eq!(pacer.next_due(start), Some(start + period), "{rate}");
        }
    }

    #[test]
    fn a_restart_drops_waiting_steps_and_keeps_a_pause() {
        let (start, mut pacer) = (Instant::now(), Pacer::new(10.0));
        pacer.count_tick(start);
        pacer.restart();
        assert_eq!(pacer.next_due(start), Some(start));
        pacer.step();
        pacer.restart();
        assert_eq!((pacer.is_paused(), pacer.next_due(start)), (true, None));
    }
}
