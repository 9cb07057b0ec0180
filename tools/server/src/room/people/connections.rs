//! Clients coming and going, and taking and leaving seats.

use quarrel_host::internal::{Intervention, intervene};

use super::client::{Client, token_needed};
use super::party::Party;
use crate::net::link::{ClientId, Outbox};
use crate::room::Room;
use crate::tokens::Role;
use crate::{ErrorCode, Problem};

impl Room {
    pub fn join(&mut self, id: ClientId, role: Role, native: bool, outbox: Outbox) {
        let seat = match &role {
            Role::Player { seat, .. } => Some(seat.clone()),
            _ => None,
        };
        if let Some(seat) = &seat
            && let Err(problem) = self.take_seat(seat, id)
        {
            return outbox.say_goodbye(Some(&Problem::new(ErrorCode::Unavailable, problem)));
        }
        tracing::debug!(id, role = ?role.name(), seat, "joined");
        self.clients.insert(id, Client::new(role, native, seat, outbox));
        self.greet(id);
    }

    /// Lets a client go. Its seat is kept for it.
    pub fn dismiss(&mut self, id: ClientId, problem: Option<Problem>) {
        let Some(client) = self.clients.remove(id) else { return };
        client.outbox().say_goodbye(problem.as_ref());
        match problem {
            Some(problem) => {
                let reason = problem.code.name();
                tracing::info!(id, seat = client.seat(), reason, "cut off");
                self.hub.metrics.cut_off.get_or_create(&[("reason", reason)]).inc();
            }
            None => tracing::debug!(id, "left"),
        }
        if let Some(taken) = client.seat().and_then(|seat| self.seats.get_mut(seat)) {
            taken.disconnect(id);
        }
    }

    /// Guests are shown nothing of a match with players, who could otherwise look in as guests.
    pub(in crate::room) fn is_open_to_guests(&self) -> bool {
        self.is_over() || !self.seats.any_taken() && self.spec.seats.is_empty()
    }

    pub(in crate::room) fn may_see_all(&self, role: &Role) -> Result<(), Problem> {
        role.at_least(Role::Guest)?;
        if *role == Role::Guest && !self.is_open_to_guests() { Err(token_needed()) } else { Ok(()) }
    }

    /// Gives a seat to a client, from whoever has it.
    pub(in crate::room) fn take_seat(&mut self, name: &str, id: ClientId) -> Result<(), Problem> {
        let by_admin = self.clients.get(id).is_some_and(|client| *client.role() == Role::Admin);
        if let Some(taken) = self.seats.get_mut(name) {
            taken.set_by_admin(by_admin);
            if let Some(other) = taken.hand_to(id) {
                self.unseat(
                    other,
                    Problem::new(ErrorCode::Replaced, "another connection has the seat"),
                );
            }
            return Ok(());
        }
        let seat = self.seats.find_free(name, &self.game)?;
        let mut party = Party::default();
        if !self.is_over() {
            party = self.load_party(seat)?;
            intervene(&mut self.game, Intervention::Hold { seat: name.into(), held: true })?;
        }
        self.seats.take(name, seat, id, party, &self.game);
        if let Some(taken) = self.seats.get_mut(name) {
            taken.set_by_admin(by_admin);
        }
        Ok(())
    }

    /// Saves a seat's characters, and gives it back to its brains.
    pub(in crate::room) fn release(&mut self, name: &str) {
        self.save_characters();
        self.seats.release(name, &mut self.game);
    }

    /// Without its seat, an admin goes on watching, and a player is disconnected.
    pub(in crate::room) fn unseat(&mut self, id: ClientId, problem: Problem) {
        match self.clients.get_mut(id) {
            Some(client) if *client.role() == Role::Admin => {
                client.set_seat(None);
                client.outbox().send_problem(&Problem::refused(problem));
                self.greet(id);
            }
            _ => self.dismiss(id, Some(problem)),
        }
    }

    /// Seats everyone again in a new match, and greets them.
    pub(in crate::room) fn reseat_all(&mut self) {
        for id in self.clients.ids() {
            let Some(client) = self.clients.get_mut(id) else { continue };
            client.enter(&self.game);
            if let Some(seat) = client.seat().map(String::from)
                && let Err(problem) = self.take_seat(&seat, id)
            {
                self.unseat(id, Problem::new(ErrorCode::Unavailable, problem));
            } else {
                self.greet(id);
            }
        }
    }
}
