//! Changes of rules or of match that wait to be loaded. They are loaded one at a time.

use std::collections::VecDeque;

use super::Room;
use crate::Problem;
use crate::content_source::Change;
use crate::workbench::Edit;

const MOST_WAITING: usize = 16;

/// Hears how a change went, and what an edit did.
pub type OnDone = Box<dyn FnOnce(&mut Room, Result<String, Problem>) + Send>;

pub enum Work {
    Change(Change),
    Edit(Edit),
}

/// The first is being loaded.
#[derive(Default)]
pub struct ChangeQueue(VecDeque<Queued>);

struct Queued {
    /// `None` once it is being loaded.
    work: Option<Work>,
    on_done: OnDone,
}

/// What the room does with a change once it has loaded.
pub enum Effect {
    Restart,
    NextMatch,
    /// It reloads the match from the packs as they now are.
    Reload,
    /// It reloads the match if there is new content, and records this `admin` event.
    Edit {
        action: &'static str,
        message: String,
    },
}

impl Effect {
    pub fn of(change: &Change) -> Self {
        let when = |now: bool| if now { "now" } else { "from the next match" };
        let edit = |action, message| Self::Edit { action, message };
        match change {
            Change::Restart => Self::Restart,
            Change::Next => Self::NextMatch,
            Change::Reload => Self::Reload,
            Change::Deploy { now, .. } => edit("bundle", format!("put a bundle on {}", when(*now))),
            Change::RollBack { now } => {
                edit("rollback", format!("took a bundle off {}", when(*now)))
            }
        }
    }
}

impl ChangeQueue {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn is_full(&self) -> bool {
        self.0.len() >= MOST_WAITING
    }

    pub fn push(&mut self, work: Work, on_done: OnDone) {
        self.0.push_back(Queued { work: Some(work), on_done });
    }

    /// What to load next, unless something is being loaded.
    pub fn start_next(&mut self) -> Option<Work> {
        self.0.front_mut()?.work.take()
    }

    /// Removes the change that was being loaded.
    pub fn finish(&mut self) -> Option<OnDone> {
        self.0.pop_front().map(|queued| queued.on_done)
    }
}
