//! Speaking to players in their pack's own messages.

use quarrel_host::serving::{Interpreter, Reading, Seat, Speech};
use serde_json::{Map, Value};

use super::Room;
use super::clients::Client;
use crate::net::link::ClientId;
use crate::{Mode, Problem};

/// A client's notes for one observation.
const MOST_NOTES: usize = 16;

impl Room {
    /// The seat of a client that speaks the dialect.
    pub(super) fn speaker(&self, id: ClientId) -> Option<Seat> {
        let client =
            self.clients.get(&id).filter(|it| it.speech(self.speech()) != Speech::Native)?;
        Some(self.taken.get(client.seat.as_ref()?)?.seat)
    }

    pub(super) fn dialect_hello(&mut self, id: ClientId) -> Map<String, Value> {
        match self.speaker(id).map(|seat| Interpreter::new(&mut self.game).hello(seat)) {
            Some(Ok(Value::Object(fields))) => return fields,
            Some(Err(fault)) => _ = failed(fault),
            _ => {}
        }
        Map::new()
    }

    /// For a client that has just come, and so is not told of the last tick's events.
    pub(super) fn observe_one(&mut self, id: ClientId) {
        if let Some((seat, client)) = self.speaker(id).zip(self.clients.get_mut(&id)) {
            observe(&mut Interpreter::new(&mut self.game), seat, client, false);
        }
    }

    pub(super) fn observe_all(&mut self) {
        if self.mode() == Mode::Lockstep {
            let players = self.clients.values().filter(|client| client.seat.is_some());
            players.for_each(|client| client.outbox.invite());
        }
        let speakers = self.clients.keys().filter_map(|&id| Some((id, self.speaker(id)?)));
        let speakers: Vec<_> = speakers.collect();
        if speakers.is_empty() {
            return;
        }
        let mut interpreter = Interpreter::new(&mut self.game);
        for (id, seat) in speakers {
            self.clients.entry(id).and_modify(|it| observe(&mut interpreter, seat, it, true));
        }
    }

    pub(super) fn interpret(&mut self, id: ClientId, message: &Value) -> Result<(), Problem> {
        let seat = self.speaker(id).ok_or_else(|| Problem::bad_message("its `type` is unknown"))?;
        self.seat_of(id)?.ready |= !message["tick"].is_null();
        self.in_progress()?;
        match Interpreter::new(&mut self.game).read(seat, message).map_err(failed)? {
            Reading::Refused(reason) => Err(Problem::refused(reason)),
            Reading::Accepted { orders, note } => {
                let client = self.clients.get_mut(&id).filter(|it| it.notes.len() < MOST_NOTES);
                client.into_iter().zip(note).for_each(|(client, note)| client.notes.push(note));
                orders.into_iter().try_for_each(|order| self.give_order(id, order))
            }
        }
    }
}

fn observe(interpreter: &mut Interpreter<'_>, seat: Seat, client: &mut Client, news: bool) {
    match interpreter.observe(seat, news, &std::mem::take(&mut client.notes)) {
        Ok(messages) => messages.iter().for_each(|message| client.outbox.send(message)),
        Err(fault) => client.outbox.send(&failed(fault).to_json()),
    }
}

fn failed(fault: String) -> Problem {
    tracing::warn!("the dialect failed: {fault}");
    Problem::refused(format!("the dialect failed: {fault}"))
}
