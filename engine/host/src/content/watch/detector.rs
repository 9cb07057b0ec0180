//! Waiting for a save, and reading the files once it is over.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use notify::RecommendedWatcher;
use quarrel_packs::Sources;

use super::Signal;
use super::burst::Burst;
use super::paths::WatchedPaths;
use super::poll::{INTERVAL, Poller};
use crate::Error;

/// How often the files are read though nothing seems to have changed, unless that is slow. It
/// catches what looking cannot, such as a save that keeps a file's size and time.
const REREAD: Duration = Duration::from_secs(5);
/// That takes at most one part in this many of the time.
const REREAD_SHARE: u32 = 500;

pub struct SaveDetector {
    pub signals: Sender<Signal>,
    inbox: Receiver<Signal>,
    places: WatchedPaths,
    /// The places that the system was last asked to report on.
    watched: WatchedPaths,
    /// `None` if it refused.
    events: Option<RecommendedWatcher>,
    /// The user has been told that it refused.
    has_warned: bool,
    poller: Poller,
    burst: Burst,
    /// The hash of the text last handed over, or the reason why it could not be read.
    seen: String,
    /// When to read the files, whatever has been seen of them.
    next_read: Instant,
}

/// The watcher has been dropped.
pub struct Stopped;

impl SaveDetector {
    /// Starts with these places, whose text has the hash `seen`.
    pub fn new(places: WatchedPaths, seen: String) -> Self {
        let (signals, inbox) = mpsc::channel();
        let mut detector = Self {
            signals,
            inbox,
            places,
            watched: WatchedPaths::default(),
            events: None,
            has_warned: false,
            poller: Poller::new(),
            burst: Burst::default(),
            seen,
            next_read: Instant::now(),
        };
        detector.ask_for_events();
        detector
    }

    fn ask_for_events(&mut self) {
        // The old watches go first, in case the system has no more to give.
        self.events = None;
        self.watched = self.places.present();
        match self.watched.watch(self.signals.clone()) {
            Ok(events) => self.events = Some(events),
            // A place that has just gone is no reason to warn, and will be looked for.
            Err(_) if self.places.present() != self.watched => {}
            Err(error) if !std::mem::replace(&mut self.has_warned, true) => tracing::warn!(
                "the system cannot report saves, so the files are polled instead: {error}"
            ),
            Err(_) => {}
        }
    }

    /// Returns once a save is over, or when it is time to read anyway.
    pub fn wait(&mut self) -> Result<(), Stopped> {
        while !self.burst.is_overdue() {
            let save_ends = self.burst.ends();
            let until = save_ends.unwrap_or(self.poller.due.min(self.next_read));
            match self.inbox.recv_timeout(until.saturating_duration_since(Instant::now())) {
                Ok(Signal::Disk(event)) => _ = self.burst.note(&event, &self.places),
                Ok(Signal::Stop) | Err(RecvTimeoutError::Disconnected) => return Err(Stopped),
                Err(RecvTimeoutError::Timeout) if save_ends.is_some() => {
                    if !(self.burst.is_polled && self.poll()) {
                        break;
                    }
                }
                Err(RecvTimeoutError::Timeout) => {
                    if !self.poll() && Instant::now() >= self.next_read {
                        break;
                    }
                }
            }
        }
        Ok(())
    }

    /// Looks at the files, and returns whether they have changed.
    fn poll(&mut self) -> bool {
        let changed = self.poller.look(&self.places);
        if changed {
            self.burst.note_polled();
        }
        changed
    }

    /// Reads the files, and watches the places that they turn out to lie in.
    pub fn read(&mut self, gather: impl Fn() -> Result<Sources, Error>) -> Result<Sources, Error> {
        let mut sources = self.read_once(&gather);
        if std::mem::take(&mut self.burst.roots_changed) || self.places.present() != self.watched {
            self.ask_for_events();
            // They may have changed before the new watch began.
            sources = self.read_once(&gather);
        }
        sources
    }

    fn read_once(&mut self, gather: impl Fn() -> Result<Sources, Error>) -> Result<Sources, Error> {
        self.poller.look(&self.places);
        let start = Instant::now();
        let sources = gather();
        sources.iter().for_each(|sources| self.places.add(sources));
        // What mends a missing pack may come in a folder that is not watched yet.
        let pause =
            if sources.is_ok() { REREAD.max(start.elapsed() * REREAD_SHARE) } else { INTERVAL };
        self.next_read = Instant::now() + pause;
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

    /// Takes in the events that are waiting, and returns whether the files have changed since they
    /// were read.
    fn has_new_changes(&mut self) -> Result<bool, Stopped> {
        let mut changed = false;
        for signal in self.inbox.try_iter() {
            let Signal::Disk(event) = signal else { return Err(Stopped) };
            changed |= self.burst.note(&event, &self.places);
        }
        Ok(changed || self.poll())
    }
}
