//! When the next tick is played: by the clock, by the players, or by an admin's step.

use std::time::{Duration, Instant};

use quarrel_host::serving::{self, Seat};

use super::Room;
use crate::{Mode, Spec};

/// After a stall, no more time than this is made up.
const CATCH_UP: Duration = Duration::from_millis(250);
const LOCKSTEP_DEADLINE: Duration = Duration::from_secs(1);
/// Programs take a while to start.
const FIRST_DEADLINE: Duration = Duration::from_secs(10);
/// A player whose connection is lost is waited for this long.
const GRACE: Duration = Duration::from_secs(5);
const LONGEST_PERIOD: Duration = Duration::from_secs(86_400);

pub struct Clock {
    pub paused: bool,
    pub steps: u32,
    /// `None` leaves it to the rules.
    pub mode: Option<Mode>,
    pub speed: Option<f64>,
    /// When the last tick was due, if there has been one.
    beat: Option<Instant>,
    /// When the players were shown what they must answer.
    asked: Instant,
    /// Something other than the clock has held the next tick up, so it cannot be late.
    held_up: bool,
}

impl Clock {
    pub fn new(spec: &Spec) -> Self {
        let mode = spec.mode.or((!spec.bots.is_empty()).then_some(Mode::Lockstep));
        let (paused, speed, asked) = (spec.paused, spec.speed, Instant::now());
        Self { paused, steps: 0, mode, speed, beat: None, asked, held_up: false }
    }

    pub fn restart(&mut self) {
        (self.steps, self.beat, self.asked) = (0, None, Instant::now());
    }

    pub fn waited(&self) -> Duration {
        self.asked.elapsed()
    }
}

impl Room {
    pub(super) fn mode(&self) -> Mode {
        let has_turns = serving::has_turns(self.game.content());
        self.clock.mode.unwrap_or(if has_turns { Mode::Turns } else { Mode::RealTime })
    }

    /// When the next tick is to be played, unless something happens first. `None` is never.
    pub(super) fn due(&mut self) -> Option<Instant> {
        let now = Instant::now();
        let unwatched = self.spec.await_viewer && self.is_fresh() && self.clients.is_empty();
        if self.is_over() {
            return None;
        } else if self.clock.steps > 0 {
            self.clock.held_up = true;
            return Some(now);
        } else if self.clock.paused || unwatched || self.absent().next().is_some() {
            (self.clock.held_up, self.clock.asked) = (true, now);
            return None;
        }
        let beat = self.next_beat().unwrap_or(now);
        if self.undecided().next().is_none() {
            return Some(beat);
        }
        self.clock.held_up |= beat <= now;
        self.deadline().map(|deadline| beat.max(self.clock.asked + deadline))
    }

    /// Counts a tick as played, and returns how late it is if only the clock was waited for.
    pub(super) fn wind_clock(&mut self, now: Instant) -> Option<Duration> {
        let beat = self.next_beat().filter(|_| !self.clock.held_up);
        let earliest = now.checked_sub(CATCH_UP).unwrap_or(now);
        self.clock.beat = Some(beat.map_or(now, |beat| beat.max(earliest)));
        self.clock.steps = self.clock.steps.saturating_sub(1);
        (self.clock.asked, self.clock.held_up) = (now, false);
        beat.map(|beat| now.saturating_duration_since(beat))
    }

    /// The seats that must have a player, and its characters, before the first tick.
    pub(super) fn absent(&self) -> impl Iterator<Item = &String> {
        let is_empty = |name: &&String| match self.taken.get(*name) {
            Some(taken) => taken.client.is_none(),
            None => Seat::named(&self.game, name).is_ok(),
        };
        let loading = self.taken.iter().filter(|(_, taken)| taken.party.is_loading());
        let is_fresh = self.is_fresh();
        let reserved = self.spec.seats.iter().filter(move |_| is_fresh).filter(is_empty);
        reserved.chain(loading.filter(move |_| is_fresh).map(|(name, _)| name))
    }

    /// The seats that have yet to say that they are ready, where the mode asks.
    pub(super) fn undecided(&self) -> impl Iterator<Item = &String> {
        let asks = match self.mode() {
            Mode::RealTime => false,
            Mode::Turns => self.game.tick().is_multiple_of(self.game.content().ticks_per_turn()),
            Mode::Lockstep => true,
        };
        let waited_for = self.taken.iter().filter(move |(_, taken)| {
            let is_there = taken.client.is_some() || taken.lost.elapsed() < GRACE;
            asks && is_there && !taken.ready && taken.seat.is_in_play(&self.game)
        });
        waited_for.map(|(name, _)| name)
    }

    fn is_fresh(&self) -> bool {
        self.game.tick() == self.round.first_tick
    }

    fn next_beat(&self) -> Option<Instant> {
        let is_unpaced = self.mode() == Mode::Lockstep && !self.taken.is_empty();
        let speed = self.clock.speed.or((!is_unpaced).then_some(1.0))?;
        let seconds = (self.game.content().ticks_per_second() * speed).recip();
        let period = Duration::try_from_secs_f64(seconds).unwrap_or(LONGEST_PERIOD);
        Some(self.clock.beat? + period.min(LONGEST_PERIOD))
    }

    fn deadline(&self) -> Option<Duration> {
        let chosen = self.spec.deadline_ms.map(|millis| Duration::from_millis(millis.into()));
        let deadline = chosen.or((self.mode() == Mode::Lockstep).then_some(LOCKSTEP_DEADLINE))?;
        Some(if self.is_fresh() { deadline.max(FIRST_DEADLINE) } else { deadline })
    }
}
