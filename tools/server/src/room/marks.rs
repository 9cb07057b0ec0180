//! The reloads, faults and admins' actions that a timeline shows.

use quarrel_host::internal::{NamedData, named};
use quarrel_host::{Event, Search};

use super::faults::Faults;
use crate::protocol::{Mark, MarkKind};
use crate::recording::Recording;

/// The newest are kept.
const MOST: usize = 1000;
/// A script that fails every tick would crowd out the rest. Past this many since the last reload, a
/// line is marked only at its first fault, its tenth, its hundredth and so on.
const MOST_FAULTS: usize = 100;

#[derive(Default)]
pub struct Marks {
    kept: Vec<Mark>,
    faults: Faults,
    marked_faults: usize,
    /// How many of the events that wait for the next tick have been looked at.
    seen: usize,
}

impl Marks {
    pub fn of(recording: &Recording) -> Self {
        let mut marks = Self::default();
        if let Ok(replay) = recording.through(u32::MAX) {
            let search =
                Search::default().with_kinds(["reloaded", "reload_failed", "admin", "fault"]);
            replay.search(search).map_while(Result::ok).for_each(|event| _ = marks.add(&event));
        }
        marks
    }

    pub fn all(&self) -> &[Mark] {
        &self.kept
    }

    pub fn faults(&mut self) -> &mut Faults {
        &mut self.faults
    }

    /// Looks at the events that wait for the next tick, and returns the marks that are new.
    pub fn add_pending(&mut self, events: &[Event]) -> Vec<Mark> {
        let seen = std::mem::replace(&mut self.seen, events.len());
        events.iter().skip(seen).filter_map(|event| self.add(event)).collect()
    }

    /// Likewise for a tick's events, which begin with those that were waiting.
    pub fn add_played(&mut self, events: &[Event]) -> Vec<Mark> {
        let new = self.add_pending(events);
        self.seen = 0;
        new
    }

    fn keep(&mut self, mark: Mark) {
        self.kept.drain(..self.kept.len().saturating_sub(MOST - 1));
        self.kept.push(mark);
    }

    fn add(&mut self, event: &Event) -> Option<Mark> {
        let mark = |kind, message| Mark { tick: event.tick(), event: kind, message, changes: None };
        let mark = match &named(event).data {
            NamedData::Reloaded { changes, .. } => {
                let changes = Vec::from_iter(changes.iter().map(ToString::to_string));
                self.faults.note_reload(event.tick(), &changes);
                self.marked_faults = 0;
                Mark { changes: Some(changes), ..mark(MarkKind::Reloaded, None) }
            }
            NamedData::ReloadFailed { message } => {
                mark(MarkKind::ReloadFailed, Some(message.to_string()))
            }
            NamedData::Admin { message, .. } => mark(MarkKind::Admin, Some(message.to_string())),
            NamedData::Fault { file, line, message, .. } => {
                let count = self.faults.count(event.tick(), file, *line, message);
                let is_round =
                    count.checked_ilog10().is_some_and(|power| 10u64.pow(power) == count);
                if self.marked_faults >= MOST_FAULTS && !is_round {
                    return None;
                }
                self.marked_faults += 1;
                mark(MarkKind::Fault, Some(format!("{file}:{line}: {message}")))
            }
            _ => return None,
        };
        self.keep(mark.clone());
        Some(mark)
    }
}

pub fn log(Mark { tick, event, message, changes }: &Mark) {
    let message = message.as_deref().unwrap_or_default();
    match event {
        MarkKind::Fault => tracing::warn!(tick, "fault: {message}"),
        MarkKind::ReloadFailed => tracing::warn!(tick, "reload_failed: {message}"),
        MarkKind::Admin => tracing::info!(tick, "admin: {message}"),
        MarkKind::Reloaded => tracing::info!(tick, "reloaded: {}", serde_json::json!(changes)),
    }
}
