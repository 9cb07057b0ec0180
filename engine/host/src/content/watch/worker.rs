//! The watcher's thread: wait for a save, load, hand over.

use quarrel_packs::Sources;

use super::LatestResult;
use super::detector::{SaveDetector, Stopped};
use crate::content::WeakContent;
use crate::{Content, Error, Loader};

/// How many earlier contents to list the changes from. The match plays one of them.
const BASES: usize = 3;

pub struct Worker {
    loader: Loader,
    /// `None` if the files are those that `first` came from.
    scenario: Option<String>,
    first: Sources,
    /// What was handed over and is still in use, oldest first.
    bases: Vec<WeakContent>,
}

impl Worker {
    pub fn new(loader: &Loader, scenario: Option<&str>, running: &Content) -> Self {
        Self {
            loader: loader.clone(),
            scenario: scenario.map(Into::into),
            first: running.sources().clone(),
            bases: vec![running.downgrade()],
        }
    }

    /// It looks once before it waits, for a save that came before the watch began.
    pub fn run(mut self, mut detector: SaveDetector, latest: &LatestResult) -> Result<(), Stopped> {
        loop {
            let sources = detector.read(|| self.gather());
            let result = detector.build_if_settled(sources, |sources| self.build(sources?))?;
            if let Some(result) = result {
                latest.put(result);
            }
            detector.wait()?;
        }
    }

    fn gather(&self) -> Result<Sources, Error> {
        match &self.scenario {
            Some(scenario) => self.loader.sources(scenario),
            None => self.loader.read_again(&self.first),
        }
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
}
