//! What has yet to reach the disk, and the thread that takes it there.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use prometheus_client::metrics::counter::Counter;
use quarrel_host::internal::{Rename, SavedCharacter};

use super::Key;
use super::database::{Changes, Writer};
use crate::Problem;

/// A write that has failed is tried again this often.
const RETRY: Duration = Duration::from_millis(500);

/// Hears whether all that was in the backlog is on disk.
pub type OnSaved = Box<dyn FnOnce(Result<(), Problem>) + Send>;

/// A clone shares it. Nothing leaves it until it has been committed.
#[derive(Clone, Default)]
pub struct Backlog(Arc<Mutex<Waiting>>);

#[derive(Default)]
struct Waiting {
    characters: BTreeMap<Key, SavedCharacter>,
    renames: BTreeSet<Rename>,
    /// Why the last write failed.
    failure: Option<Problem>,
}

impl Backlog {
    /// They go in at once, so that one transaction takes them all.
    pub fn add(&self, Changes { characters, renames }: Changes) {
        let mut waiting = self.lock();
        waiting.characters.extend(characters);
        waiting.renames.extend(renames);
    }

    pub fn character(&self, key: &Key) -> Option<SavedCharacter> {
        self.lock().characters.get(key).cloned()
    }

    pub fn changes(&self) -> Changes {
        let waiting = self.lock();
        Changes {
            characters: waiting.characters.clone().into_iter().collect(),
            renames: waiting.renames.iter().cloned().collect(),
        }
    }

    pub fn health(&self) -> Result<(), Problem> {
        self.lock().failure.clone().map_or(Ok(()), Err)
    }

    /// Writes whenever it is asked, and again after a failure. Once nobody is left to ask, it tries
    /// a last time.
    pub fn serve(&self, writer: &mut Writer, requests: &Receiver<OnSaved>, failures: &Counter) {
        loop {
            let first = match self.health() {
                Ok(()) => requests.recv().map_err(RecvTimeoutError::from),
                Err(_) => requests.recv_timeout(RETRY),
            };
            let is_last = matches!(first, Err(RecvTimeoutError::Disconnected));
            let askers = Vec::from_iter(first.into_iter().chain(requests.try_iter()));
            self.write(writer, failures);
            askers.into_iter().for_each(|asker| asker(self.health()));
            if is_last {
                return;
            }
        }
    }

    fn write(&self, writer: &mut Writer, failures: &Counter) {
        let changes = self.changes();
        if changes.is_empty() {
            return;
        }
        if let Err(error) = writer.write(&changes) {
            failures.inc();
            let problem = Problem::refused(format!("cannot save: {error}"));
            if self.lock().failure.replace(problem.clone()).is_none() {
                tracing::error!("{problem}; the characters are kept, and it is being tried again");
            }
            return;
        }
        let mut waiting = self.lock();
        for (key, written) in &changes.characters {
            // It may have changed again meanwhile.
            if waiting.characters.get(key) == Some(written) {
                waiting.characters.remove(key);
            }
        }
        changes.renames.iter().for_each(|rename| _ = waiting.renames.remove(rename));
        let had_failed = waiting.failure.take().is_some();
        drop(waiting);
        if had_failed {
            tracing::info!("saving works again");
        }
    }

    fn lock(&self) -> MutexGuard<'_, Waiting> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
