//! What only an admin may do. Each command leaves an `admin` event in the recording.

use quarrel_host::internal::{Intervention, intervene, note_admin_action};

use super::Room;
use crate::Problem;
use crate::config::check_speed;
use crate::content_source::Change;
use crate::net::link::ClientId;
use crate::protocol::Command;
use crate::workbench::{Edit, Reversal, Step};

impl Room {
    pub(super) fn command(&mut self, id: ClientId, command: Command) -> Result<(), Problem> {
        let tell = move |room: &mut Room, result: Result<String, Problem>| {
            if let Err(problem) = result {
                room.clients.send_problem(id, &problem);
            }
        };
        match command {
            Command::Sit { seat } => self.sit(id, seat)?,
            Command::Pause => {
                self.clock.pause();
                self.note("pause", "paused");
            }
            Command::Play => {
                self.clock.play();
                self.note("play", "played on");
            }
            Command::Step => {
                self.in_progress()?;
                self.clock.step();
                self.note("step", "stepped");
            }
            Command::Pace { speed, mode } => {
                self.clock.set_pace(speed.map(check_speed).transpose()?, mode);
                let (speed, mode) = (self.clock.speed(), serde_json::json!(self.mode()));
                self.note("pace", &format!("set the speed to {speed} and the mode to {mode}"));
            }
            Command::Give { unit, item, count } => {
                let count = count.unwrap_or(1).into();
                let message = format!("gave {count} {item} to {unit}");
                self.step_in("give", Intervention::Give { unit, item, count }, &message)?;
            }
            Command::Set { unit, stat, value } => {
                let message = format!("set {unit}'s {stat} to {value}");
                self.step_in("set", Intervention::Set { unit, stat, value }, &message)?;
            }
            Command::Tune { path, value } => self.edit(Edit::Tune { path, value }, tell),
            Command::Reload => self.change(Change::Reload, tell),
            Command::Restart => self.change(Change::Restart, tell),
        }
        Ok(())
    }

    fn sit(&mut self, id: ClientId, seat: String) -> Result<(), Problem> {
        if self.round.is_replay() {
            return Err(Problem::refused("a replay has no seats to take; play on from a tick"));
        }
        if let Some(before) = self.clients.get_mut(id).and_then(|client| client.set_seat(None))
            && before != seat
        {
            self.release(&before);
        }
        let taken = self.take_seat(&seat, id);
        if taken.is_ok()
            && let Some(client) = self.clients.get_mut(id)
        {
            client.set_seat(Some(seat));
        }
        self.greet(id);
        taken
    }

    /// Intervenes so that it can be undone.
    fn step_in(&mut self, action: &str, what: Intervention, message: &str) -> Result<(), Problem> {
        let reversal = what.reversal(&self.game).map(Reversal::Intervention);
        self.intervene(action, what, message)?;
        if let Some(reversal) = reversal {
            self.workbench.remember(Step { label: message.into(), reversal });
        }
        Ok(())
    }

    pub(super) fn intervene(
        &mut self,
        action: &str,
        what: Intervention,
        message: &str,
    ) -> Result<(), Problem> {
        self.in_progress()?;
        intervene(&mut self.game, what)?;
        self.absorb_progress();
        self.save_characters();
        self.note(action, message);
        self.clients.owe_frames();
        Ok(())
    }

    pub(super) fn note(&mut self, action: &str, message: &str) {
        if !self.is_over() {
            note_admin_action(&mut self.game, action, message);
        }
    }
}
