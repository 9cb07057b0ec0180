//! The watcher's thread: wait for a save, load, hand over.

use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use notify::RecommendedWatcher;
use quarrel_packs::Sources;

use super::burst::Burst;
use super::places::Places;
use super::{Outbox, Signal};
use crate::content::WeakContent;
use crate::{Content, Error, Loader};

/// How often to look while a pack is missing or unreadable, since the mend may come in a folder
/// that is not watched yet.
const RETRY: Duration = Duration::from_millis(500);

/// How many earlier contents to list the changes from. The match plays one of them.
const BASES: usize = 3;

pub struct Worker {
    loader: Loader,
    /// `None` if the files are those that `first` came from.
    scenario: Option<String>,
    first: Sources,
    signals: Sender<Signal>,
    inbox: Receiver<Signal>,
    places: Places,
    /// The places that are being watched, and what watches them.
    watched: (Places, RecommendedWatcher),
    burst: Burst,
    /// The hash of the text last handed over, or the reason why it could not be read.
    seen: String,
    /// Events alone may not tell of the next change.
    blind: bool,
    /// What was handed over and is still in use, oldest first.
    bases: Vec<WeakContent>,
}

/// The watcher has been dropped.
struct Stopped;

impl Worker {
    pub fn new(
        loader: &Loader,
        scenario: Option<&str>,
        running: &Content,
        (signals, inbox): (Sender<Signal>, Receiver<Signal>),
    ) -> Result<Self, Error> {
        let mut places = Places::default();
        places.add(running.sources());
        if places.is_empty() {
            let scenario = scenario.map_or("the scenario".into(), |name| format!("`{name}`"));
            let message = format!("{scenario} is built in, so it has no files to watch");
            return Err(Error::Watch(message));
        }
        let present = places.present();
        let watcher = present
            .watch(signals.clone())
            .map_err(|error| Error::Watch(format!("cannot watch files: {error}")))?;
        Ok(Self {
            loader: loader.clone(),
            scenario: scenario.map(Into::into),
            first: running.sources().clone(),
            signals,
            inbox,
            places,
            watched: (present, watcher),
            burst: Burst::default(),
            seen: running.hash(),
            blind: false,
            bases: vec![running.downgrade()],
        })
    }

    /// It looks once before it waits, for a save that came before the watch began.
    pub fn run(mut self, outbox: &Outbox) {
        while self.look(outbox).and_then(|()| self.wait()).is_ok() {}
    }

    /// Returns once a save is over, or when it is time to look anyway.
    fn wait(&mut self) -> Result<(), Stopped> {
        let retry = self.blind.then(|| Instant::now() + RETRY);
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

    /// Loads the files, and hands over the result if their text has changed.
    fn look(&mut self, outbox: &Outbox) -> Result<(), Stopped> {
        let overdue = self.burst.is_overdue();
        let sources = self.read();
        let seen = sources.as_ref().map_or_else(Error::to_string, Sources::content_hash);
        let result = (seen != self.seen).then(|| sources.and_then(|sources| self.build(sources)));
        if !overdue && self.is_disturbed()? {
            // The save went on while it was being read, so this may be half of it.
            return Ok(());
        }
        (self.burst, self.seen) = (Burst::default(), seen);
        result.into_iter().for_each(|result| outbox.put(result));
        Ok(())
    }

    fn gather(&self) -> Result<Sources, Error> {
        match &self.scenario {
            Some(scenario) => self.loader.sources(scenario),
            None => self.loader.read_again(&self.first),
        }
    }

    /// Reads the files, and watches the places that they turn out to lie in.
    fn read(&mut self) -> Result<Sources, Error> {
        let mut sources = self.gather();
        sources.iter().for_each(|sources| self.places.add(sources));
        let present = self.places.present();
        if std::mem::take(&mut self.burst.uprooted) || present != self.watched.0 {
            match present.watch(self.signals.clone()) {
                Ok(watcher) => self.watched = (present, watcher),
                Err(error) => {
                    tracing::debug!(%error, "cannot watch files, so polling them");
                    self.watched.0 = Places::default();
                }
            }
            // They may have changed before the new watch began.
            sources = self.gather();
            sources.iter().for_each(|sources| self.places.add(sources));
        }
        self.blind = sources.is_err() || self.places != self.watched.0;
        sources
    }

    /// Does all of a reload's work that does not need the match.
    fn build(&mut self, sources: Sources) -> Result<Content, Error> {
        let content = self.loader.build(sources)?;
        let mut bases: Vec<_> = self.bases.iter().filter_map(WeakContent::upgrade).collect();
        bases.drain(..bases.len().saturating_sub(BASES));
        content.prepare_for(&bases);
        self.bases = bases.iter().chain([&content]).map(Content::downgrade).collect();
        Ok(content)
    }

    /// Takes in the events that are waiting, and returns whether any of them matters.
    fn is_disturbed(&mut self) -> Result<bool, Stopped> {
        let mut disturbed = false;
        for signal in self.inbox.try_iter() {
            let Signal::Disk(event) = signal else { return Err(Stopped) };
            disturbed |= self.burst.note(&event, &self.places);
        }
        Ok(disturbed)
    }
}
