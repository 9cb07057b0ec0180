//! Ending the turns of people and bots, where sides take turns.

use quarrel_host::internal;

use crate::Mode;
use crate::room::Room;

impl Room {
    /// Ends the turn of seats that are all ready, or have run out of time.
    pub(in crate::room) fn end_turn_if_done(&mut self) {
        let Some(started) = internal::open_turn(&self.game) else { return };
        if self.is_over() || !self.seats.have_turn(&self.game) {
            return;
        }
        let played = self.game.tick().saturating_sub(started).saturating_add(1);
        // A request ends the turn with the coming tick.
        let has_used_its_ticks = played + 1 >= self.game.content().ticks_per_turn();
        let is_done = match self.mode() {
            Mode::Turns => !self.seats.hold_up_turn(&self.game) || self.clock.is_past_deadline(),
            Mode::RealTime => !self.seats.hold_up_turn(&self.game) || has_used_its_ticks,
            Mode::Lockstep => has_used_its_ticks,
        };
        if is_done && let Err(error) = self.game.end_turn() {
            tracing::error!(%error, "cannot end the turn");
        }
    }

    /// Whether the last tick was in the middle of a turn that is given its time as a whole.
    pub(in crate::room) fn is_mid_turn(&self) -> bool {
        self.mode() == Mode::Turns
            && internal::open_turn(&self.game).is_some_and(|started| started < self.game.tick())
    }
}
