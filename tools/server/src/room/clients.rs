//! Connections coming and going.

use quarrel_host::serving::{self, Speech};
use serde_json::{Value, json};

use super::timeline::Timeline;
use super::{PROTOCOL, Room, frames};
use crate::Problem;
use crate::net::link::{self, ClientId, Outbox};
use crate::tokens::Role;

pub struct Client {
    pub role: Role,
    pub outbox: Outbox,
    /// It has asked not to be spoken to in a dialect.
    pub native: bool,
    pub seat: Option<String>,
    /// The team whose knowledge a spectator has asked for.
    pub watching: Option<String>,
    pub inspecting: Option<String>,
    /// It is owed a frame.
    pub stale: bool,
    /// It is a guest, and has been told that it is shown nothing.
    pub shut_out: bool,
    pub timestamp: Option<f64>,
    /// From the dialect, for its next observation.
    pub notes: Vec<Value>,
    pub timeline: Timeline,
}

impl Client {
    /// The seat whose knowledge it is shown. `None` is everything.
    pub fn eye(&self) -> Option<&String> {
        self.seat.as_ref().or(self.watching.as_ref())
    }

    pub fn speech(&self, of_pack: Speech) -> Speech {
        let is_player = matches!(self.role, Role::Player { .. });
        if is_player && !self.native { of_pack } else { Speech::Native }
    }
}

impl Room {
    pub fn join(&mut self, id: ClientId, role: Role, native: bool, outbox: Outbox) {
        let seat = match &role {
            Role::Player { seat, .. } => Some(seat.clone()),
            _ => None,
        };
        if let Some(Err(problem)) = seat.as_ref().map(|seat| self.take_seat(seat, id)) {
            return outbox.send(&Problem::new("unavailable", problem).to_json());
        }
        tracing::debug!(id, role = role.name(), seat, "joined");
        let client = Client {
            role,
            outbox,
            native,
            seat,
            watching: None,
            inspecting: None,
            stale: true,
            shut_out: false,
            timestamp: None,
            notes: Vec::new(),
            timeline: Timeline::default(),
        };
        self.clients.insert(id, client);
        self.greet(id);
    }

    /// Lets a client go. Its seat is kept for it.
    pub fn dismiss(&mut self, id: ClientId, problem: Option<Problem>) {
        let Some(client) = self.clients.remove(&id) else { return };
        match problem {
            Some(problem) => {
                tracing::info!(id, seat = client.seat, reason = problem.code, "cut off");
                self.hub.metrics.cut_off.get_or_create(&[("reason", problem.code)]).inc();
                client.outbox.send(&problem.to_json());
            }
            None => tracing::debug!(id, "left"),
        }
        let taken = client.seat.and_then(|seat| self.taken.get_mut(&seat));
        taken.filter(|taken| taken.client == Some(id)).into_iter().for_each(|taken| taken.lose());
    }

    /// Tells a client everything from the start.
    pub(super) fn greet(&mut self, id: ClientId) {
        self.say_hello(id);
        let (of_pack, status) = (self.speech(), self.status());
        let Some(client) = self.clients.get_mut(&id) else { return };
        (client.stale, client.shut_out) = (true, false);
        client.timeline.reset();
        let client = &self.clients[&id];
        if client.speech(of_pack) != Speech::Dialect {
            client.outbox.send(&self.content_message());
            client.outbox.send_text(frames::text(&status));
            self.send_marks(client, self.round.marks.all());
        }
        self.observe_one(id);
    }

    pub(super) fn say_hello(&mut self, id: ClientId) {
        let more = self.dialect_hello(id);
        let Some(client) = self.clients.get(&id) else { return };
        let taken = client.seat.as_ref().and_then(|seat| self.taken.get(seat));
        let mut hello = json!({
            "type": "hello",
            "protocol": PROTOCOL,
            "match": self.door.name,
            "role": client.role.name(),
            "seat": client.seat,
            "team": taken.map(|taken| taken.seat.info(&self.game).team),
            "tick": self.game.tick(),
            "content_hash": self.game.content().hash(),
        });
        for (key, value) in more {
            if hello.get(&key).is_none() {
                hello[key] = value;
            }
        }
        client.outbox.send(&hello);
    }

    pub(super) fn content_message(&self) -> Value {
        frames::content(&self.game)
    }

    pub(super) fn speech(&self) -> Speech {
        serving::speech(self.game.content())
    }

    /// The clients that are sent the server's own messages.
    pub(super) fn viewers(&self) -> impl Iterator<Item = &Client> {
        let of_pack = self.speech();
        self.clients.values().filter(move |client| client.speech(of_pack) != Speech::Dialect)
    }

    /// Whether guests are shown nothing, since a player could otherwise look in as one.
    pub(super) fn is_sealed(&self) -> bool {
        !(self.taken.is_empty() && self.spec.seats.is_empty() || self.is_over())
    }

    pub(super) fn may_see_all(&self, role: &Role) -> Result<(), Problem> {
        role.at_least(Role::Guest)?;
        if *role == Role::Guest && self.is_sealed() { Err(token_needed()) } else { Ok(()) }
    }

    pub(super) fn drop_stragglers(&mut self) {
        let most = self.hub.config.limits.backlog_bytes;
        while let Some((&id, _)) = self.clients.iter().find(|(_, it)| it.outbox.backlog() > most) {
            self.dismiss(id, Some(link::too_slow()));
        }
    }
}

pub fn token_needed() -> Problem {
    Problem::new("token_needed", "this match has players, so it is watched with a token")
}
