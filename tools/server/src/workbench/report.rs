//! The state of a workbench, as its routes answer with it.

use std::collections::BTreeMap;
use std::sync::Arc;

use quarrel_host::Content;
use quarrel_host::internal::editing::Tuning;
use serde::Serialize;

use super::Workbench;
use super::job::writable;
use super::trial::{Trial, TrialReport};
use crate::content_source::ContentSource;
use crate::hub::Hub;

/// A copy of what a room holds, for another thread to go through.
pub struct Overview {
    pub(super) source: ContentSource,
    pub(super) content: Content,
    /// The length that the admin has chosen for the match.
    pub(super) ticks: Option<u32>,
    history: Vec<String>,
    trials: BTreeMap<String, Arc<Trial>>,
}

#[derive(Serialize)]
pub struct Report {
    /// What the request did.
    #[serde(skip_serializing_if = "Option::is_none")]
    done: Option<String>,
    /// Those that may be written to.
    packs: Vec<String>,
    /// Why there is none.
    read_only: Option<String>,
    changes: Vec<Change>,
    board_edited: bool,
    /// What can be undone, oldest first.
    history: Vec<String>,
}

#[derive(Serialize)]
struct Change {
    #[serde(flatten)]
    tuning: Tuning,
    trial: Option<TrialReport>,
}

impl Workbench {
    pub fn overview(
        &self,
        source: &ContentSource,
        content: &Content,
        ticks: Option<u32>,
    ) -> Overview {
        Overview {
            source: source.clone(),
            content: content.clone(),
            ticks,
            history: self.history.iter().map(|step| step.label.clone()).collect(),
            trials: self.trials.clone(),
        }
    }
}

impl Overview {
    /// It looks at the disk.
    pub(super) fn report(self, hub: &Hub, done: Option<String>) -> Report {
        let (own, hash) = (writable(hub, &self.source, &self.content), self.content.hash());
        let change = |tuning: &Tuning| Change {
            trial: self.trials.get(&tuning.path).map(|trial| trial.report(&hash)),
            tuning: tuning.clone(),
        };
        Report {
            done,
            packs: own.iter().flatten().map(|pack| pack.name.clone()).collect(),
            read_only: own.err().map(|problem| problem.message),
            changes: self.source.unkept().tunings.iter().map(change).collect(),
            board_edited: !self.source.unkept().board.is_empty(),
            history: self.history,
        }
    }
}
