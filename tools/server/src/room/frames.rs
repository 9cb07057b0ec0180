//! What each client is shown of a tick.

use std::collections::BTreeMap;

use axum::extract::ws::Utf8Bytes;
use quarrel_host::serving::{self, Seat, Speech};
use quarrel_host::{Event, Match, View};
use serde::Serialize;
use serde_json::Value;

use super::Room;
use super::clients::{Client, token_needed};
use crate::Problem;
use crate::tokens::Role;

#[derive(Serialize)]
#[serde(tag = "type", rename = "frame")]
struct Frame<'a> {
    tick: u32,
    view: View,
    events: &'a [Event],
    fog: Option<Vec<String>>,
    inspected: Option<Value>,
    past: bool,
}

/// All that decides what is in a frame. Clients with the same lens share one.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Lens {
    eye: Option<String>,
    inspecting: Option<String>,
    is_player: bool,
}

impl Lens {
    pub fn of(client: &Client) -> Self {
        let is_player = matches!(client.role, Role::Player { .. });
        Self { eye: client.eye().cloned(), inspecting: client.inspecting.clone(), is_player }
    }

    /// `events` are those of the last tick, if they are news.
    pub fn frame(
        &self,
        game: &Match,
        events: Option<&[Event]>,
        past: bool,
    ) -> Result<Utf8Bytes, Problem> {
        let seat = self.eye.as_ref().map(|name| Seat::named(game, name)).transpose()?;
        let told = seat.filter(|_| events.is_some()).map(|seat| seat.events(game));
        let allowed =
            |unit: &&String| !self.is_player || seat.is_some_and(|it| it.plays(game, unit));
        let unit = self.inspecting.as_ref().filter(allowed);
        Ok(text(&Frame {
            tick: game.tick(),
            view: seat.map_or_else(|| game.view(), |seat| seat.view(game)),
            events: told.as_deref().or(events).unwrap_or_default(),
            fog: seat.and_then(|seat| seat.fog(game)),
            inspected: unit.and_then(|unit| serving::inspect(game, unit)),
            past,
        }))
    }
}

pub fn text(message: &impl Serialize) -> Utf8Bytes {
    serde_json::to_string(message).expect("a message has only text for keys").into()
}

pub fn content(game: &Match) -> Value {
    let mut content = serving::describe(game);
    content["type"] = "content".into();
    content
}

impl Room {
    /// Sends a new tick to everyone, or else the present one to those that are owed it.
    pub(super) fn send_frames(&mut self, events: Option<&[Event]>) {
        let (of_pack, is_sealed, mut made) = (self.speech(), self.is_sealed(), BTreeMap::new());
        for client in self.clients.values_mut() {
            let shut_out = is_sealed && client.role == Role::Guest;
            if shut_out && !client.shut_out {
                client.outbox.send(&token_needed().to_json());
            }
            client.shut_out = shut_out;
            client.stale |= events.is_some() || shut_out;
            let is_live =
                !client.timeline.is_in_past() && client.speech(of_pack) != Speech::Dialect;
            if !client.stale || !is_live || shut_out || client.outbox.is_behind() {
                continue;
            }
            client.stale = false;
            let frame = made.entry(Lens::of(client));
            match frame.or_insert_with_key(|lens| lens.frame(&self.game, events, false)) {
                Ok(frame) => client.outbox.send_text(frame.clone()),
                Err(problem) => client.outbox.send(&problem.to_json()),
            }
        }
    }

    /// The world has changed between two ticks.
    pub(super) fn refresh(&mut self) {
        self.clients.values_mut().for_each(|client| client.stale = true);
    }
}
