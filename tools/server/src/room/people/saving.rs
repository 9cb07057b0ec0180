//! Loading a room's characters, following them through play and reloads, and saving them.

use std::time::Instant;

use quarrel_host::internal::Seat;

use super::party::Party;
use crate::net::link::ClientId;
use crate::protocol::ServerMessage;
use crate::room::Room;
use crate::{ErrorCode, Problem};

impl Room {
    pub(in crate::room) fn load_party(&mut self, seat: Seat) -> Result<Party, Problem> {
        let Some(store) = &self.hub.characters else { return Ok(Party::default()) };
        let mut party = Party::enter(store, &self.spec.characters, &mut self.game, seat)?;
        // The hooks that one character's gear runs may reach any other.
        party.overlook(&self.game);
        self.seats.parties().for_each(|party| party.overlook(&self.game));
        self.clients.owe_frames();
        Ok(party)
    }

    /// Follows a tick, or an admin's `give` or `set`. Nothing else changes a character.
    pub(in crate::room) fn absorb_progress(&mut self) {
        self.seats.parties().for_each(|party| party.absorb(&self.game));
    }

    /// Follows a reload.
    pub(in crate::room) fn refit_characters(&mut self) {
        let Some(store) = &self.hub.characters else { return };
        let former = store.learn(self.game.content());
        self.seats.parties().for_each(|party| party.follow_reload(&mut self.game, &former));
        self.seats.parties().for_each(|party| party.overlook(&self.game));
        for name in self.seats.taken_names() {
            if let Err(problem) = self.replace_outdated_party(&name) {
                let client = self.seats.get(&name).and_then(|taken| taken.client());
                self.release(&name);
                if let Some(id) = client {
                    self.unseat(id, Problem::new(ErrorCode::Unavailable, problem));
                }
            }
        }
    }

    fn replace_outdated_party(&mut self, name: &str) -> Result<(), Problem> {
        let Some(taken) = self.seats.get_mut(name) else { return Ok(()) };
        if !taken.party().is_outdated(&self.game) {
            return Ok(());
        }
        let (seat, mut old) = (taken.seat(), std::mem::take(taken.party()));
        self.hub.characters.iter().for_each(|store| store.save(old.take_changes(false), drop));
        drop(old);
        let party = self.load_party(seat)?;
        if let Some(taken) = self.seats.get_mut(name) {
            *taken.party() = party;
        }
        Ok(())
    }

    /// Saves a seat's characters, and tells `asker` once they are on disk.
    pub(in crate::room) fn save_party(&mut self, name: &str, asker: ClientId) {
        let (Some(store), Some(taken)) = (&self.hub.characters, self.seats.get_mut(name)) else {
            return;
        };
        let (names, handle) = (taken.party().names(), self.handle.clone());
        let mut all = taken.party().take_changes(true);
        all.extend(self.seats.parties().flat_map(|party| party.take_changes(false)));
        store.save(all, move |result| {
            handle.send(move |room| match result {
                Ok(()) => room.clients.send(asker, &ServerMessage::Saved { characters: &names }),
                Err(problem) => room.clients.send_problem(asker, &problem),
            });
        });
    }

    /// Saves those that have changed, together, so that a trade is never half saved. It does not
    /// look at the match, and so is safe after a panic.
    pub(in crate::room) fn save_characters(&mut self) {
        self.saved = Instant::now();
        let changes: Vec<_> = self.seats.parties().flat_map(|it| it.take_changes(false)).collect();
        if let Some(store) = self.hub.characters.as_ref().filter(|_| !changes.is_empty()) {
            store.save(changes, drop);
        }
    }
}
