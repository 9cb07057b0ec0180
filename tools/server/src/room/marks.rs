//! The reloads, faults and admins' actions that a timeline shows.

use quarrel_host::{Event, Replay};
use serde::Serialize;
use serde_json::{Value, json};

use super::Room;
use super::clients::Client;
use crate::tape::Tape;

/// The newest are kept.
const MOST: usize = 1000;
/// A script that fails every tick would crowd out the rest.
const MOST_FAULTS: usize = 100;

#[derive(Clone, Serialize)]
pub struct Mark {
    pub tick: u32,
    pub event: String,
    pub message: Value,
    pub changes: Value,
}

#[derive(Default)]
pub struct Marks {
    kept: Vec<Mark>,
    faults: usize,
    /// How many of the events that wait for the next tick have been looked at.
    seen: usize,
}

impl Marks {
    pub fn of(tape: &Tape) -> Self {
        let mut marks = Self::default();
        for replay in Replay::read(&tape.bytes()[..]).iter() {
            replay.events(0).map_while(Result::ok).for_each(|event| _ = marks.add(&event));
        }
        marks
    }

    pub fn all(&self) -> &[Mark] {
        &self.kept
    }

    fn add(&mut self, event: &Event) -> Option<Mark> {
        let message = match event.name() {
            "reloaded" | "reload_failed" | "admin" => event["message"].clone(),
            "fault" if self.faults < MOST_FAULTS => {
                self.faults += 1;
                let [file, message] = ["file", "message"].map(|key| event[key].as_str());
                format!("{}:{}: {}", file?, event["line"], message?).into()
            }
            _ => return None,
        };
        let (tick, changes) = (event.tick(), event["changes"].clone());
        Some(self.keep(Mark { tick, event: event.name().into(), message, changes }))
    }

    fn keep(&mut self, mark: Mark) -> Mark {
        self.kept.drain(..self.kept.len().saturating_sub(MOST - 1));
        self.kept.push(mark.clone());
        mark
    }
}

impl Room {
    /// Marks what has happened since the last tick.
    pub(super) fn mark_pending(&mut self) {
        let (events, marks) = (self.game.pending_events(), &mut self.round.marks);
        let unseen = events.iter().skip(std::mem::replace(&mut marks.seen, events.len()));
        let new: Vec<_> = unseen.filter_map(|event| marks.add(event)).collect();
        self.announce(&new);
    }

    pub(super) fn mark_played(&mut self, events: &[Event]) {
        let faults = events.iter().filter(|event| event.name() == "fault").count();
        self.hub.metrics.faults.inc_by(faults as u64);
        let marks = &mut self.round.marks;
        let unseen = events.iter().skip(std::mem::take(&mut marks.seen));
        let new: Vec<_> = unseen.filter_map(|event| marks.add(event)).collect();
        self.announce(&new);
    }

    /// Marks something that is no event, because the match has ended.
    pub(super) fn mark(&mut self, mark: Mark) {
        let mark = self.round.marks.keep(mark);
        self.announce(&[mark]);
    }

    fn announce(&self, new: &[Mark]) {
        for mark in new {
            let message =
                mark.message.as_str().map_or_else(|| mark.changes.to_string(), Into::into);
            match mark.event.as_str() {
                "fault" | "reload_failed" => {
                    tracing::warn!(tick = mark.tick, "{}: {message}", mark.event)
                }
                event => tracing::info!(tick = mark.tick, "{event}: {message}"),
            }
        }
        let is_for = |client: &&Client| new.iter().any(|mark| self.may_know(client, mark));
        self.viewers().filter(is_for).for_each(|client| self.send_marks(client, new));
    }

    pub(super) fn send_marks(&self, client: &Client, marks: &[Mark]) {
        let marks: Vec<_> = marks.iter().filter(|mark| self.may_know(client, mark)).collect();
        client.outbox.send(&json!({ "type": "marks", "marks": marks }));
    }

    fn may_know(&self, client: &Client, mark: &Mark) -> bool {
        mark.event == "reloaded" || self.may_see_all(&client.role).is_ok()
    }
}
