//! The designer's workbench: changes that a match takes at once, and that can then be kept in files.
//!
//! `routes` takes an admin's requests, a room queues them, and `job` carries each out on another
//! thread. `trial` plays the win rates. The editing itself is in `quarrel_host`.

mod job;
mod report;
mod routes;
mod trial;

use std::collections::BTreeMap;
use std::sync::Arc;

use quarrel_host::internal::Intervention;
use quarrel_host::internal::editing::{BoardEdit, FileChange, Tuning, settings_of};
use serde::Deserialize;

pub use self::job::{Done, Job, Then};
pub use self::report::Overview;
pub use self::routes::routes;
use self::trial::Trial;

const MOST_STEPS: usize = 100;
const MOST_TRIALS: usize = 50;

/// What is laid over a match's files.
#[derive(Clone, Default, PartialEq)]
pub struct Unkept {
    /// Oldest first.
    tunings: Vec<Tuning>,
    /// The settings of an edited board. Empty while the scenario's own is played.
    board: Arc<[(String, String)]>,
}

impl Unkept {
    pub fn settings(&self) -> impl Iterator<Item = (&str, &str)> {
        let board = self.board.iter().map(|(path, value)| (&**path, &**value));
        board.chain(settings_of(&self.tunings))
    }

    /// Less the tuning of one path, or else less every tuning.
    fn without(&self, path: Option<&str>) -> Self {
        let mut rest = self.clone();
        rest.tunings.retain(|tuning| path.is_some_and(|path| tuning.path != path));
        rest
    }
}

/// What an admin asks for: the last part of a route, with the request's body.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Edit {
    Tune {
        path: String,
        value: String,
    },
    /// Without a path, each of these takes every tuning.
    Discard {
        path: Option<String>,
    },
    Keep {
        path: Option<String>,
    },
    Undo {},
    /// Starts on the scenario's board, or on the match as it stands.
    OpenBoard {
        #[serde(default)]
        on_show: bool,
    },
    Board(BoardEdit),
    DiscardBoard {},
    SaveScenario {
        name: String,
        pack: Option<String>,
    },
    SaveTest {
        name: String,
        pack: Option<String>,
        from: Option<u32>,
        to: Option<u32>,
    },
}

/// Something that can be undone.
pub struct Step {
    /// What was done, as in `set rules.sight to 4`.
    pub label: String,
    pub reversal: Reversal,
}

pub enum Reversal {
    /// The files go back to what they were, and this is laid over them again.
    Content { unkept: Unkept, files: Vec<FileChange> },
    /// They hold nothing that is in play.
    NewFiles(Vec<FileChange>),
    /// It holds only within the match that it was made in.
    Intervention(Intervention),
}

/// What a room remembers of its editing, besides what is [`Unkept`].
#[derive(Default)]
pub struct Workbench {
    /// Oldest first.
    history: Vec<Arc<Step>>,
    /// The latest for each path that was tuned.
    trials: BTreeMap<String, Arc<Trial>>,
}

impl Workbench {
    pub fn last_step(&self) -> Option<Arc<Step>> {
        self.history.last().cloned()
    }

    pub fn remember(&mut self, step: Step) {
        self.history.drain(..self.history.len().saturating_sub(MOST_STEPS - 1));
        self.history.push(step.into());
    }

    pub fn forget(&mut self, step: &Arc<Step>) {
        self.history.retain(|other| !Arc::ptr_eq(other, step));
    }

    /// Whether an admin has set a stat or given an item in this match.
    pub fn has_interventions(&self) -> bool {
        self.history.iter().any(|step| matches!(step.reversal, Reversal::Intervention(_)))
    }

    pub fn begin_round(&mut self) {
        self.history.retain(|step| !matches!(step.reversal, Reversal::Intervention(_)));
    }

    /// Stops and drops the trials of what is no longer tuned as they have it.
    pub fn prune_trials(&mut self, unkept: &Unkept) {
        for (_, trial) in self.trials.extract_if(.., |_, it| !unkept.tunings.contains(&it.tuning)) {
            trial.cancel();
        }
    }

    fn add_trial(&mut self, trial: Arc<Trial>) {
        self.cancel_trials();
        if self.trials.len() >= MOST_TRIALS {
            self.trials.pop_first();
        }
        self.trials.insert(trial.tuning.path.clone(), trial);
    }

    fn cancel_trials(&self) {
        self.trials.values().for_each(|trial| trial.cancel());
    }
}

impl Drop for Workbench {
    fn drop(&mut self) {
        self.cancel_trials();
    }
}
