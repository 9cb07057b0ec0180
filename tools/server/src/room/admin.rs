//! What only an admin may do over a socket. Each leaves an `admin` event in the recording.

use quarrel_host::serving::Intervention;
use serde::Deserialize;
use serde_json::{Value, json};

use super::Room;
use crate::config::check_speed;
use crate::net::link::ClientId;
use crate::recipe::Change;
use crate::{Mode, Problem};

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Command {
    Sit {
        seat: String,
    },
    Pause,
    Play,
    Step,
    Restart,
    Pace {
        speed: Option<f64>,
        mode: Option<Mode>,
    },
    Give {
        unit: String,
        item: String,
        count: Option<i32>,
    },
    Set {
        unit: String,
        stat: String,
        value: f64,
    },
    Tune {
        path: String,
        value: String,
    },
    Reload,
    #[serde(other)]
    Other,
}

impl Command {
    /// Whether a message's `type` is that of a command, whatever its other fields.
    pub fn is_named_by(message: &Value) -> bool {
        !matches!(Self::deserialize(message), Ok(Self::Other))
    }
}

impl Room {
    pub(super) fn command(&mut self, id: ClientId, command: Command) -> Result<(), Problem> {
        let tell = move |room: &mut Room, result: Result<(), Problem>| {
            result.unwrap_or_else(|problem| room.answer(id, &problem.to_json()));
        };
        match command {
            Command::Sit { seat } => self.sit(id, seat)?,
            Command::Pause => {
                self.clock.paused = true;
                self.note("pause", "paused".into());
            }
            Command::Play => {
                (self.clock.paused, self.clock.steps) = (false, 0);
                self.note("play", "played on".into());
            }
            Command::Step => {
                self.in_progress()?;
                (self.clock.paused, self.clock.steps) = (true, self.clock.steps.saturating_add(1));
                self.note("step", "stepped".into());
            }
            Command::Pace { speed, mode } => {
                self.clock.speed = speed.map(check_speed).transpose()?.or(self.clock.speed);
                self.clock.mode = mode.or(self.clock.mode);
                let (speed, mode) = (self.clock.speed.unwrap_or(1.0), json!(self.mode()));
                self.note("pace", format!("set the speed to {speed} and the mode to {mode}"));
            }
            Command::Give { unit, item, count } => {
                let count = count.unwrap_or(1).into();
                let message = format!("gave {count} {item} to {unit}");
                self.intervene("give", Intervention::Give { unit, item, count }, message)?;
            }
            Command::Set { unit, stat, value } => {
                let message = format!("set {unit}'s {stat} to {value}");
                self.intervene("set", Intervention::Set { unit, stat, value }, message)?;
            }
            Command::Tune { path, value } => self.change(Change::Tune { path, value }, tell),
            Command::Reload => self.change(Change::Reload, tell),
            Command::Restart => self.change(Change::Restart, tell),
            Command::Other => {}
        }
        Ok(())
    }

    fn sit(&mut self, id: ClientId, seat: String) -> Result<(), Problem> {
        if self.round.is_replay {
            return Err(Problem::refused("a replay has no seats to take; play on from a tick"));
        }
        let before = self.clients.get_mut(&id).and_then(|client| client.seat.take());
        before.iter().filter(|before| **before != seat).for_each(|before| self.release(before));
        let taken = self.take_seat(&seat, id);
        self.clients.entry(id).and_modify(|client| client.seat = taken.is_ok().then_some(seat));
        self.greet(id);
        taken
    }

    fn intervene(
        &mut self,
        action: &str,
        what: Intervention,
        message: String,
    ) -> Result<(), Problem> {
        self.in_progress()?;
        self.game.intervene(what)?;
        self.note(action, message);
        self.refresh();
        Ok(())
    }

    pub(super) fn note(&mut self, action: &str, message: String) {
        let tick = self.game.tick();
        let event = json!({ "tick": tick, "event": "admin", "action": action, "message": message });
        if let (Value::Object(fields), false) = (event, self.is_over()) {
            self.game.note(fields);
        }
    }
}
