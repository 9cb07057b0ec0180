//! Waiting for a save, and reading the files once it is over.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use notify::RecommendedWatcher;
use quarrel_packs::Sources;

use super::Signal;
use super::burst::Burst;
use super::paths::WatchedPaths;
use crate::Error;

/// How often to look while a pack is missing or unreadable, since the fix may come in a folder
/// that is not watched yet.
const RETRY: Duration = Duration::from_millis(500);

pub struct SaveDetector {
    pub signals: Sender<Signal>,
    inbox: Receiver<Signal>,
    places: WatchedPaths,
    /// The places that are being watched, and what watches them.
    watched: (WatchedPaths, RecommendedWatcher),
    burst: Burst,
    /// The hash of the text last handed over, or the reason why it could not be read.
    seen: String,
    /// Events alone may not tell of the next change.
    must_poll: bool,
}

/// The watcher has been dropped.
pub struct Stopped;

impl SaveDetector {
    /// Starts with these places, whose text has the hash `seen`.
    pub fn new(places: WatchedPaths, seen: String) -> Result<Self, Error> {
        let ((signals, inbox), present) = (mpsc::channel(), places.present());
        let watcher = present
            .watch(signals.clone())
            .map_err(|error| Error::Watch(format!("cannot watch files: {error}")))?;
        let (watched, burst) = ((present, watcher), Burst::default());
        Ok(Self { signals, inbox, places, watched, burst, seen, must_poll: false })
    }

    /// Returns once a save is over, or when it is time to look anyway.
    pub fn wait(&mut self) -> Result<(), Stopped> {
        let retry = self.must_poll.then(|| Instant::now() + RETRY);
        loop {
            let signal = match self.burst.ends().or(retry) {
                Some(end) => self.inbox.recv_timeout(end.saturating_duration_since(Instant::now())),
                None => self.inbox.recv().map_err(RecvTimeoutError::from),
            };
            match signal {
                Ok(Signal::Disk(event)) => _ = self.burst.note(&event, &self.places),
                Err(RecvTimeoutError::Timeout) => return Ok(()),
                Ok(Signal::Stop) | Err(RecvTimeoutError::Disconnected) => return Err(Stopped),
            }
            if self.burst.is_overdue() {
                return Ok(());
            }
        }
    }

    /// Reads the files, and watches the places that they turn out to lie in.
    pub fn read(&mut self, gather: impl Fn() -> Result<Sources, Error>) -> Result<Sources, Error> {
        let mut sources = gather();
        sources.iter().for_each(|sources| self.places.add(sources));
        let present = self.places.present();
        if std::mem::take(&mut self.burst.roots_changed) || present != self.watched.0 {
            match present.watch(self.signals.clone()) {
                Ok(watcher) => self.watched = (present, watcher),
                Err(error) => {
                    tracing::debug!(%error, "cannot watch files, so polling them");
                    self.watched.0 = WatchedPaths::default();
                }
            }
            // They may have changed before the new watch began.
            sources = gather();
            sources.iter().for_each(|sources| self.places.add(sources));
        }
        self.must_poll = sources.is_err() || self.places != self.watched.0;
        sources
    }

    /// What `build` makes of the files as they were read. `None` if their text has not changed, or
    /// if the save went on meanwhile, so that this may be half of it.
    pub fn build_if_settled<T>(
        &mut self,
        sources: Result<Sources, Error>,
        build: impl FnOnce(Result<Sources, Error>) -> T,
    ) -> Result<Option<T>, Stopped> {
        let overdue = self.burst.is_overdue();
        let seen = sources.as_ref().map_or_else(Error::to_string, Sources::content_hash);
        let result = (seen != self.seen).then(|| build(sources));
        if !overdue && self.has_new_changes()? {
            return Ok(None);
        }
        (self.burst, self.seen) = (Burst::default(), seen);
        Ok(result)
    }

    /// Takes in the events that are waiting, and returns whether any of them matters.
    fn has_new_changes(&mut self) -> Result<bool, Stopped> {
        let mut changed = false;
        for signal in self.inbox.try_iter() {
            let Signal::Disk(event) = signal else { return Err(Stopped) };
            changed |= self.burst.note(&event, &self.places);
        }
        Ok(changed)
    }
}
