//! When another match takes this one's place: by a rotation, by its players' wish, or by an admin's.

use std::time::{Duration, Instant};

use super::Room;
use crate::Problem;
use crate::content_source::Change;
use crate::net::link::ClientId;
use crate::tokens::Role;

const INTERMISSION_SECONDS: u32 = 5;
/// Players have this long to get ready for a restart.
const COUNTDOWN: Duration = Duration::from_secs(3);

impl Room {
    /// An admin's request starts the countdown. A player's counts toward an agreement.
    pub(super) fn ask_for_rematch(&mut self, id: ClientId, role: &Role) -> Result<(), Problem> {
        if *role == Role::Admin && !self.round.is_replay() {
            self.restart_at.get_or_insert(Instant::now() + COUNTDOWN);
            return Ok(());
        }
        let is_offered = self.offers_rematch();
        let seat = self.seat_of(id)?;
        if !is_offered {
            return Err(Problem::refused("no rematch can be asked for now"));
        }
        seat.ask_for_rematch();
        Ok(())
    }

    pub(super) fn offers_rematch(&self) -> bool {
        let is_last = self.spec.rotation.is_empty() && !self.spec.once;
        self.is_over() && is_last && self.seats.any_taken() && !self.round.is_replay()
    }

    pub(super) fn restart_if_due(&mut self) {
        let is_person = |seat: &str| !self.spec.bots.contains_key(seat);
        if self.offers_rematch()
            && self.changes.is_empty()
            && self.seats.agree_on_rematch(is_person)
        {
            self.restart_at.get_or_insert(Instant::now() + COUNTDOWN);
        }
        if self.restart_at.take_if(|at| *at <= Instant::now()).is_some() {
            self.seats.forget_rematch();
            self.change(Change::Restart, |room, result| {
                let Err(problem) = result else { return };
                // Only an admin may read the diagnostics.
                let plain = Problem::refused("the next match could not be started");
                for client in room.clients.all() {
                    let is_admin = *client.role() == Role::Admin;
                    client.outbox().send_problem(if is_admin { &problem } else { &plain });
                }
            });
        }
    }

    /// When a rotation moves on, once its match has ended.
    pub(super) fn rotates_at(&self) -> Option<Instant> {
        let pause = self.spec.intermission_seconds.unwrap_or(INTERMISSION_SECONDS);
        let rotates = !self.spec.rotation.is_empty() && !self.spec.once;
        Some(self.round.ended().filter(|_| rotates)? + Duration::from_secs(pause.into()))
    }

    pub(super) fn seconds_to_next_match(&self) -> Option<u32> {
        let left = self.restart_at.or(self.rotates_at())?.saturating_duration_since(Instant::now());
        Some(left.as_secs_f64().ceil() as u32)
    }
}
