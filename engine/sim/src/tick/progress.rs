//! How far a match has got.

use quarrel_rules::Ticks;
use serde::{Deserialize, Serialize};

use crate::{TeamId, is_default};

/// How a match ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MatchResult {
    pub winner: Option<TeamId>,
    /// Only its length ended it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub timed_out: bool,
}

/// The clock of a match, and its result.
#[derive(Clone, Debug, Default)]
pub struct Progress {
    tick: Ticks,
    length: Ticks,
    charged: Ticks,
    result: Option<MatchResult>,
    /// The result that a script has declared on this tick.
    verdict: Option<MatchResult>,
}

impl Progress {
    pub(crate) fn new(length: Ticks) -> Self {
        Self { length, ..Self::default() }
    }

    pub(crate) fn restore(
        tick: Ticks,
        length: Ticks,
        charged: Ticks,
        result: Option<MatchResult>,
    ) -> Self {
        Self { tick, length, charged, result, verdict: None }
    }

    /// The tick being played, or between ticks the last one played.
    #[inline(always)]
    pub fn tick(&self) -> Ticks {
        self.tick
    }

    /// The last tick that may be played.
    pub fn length(&self) -> Ticks {
        self.length
    }

    /// Moves the last tick, and withdraws any result.
    pub(crate) fn reopen(&mut self, length: Ticks) {
        (self.length, self.result) = (length, None);
    }

    /// Moves the last tick, and leaves a match that is over as it is.
    pub(crate) fn replace_length(&mut self, length: Ticks) {
        self.length = length;
    }

    /// The last tick whose charging has happened.
    pub(crate) fn charged(&self) -> Ticks {
        self.charged
    }

    pub fn result(&self) -> Option<MatchResult> {
        self.result
    }

    /// Ends the match after this tick.
    pub(crate) fn declare_winner(&mut self, winner: Option<TeamId>) {
        self.verdict = Some(MatchResult { winner, timed_out: false });
    }

    pub(super) fn take_verdict(&mut self) -> Option<MatchResult> {
        self.verdict.take()
    }

    pub(super) fn advance(&mut self) {
        self.tick = self.tick.saturating_add(1);
    }

    pub(super) fn charge(&mut self) {
        self.charged = self.tick;
    }

    pub(super) fn end(&mut self, result: MatchResult) {
        self.result = Some(result);
    }
}

/// The last serial number given to a use, status, projectile, area or timer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Serials(u64);

impl Serials {
    #[inline(always)]
    pub fn take(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(1);
        self.0
    }

    /// Passes over so many, for uses whose numbers nobody will read.
    pub fn skip(&mut self, count: u64) {
        self.0 = self.0.wrapping_add(count);
    }
}
