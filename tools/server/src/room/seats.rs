//! Taking seats from their brains, and giving them back.

use std::time::Instant;

use quarrel_host::Order;
use quarrel_host::serving::{Intervention, Seat};

use super::Room;
use super::saves::Party;
use crate::Problem;
use crate::net::link::ClientId;
use crate::tokens::Role;

/// What one seat's orders for one tick may come to, as JSON.
const ORDER_BYTES: usize = 256 << 10;

pub struct Taken {
    pub seat: Seat,
    pub client: Option<ClientId>,
    /// When it lost its client, if it has none.
    pub lost: Instant,
    pub ready: bool,
    pub party: Party,
    order_bytes: usize,
}

impl Taken {
    pub fn next_tick(&mut self) {
        (self.ready, self.order_bytes) = (false, 0);
    }

    pub fn lose(&mut self) {
        (self.client, self.lost) = (None, Instant::now());
    }
}

impl Room {
    /// Gives a seat to a client, from whoever has it.
    pub(super) fn take_seat(&mut self, name: &str, id: ClientId) -> Result<(), Problem> {
        if let Some(taken) = self.taken.get_mut(name) {
            if let Some(other) = taken.client.replace(id).filter(|&other| other != id) {
                self.unseat(other, Problem::new("replaced", "another connection has the seat"));
            }
            return Ok(());
        }
        let seat = Seat::named(&self.game, name)?;
        if let Some((other, _)) =
            self.taken.iter().find(|(_, it)| it.seat.overlaps(seat, &self.game))
        {
            return Err(Problem::refused(format!("`{name}` overlaps `{other}`, which is taken")));
        }
        let mut party = Party::default();
        if !self.is_over() {
            party = self.gather_party(name, seat)?;
            self.game.intervene(Intervention::Hold { seat: name.into(), held: true })?;
        }
        let (client, lost) = (Some(id), Instant::now());
        let taken = Taken { seat, client, lost, ready: false, party, order_bytes: 0 };
        self.taken.insert(name.into(), taken);
        if !self.round.seats.iter().any(|listed| listed.name == name) {
            self.round.seats.push(seat.info(&self.game));
        }
        Ok(())
    }

    /// Gives a seat back to its brains.
    pub(super) fn release(&mut self, name: &str) {
        self.save_party(name, None);
        if self.taken.remove(name).is_some() {
            _ = self.game.intervene(Intervention::Hold { seat: name.into(), held: false });
        }
    }

    /// Without its seat, an admin watches on, and a player has no more business here.
    pub(super) fn unseat(&mut self, id: ClientId, problem: Problem) {
        match self.clients.get_mut(&id) {
            Some(client) if client.role == Role::Admin => {
                client.seat = None;
                client.outbox.send(&Problem::refused(problem).to_json());
                self.greet(id);
            }
            _ => self.dismiss(id, Some(problem)),
        }
    }

    /// Seats everyone again in a new match, and greets them.
    pub(super) fn reseat_all(&mut self) {
        self.taken.clear();
        for id in Vec::from_iter(self.clients.keys().copied()) {
            let Some(client) = self.clients.get_mut(&id) else { continue };
            client.watching.take_if(|team| Seat::named(&self.game, team).is_err());
            client.notes.clear();
            match client.seat.clone().map(|seat| self.take_seat(&seat, id)) {
                Some(Err(problem)) => self.unseat(id, Problem::new("unavailable", problem)),
                _ => self.greet(id),
            }
        }
    }

    pub(super) fn seat_of(&mut self, id: ClientId) -> Result<&mut Taken, Problem> {
        let name = self.clients.get(&id).and_then(|client| client.seat.as_ref());
        let taken = name.and_then(|name| self.taken.get_mut(name));
        taken.ok_or_else(|| Problem::forbidden("only a client with a seat may do that"))
    }

    pub(super) fn give_order(&mut self, id: ClientId, order: Order) -> Result<(), Problem> {
        let taken = self.seat_of(id)?;
        taken.order_bytes += super::frames::text(&order).len();
        let (seat, is_full) = (taken.seat, taken.order_bytes > ORDER_BYTES);
        self.may_order(seat, order.unit())?;
        self.in_progress()?;
        if is_full {
            return Err(Problem::refused(format!(
                "the limit is {ORDER_BYTES} bytes of orders a tick"
            )));
        }
        Ok(seat.order(&mut self.game, order)?)
    }

    /// Its words are the same whether or not there is such a unit.
    pub(super) fn may_order(&self, seat: Seat, unit: &str) -> Result<(), Problem> {
        let refusal = || Problem::forbidden(format!("this seat has no unit named `{unit}`"));
        seat.plays(&self.game, unit).then_some(()).ok_or_else(refusal)
    }
}
