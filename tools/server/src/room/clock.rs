//! When the next tick is played. A [`Pacer`] keeps the time, and this adds the waits for players.

use std::time::{Duration, Instant};

use quarrel_host::{Content, Pacer, internal};

use crate::pool::{BEAT, Pool};
use crate::{Mode, Spec};

const LOCKSTEP_DEADLINE: Duration = Duration::from_secs(1);
/// Programs take a while to start.
const FIRST_DEADLINE: Duration = Duration::from_secs(10);
const SLOWEST_ON_BEAT: Duration = Duration::from_secs(1);

pub struct Clock {
    pacer: Pacer,
    /// `None` leaves it to the rules.
    mode: Option<Mode>,
    speed: Option<f64>,
    deadline: Option<Duration>,
    /// When the last tick was played, if there has been one.
    played: Option<Instant>,
    /// When the players were shown what they must answer.
    asked: Instant,
}

/// What the next tick depends on, besides the time.
#[derive(Clone, Copy)]
pub struct Situation {
    pub mode: Mode,
    pub ticks_per_second: f64,
    pub has_players: bool,
    pub is_first_tick: bool,
    pub waiting: Waiting,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Waiting {
    Nothing,
    /// For someone to connect. This has no deadline.
    Arrivals,
    /// For players to say that they are ready.
    Decisions,
}

impl Clock {
    pub fn new(spec: &Spec, now: Instant) -> Self {
        // `due` sets the rate, since a reload may change it.
        let mut pacer = Pacer::new(1.0);
        if spec.paused {
            pacer.pause();
        }
        Self {
            pacer,
            mode: spec.mode.or((!spec.bots.is_empty()).then_some(Mode::Lockstep)),
            speed: spec.speed,
            deadline: spec.deadline_ms.map(|millis| Duration::from_millis(millis.into())),
            played: None,
            asked: now,
        }
    }

    pub fn restart(&mut self, now: Instant) {
        self.pacer.restart();
        (self.played, self.asked) = (None, now);
    }

    pub fn pause(&mut self) {
        self.pacer.pause();
    }

    pub fn step(&mut self) {
        self.pacer.step();
    }

    /// Ends a pause. However short that was, the next tick comes no sooner than usual.
    pub fn play(&mut self) {
        if let Some(played) = self.played
            && self.pacer.is_paused()
        {
            self.pacer.start_from(played);
            self.pacer.hold_up();
        }
        self.pacer.play();
    }

    pub fn is_paused(&self) -> bool {
        self.pacer.is_paused()
    }

    /// Changes those that are given.
    pub fn set_pace(&mut self, speed: Option<f64>, mode: Option<Mode>) {
        (self.speed, self.mode) = (speed.or(self.speed), mode.or(self.mode));
    }

    pub fn speed(&self) -> f64 {
        self.speed.unwrap_or(1.0)
    }

    pub fn mode(&self, content: &Content) -> Mode {
        self.mode.unwrap_or(if internal::has_turns(content) { Mode::Turns } else { Mode::RealTime })
    }

    /// How long the players have had to answer.
    pub fn waited(&self) -> Duration {
        self.asked.elapsed()
    }

    /// When the next tick is to be played, unless something happens first. `None` is never.
    pub fn due(&mut self, situation: Situation, now: Instant) -> Option<Instant> {
        let is_lockstep = situation.mode == Mode::Lockstep;
        if is_lockstep && situation.has_players && self.speed.is_none() {
            // Only the players set the pace, so no tick can be late.
            self.pacer.set_rate(f64::INFINITY);
            self.pacer.hold_up();
        } else {
            self.pacer.set_rate(situation.ticks_per_second * self.speed());
        }
        let by_clock = match self.pacer.next_due(now) {
            // An admin's step waits for nobody.
            Some(step) if self.pacer.is_paused() => return Some(step),
            Some(due) if situation.waiting != Waiting::Arrivals => due,
            _ => {
                self.pacer.hold_up();
                self.asked = now;
                return None;
            }
        };
        if situation.waiting == Waiting::Nothing {
            return Some(by_clock);
        }
        if by_clock <= now {
            self.pacer.hold_up();
        }
        let mut deadline = self.deadline.or(is_lockstep.then_some(LOCKSTEP_DEADLINE))?;
        if situation.is_first_tick {
            deadline = deadline.max(FIRST_DEADLINE);
        }
        Some(by_clock.max(self.asked + deadline))
    }

    /// Counts a tick as played, and returns how late it is if only the clock was waited for.
    pub fn count_tick(&mut self, now: Instant) -> Option<Duration> {
        self.played = Some(now);
        self.pacer.count_tick(now)
    }

    /// Puts the next tick off to a beat of the pool, if all that follow would then fall on one too.
    pub fn join_beat(&mut self, content: &Content, pool: &Pool, now: Instant) {
        let period =
            Duration::try_from_secs_f64((content.ticks_per_second() * self.speed()).recip());
        if let Ok(period) = period
            && (BEAT..=SLOWEST_ON_BEAT).contains(&period)
            && period.as_nanos().is_multiple_of(BEAT.as_nanos())
            && self.mode(content) == Mode::RealTime
            && !self.is_paused()
            && let Some(due) = self.pacer.next_due(now)
            && let Some(start) = pool.beat_from(due).checked_sub(period)
        {
            self.pacer.start_from(start);
        }
    }

    /// Starts the time that the players have to answer.
    pub fn ask(&mut self, now: Instant) {
        self.asked = now;
    }

    /// Whether that time is up, if the admin has set any.
    pub fn is_past_deadline(&self) -> bool {
        self.deadline.is_some_and(|deadline| self.waited() >= deadline)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Ten ticks a second.
    fn situation(mode: Mode, waiting: Waiting) -> Situation {
        Situation { mode, ticks_per_second: 10.0, has_players: true, is_first_tick: false, waiting }
    }

    /// A clock that has played a tick at 0 ms, and the time at each later millisecond.
    fn started(spec: &Spec) -> (Clock, impl Fn(u64) -> Instant + use<>) {
        let start = Instant::now();
        let mut clock = Clock::new(spec, start);
        clock.count_tick(start);
        (clock, move |millis| start + Duration::from_millis(millis))
    }

    #[test]
    fn speed_shortens_a_tick_and_lateness_counts_from_when_it_was_due() {
        let (mut clock, at) = started(&Spec { speed: Some(2.0), ..Spec::default() });
        assert_eq!(clock.due(situation(Mode::RealTime, Waiting::Nothing), at(1)), Some(at(50)));
        assert_eq!(clock.count_tick(at(57)), Some(Duration::from_millis(7)));
    }

    #[test]
    fn a_pause_neither_hurries_the_next_tick_nor_makes_it_late() {
        let (mut clock, at) = started(&Spec::default());
        let free = situation(Mode::RealTime, Waiting::Nothing);
        clock.pause();
        assert_eq!(clock.due(free, at(10)), None);
        clock.play();
        assert_eq!(clock.due(free, at(20)), Some(at(100)));
        assert_eq!(clock.count_tick(at(900)), None);
        assert_eq!(clock.due(free, at(900)), Some(at(1000)));
    }

    #[test]
    fn only_a_step_goes_ahead_of_a_player_who_has_not_come() {
        let (mut clock, at) = started(&Spec::default());
        let absent = situation(Mode::RealTime, Waiting::Arrivals);
        assert_eq!(clock.due(absent, at(500)), None);
        clock.step();
        assert_eq!(clock.due(absent, at(501)), Some(at(501)));
        clock.count_tick(at(501));
        assert_eq!(clock.due(absent, at(502)), None);
    }

    #[test]
    fn players_are_waited_for_until_the_deadline_of_the_mode() {
        for (mode, deadline_ms, is_first_tick, due) in [
            (Mode::Turns, None, false, None),
            (Mode::Turns, Some(300), false, Some(300)),
            (Mode::Turns, Some(30), false, Some(100)),
            (Mode::Lockstep, Some(30), false, Some(30)),
            (Mode::Lockstep, None, false, Some(1000)),
            (Mode::Lockstep, None, true, Some(10_000)),
        ] {
            let (mut clock, at) = started(&Spec { deadline_ms, ..Spec::default() });
            let waiting = Situation { is_first_tick, ..situation(mode, Waiting::Decisions) };
            assert_eq!(clock.due(waiting, at(1)), due.map(&at), "{mode:?}, {deadline_ms:?}");
        }
    }
}
