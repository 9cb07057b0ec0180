//! Messages from clients.

use std::time::{Duration, SystemTime};

use quarrel_host::serving::Seat;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::Room;
use super::admin::Command;
use crate::Problem;
use crate::net::link::ClientId;
use crate::tokens::Role;

const OLDEST: Duration = Duration::from_secs(5);

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Request {
    Order,
    Ready,
    Path {
        unit: Option<String>,
        to: [f64; 2],
    },
    Save,
    Leave,
    Inspect {
        unit: Option<String>,
    },
    Watch {
        team: Option<String>,
    },
    Seek {
        tick: Option<u32>,
    },
    Why {
        tick: u32,
    },
    #[serde(other)]
    Other,
}

/// What any message may carry.
#[derive(Deserialize)]
struct Stamps {
    tick: Option<u32>,
    timestamp: Option<f64>,
}

impl Room {
    /// `message` is an object.
    pub fn receive(&mut self, id: ClientId, message: Value) {
        let Some(role) = self.clients.get(&id).map(|client| client.role.clone()) else { return };
        if let Err(problem) = self.handle(id, &role, message) {
            self.answer(id, &problem.to_json());
        }
    }

    pub(super) fn answer(&self, id: ClientId, message: &Value) {
        self.clients.get(&id).inspect(|client| client.outbox.send(message));
    }

    fn handle(&mut self, id: ClientId, role: &Role, message: Value) -> Result<(), Problem> {
        let has_type = message["type"].is_string();
        let request = if has_type { parse(&message)? } else { Request::Other };
        let Stamps { tick, timestamp } = parse(&message)?;
        timestamp.map(|timestamp| self.check_timestamp(id, timestamp)).transpose()?;
        if !matches!(request, Request::Seek { .. } | Request::Why { .. }) {
            tick.map(|tick| self.check_tick(tick)).transpose()?;
        }
        match request {
            Request::Order => self.order(id, message)?,
            Request::Ready => self.seat_of(id)?.ready = true,
            Request::Path { unit, to } => {
                let seat = self.seat_of(id)?.seat;
                let unit = unit.or_else(|| seat.default_unit(&self.game)).unwrap_or_default();
                self.may_order(seat, &unit)?;
                let path = seat.path(&self.game, &unit, to);
                self.answer(id, &json!({ "type": "path", "unit": unit, "to": to, "path": path }));
            }
            Request::Save => {
                let seat = self.seat_of(id)?.seat.info(&self.game).name;
                let keeps = self.hub.characters.as_ref();
                keeps.ok_or_else(|| Problem::refused("this server keeps no characters"))?;
                self.save_party(&seat, Some(id));
            }
            Request::Leave => {
                let seat = self.seat_of(id)?.seat.info(&self.game).name;
                self.release(&seat);
                self.clients.entry(id).and_modify(|client| client.seat = None);
                if *role == Role::Admin { self.greet(id) } else { self.dismiss(id, None) }
            }
            Request::Inspect { unit } => {
                self.clients.entry(id).and_modify(|client| client.inspecting = unit);
                self.reshow(id);
            }
            Request::Watch { team } => {
                self.may_see_all(role)?;
                team.as_ref().map(|team| Seat::named(&self.game, team)).transpose()?;
                self.clients.entry(id).and_modify(|client| client.watching = team);
                self.reshow(id);
            }
            Request::Seek { tick } => self.may_see_all(role).map(|()| self.seek(id, tick))?,
            Request::Why { tick } => self.may_see_all(role).map(|()| self.explain(id, tick))?,
            Request::Other if has_type && Command::is_named_by(&message) => {
                role.at_least(Role::Admin)?;
                self.command(id, parse(&message)?)?;
            }
            Request::Other => self.interpret(id, &message)?,
        }
        Ok(())
    }

    fn order(&mut self, id: ClientId, mut message: Value) -> Result<(), Problem> {
        let seat = self.seat_of(id)?.seat;
        if message["unit"].is_null() {
            message["unit"] = seat.default_unit(&self.game).into();
        }
        if let Some(fields) = message.as_object_mut() {
            fields.retain(|key, _| !matches!(key.as_str(), "type" | "tick" | "timestamp"));
        }
        self.give_order(id, parse(&message)?)
    }

    fn check_tick(&self, tick: u32) -> Result<(), Problem> {
        let coming = self.game.tick().saturating_add(1);
        let code = if tick < coming { "late" } else { "refused" };
        let refusal = || Problem::new(code, format!("it is for tick {tick}, and {coming} is next"));
        (tick == coming).then_some(()).ok_or_else(refusal)
    }

    fn check_timestamp(&mut self, id: ClientId, timestamp: f64) -> Result<(), Problem> {
        let Some(client) = self.clients.get_mut(&id) else { return Ok(()) };
        let oldest = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().saturating_sub(OLDEST);
        if timestamp < oldest.as_millis() as f64 {
            return Err(Problem::new("bad_timestamp", "`timestamp` is over 5 seconds old"));
        } else if client.timestamp.is_some_and(|last| timestamp <= last) {
            return Err(Problem::new("bad_timestamp", "`timestamp` is not above the last one"));
        }
        client.timestamp = Some(timestamp);
        Ok(())
    }
}

fn parse<T: DeserializeOwned>(message: &Value) -> Result<T, Problem> {
    T::deserialize(message).map_err(Problem::bad_message)
}
