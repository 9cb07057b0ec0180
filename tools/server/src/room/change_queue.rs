//! Changes of rules or of match that wait to be loaded. They are loaded one at a time.

use std::collections::VecDeque;

use super::Room;
use crate::Problem;
use crate::content_source::Change;

const MOST_WAITING: usize = 16;

/// Hears how a change went.
pub type OnDone = Box<dyn FnOnce(&mut Room, Result<(), Problem>) + Send>;

/// The first is being loaded.
#[derive(Default)]
pub struct ChangeQueue(VecDeque<Queued>);

struct Queued {
    /// `None` once it is being loaded.
    change: Option<Change>,
    effect: Effect,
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
    fn of(change: &Change) -> Self {
        let when = |now: bool| if now { "now" } else { "from the next match" };
        let edit = |action, message| Self::Edit { action, message };
        match change {
            Change::Restart => Self::Restart,
            Change::Next => Self::NextMatch,
            Change::Reload => Self::Reload,
            Change::Tune { path, value } => edit("tune", format!("set {path} to {value}")),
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

    pub fn push(&mut self, change: Change, on_done: OnDone) {
        self.0.push_back(Queued { effect: Effect::of(&change), change: Some(change), on_done });
    }

    /// The change to load next, unless one is being loaded.
    pub fn start_next(&mut self) -> Option<Change> {
        self.0.front_mut()?.change.take()
    }

    /// Removes the change that was being loaded.
    pub fn finish(&mut self) -> Option<(Effect, OnDone)> {
        self.0.pop_front().map(|queued| (queued.effect, queued.on_done))
    }
}
