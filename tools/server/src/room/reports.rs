//! What a room sends without being asked: greetings, frames, marks and its status.

use std::time::Duration;

use quarrel_host::Event;
use quarrel_host::internal::{self, Interpreter, MessageStyle, Seat};
use serde_json::{Map, Value};

use super::people::client::{Client, dialect_failed};
use super::{Room, marks};
use crate::Mode;
use crate::net::link::ClientId;
use crate::protocol::{
    BundleStatus, Hello, Mark, MarkKind, PROTOCOL, ServerMessage, State, Status,
};

/// In lockstep, a shorter wait is only the time between two ticks, and is not reported.
const NOTICEABLE_WAIT: Duration = Duration::from_millis(250);

impl Room {
    /// Tells a client everything from the start.
    pub(super) fn greet(&mut self, id: ClientId) {
        self.say_hello(id);
        if let Some(client) = self.clients.get_mut(id) {
            client.reset();
        }
        if let Some(client) = self.clients.get(id)
            && client.is_viewer(&self.game)
        {
            client.outbox().send(&ServerMessage::content(&self.game));
            client.outbox().send(&ServerMessage::Status(&self.status_for(client, self.status())));
            self.send_marks(client, self.marks.all());
            self.send_any_notices(client);
        }
        // It has only just come, so it is not told of the last tick's events.
        if let (Some(seat), Some(client)) = (self.dialect_seat(id), self.clients.get_mut(id)) {
            client.observe(&mut Interpreter::new(&mut self.game), seat, false);
        }
    }

    pub(super) fn say_hello(&mut self, id: ClientId) {
        let mut from_dialect = Map::new();
        if let Some(seat) = self.dialect_seat(id) {
            match Interpreter::new(&mut self.game).hello(seat) {
                Ok(Value::Object(fields)) => from_dialect = fields,
                Ok(_) => {}
                Err(error) => _ = dialect_failed(error),
            }
        }
        let Some(client) = self.clients.get(id) else { return };
        let taken = client.seat().and_then(|seat| self.seats.get(seat));
        client.outbox().send(&ServerMessage::Hello(Hello {
            protocol: PROTOCOL,
            name: &self.handle.name,
            role: client.role().name(),
            seat: client.seat(),
            team: taken.map(|taken| taken.seat().info(&self.game).team),
            tick: self.game.tick(),
            content_hash: self.game.content().hash(),
            from_dialect: from_dialect.into(),
        }));
    }

    /// The seat of a client, if it is sent the dialect's messages.
    pub(super) fn dialect_seat(&self, id: ClientId) -> Option<Seat> {
        let client = self.clients.get(id)?;
        if client.style(&self.game) == MessageStyle::Native {
            return None;
        }
        Some(self.seats.get(client.seat()?)?.seat())
    }

    /// Tells everyone of the tick that has just been played.
    pub(super) fn report_tick(&mut self, events: &[Event]) {
        let marks = self.marks.add_played(events);
        self.announce_marks(&marks);
        self.clients.owe_frames();
        self.send_frames(Some(events));
        self.clients.tell_those_in_the_past(self.game.tick());
        if self.mode() == Mode::Lockstep {
            self.clients.seated().for_each(|client| client.outbox().invite());
        }
        let ids = self.clients.ids().into_iter();
        let speakers: Vec<_> = ids.filter_map(|id| Some((id, self.dialect_seat(id)?))).collect();
        if speakers.is_empty() {
            return;
        }
        let mut interpreter = Interpreter::new(&mut self.game);
        for (id, seat) in speakers {
            if let Some(client) = self.clients.get_mut(id) {
                client.observe(&mut interpreter, seat, true);
            }
        }
    }

    pub(super) fn send_frames(&mut self, events: Option<&[Event]>) {
        self.send_briefings();
        self.clients.send_frames(&self.game, events, self.is_open_to_guests());
    }

    pub(super) fn announce_marks(&self, new: &[Mark]) {
        new.iter().for_each(marks::log);
        for client in self.clients.viewers(&self.game) {
            if new.iter().any(|mark| self.may_know(client, mark)) {
                self.send_marks(client, new);
            }
        }
    }

    fn send_marks(&self, client: &Client, marks: &[Mark]) {
        let mut marks =
            Vec::from_iter(marks.iter().filter(|mark| self.may_know(client, mark)).cloned());
        if self.may_see_all(client.role()).is_err() {
            for changes in marks.iter_mut().filter_map(|mark| mark.changes.as_mut()) {
                changes.retain(|line| !internal::is_change_of_scenario(line));
            }
        }
        client.outbox().send(&ServerMessage::Marks { marks: marks.iter().collect() });
    }

    fn may_know(&self, client: &Client, mark: &Mark) -> bool {
        mark.event == MarkKind::Reloaded || self.may_see_all(client.role()).is_ok()
    }

    /// Publishes the status, and sends it to the clients if anything but its tick has changed.
    pub(super) fn post_status(&self) {
        let status = self.status();
        let Some(before) = self.handle.post(&status) else { return };
        for client in self.clients.viewers(&self.game) {
            // A message that says nothing new would still tell a player that something had happened.
            let now = ServerMessage::Status(&self.status_for(client, status.clone())).to_text();
            if now != ServerMessage::Status(&self.status_for(client, before.clone())).to_text() {
                client.outbox().send_text(now);
            }
        }
    }

    fn status_for(&self, client: &Client, status: Status) -> Status {
        if self.may_see_all(client.role()).is_ok() {
            return status;
        }
        let seat = client.seat().and_then(|seat| self.seats.get(seat));
        status.for_player(seat.map(|taken| taken.seat().info(&self.game).team).as_deref())
    }

    fn status(&self) -> Status {
        let (content, mode) = (self.game.content(), self.mode());
        let is_brief = mode == Mode::Lockstep && self.clock.waited() < NOTICEABLE_WAIT;
        let mut waiting_for = self.absent_seats();
        if waiting_for.is_empty() && !is_brief && !self.is_over() {
            waiting_for = self.seats.undecided(mode, &self.game);
        }
        let state = if self.is_over() {
            State::Ended
        } else if self.clock.is_paused() {
            State::Paused
        } else if waiting_for.is_empty() {
            State::Playing
        } else {
            State::Waiting
        };
        let bundles = self.source.bundles().iter();
        Status {
            name: self.handle.name.clone(),
            scenario: self
                .source
                .scenario()
                .map_or_else(|| internal::scenario_file(content), Into::into),
            description: internal::scenario_description(content),
            state,
            waiting_for: waiting_for.into_iter().cloned().collect(),
            mode,
            speed: self.clock.speed(),
            tick: self.game.tick(),
            first_tick: self.round.first_tick(),
            last_tick: internal::last_tick(&self.game),
            round: self.round.number(),
            winner: self.game.winner().map(Into::into),
            replay: self.round.is_replay(),
            unfinished: self.round.is_replay() && !self.game.is_over(),
            seats: self.seats.statuses(),
            offers_rematch: self.offers_rematch(),
            next_match_in: self.seconds_to_next_match(),
            content_hash: content.hash(),
            is_open_to_guests: self.is_open_to_guests(),
            hides_roster: internal::hides_roster(&self.game),
            bundles: bundles
                .map(|it| BundleStatus { name: it.name().into(), version: it.version().into() })
                .collect(),
        }
    }
}
