//! Many loads from one reading of a loader's packs.

use std::sync::Arc;

use quarrel_packs::{Gatherer, Request, Sources};

use crate::{Content, Error, Loader};

/// Loads each of many packs, scenarios or tests with only what it needs. The packs that it may draw
/// on are read once, when it is made, and not again for each load.
#[derive(Clone)]
pub struct LoadBatch<'a> {
    pub(crate) loader: &'a Loader,
    gatherer: Arc<Gatherer<'a>>,
}

impl<'a> LoadBatch<'a> {
    /// It may draw on the loader's own packs.
    pub fn new(loader: &'a Loader) -> Self {
        Self::drawing_on(loader, loader.packs())
    }

    pub(crate) fn drawing_on(loader: &'a Loader, packs: &[String]) -> Self {
        Self { loader, gatherer: Gatherer::new(packs, loader.library(), loader.limits()).into() }
    }

    pub(crate) fn gather(&self, request: &Request) -> Result<Sources, Error> {
        self.loader.apply_lock_and_settings(self.gatherer.gather(request)?)
    }

    pub(crate) fn content(&self, request: &Request) -> Result<Content, Error> {
        self.loader.build(self.gather(request)?)
    }

    /// One pack, with only what it depends on.
    pub(crate) fn alone(&self, pack: &str) -> Result<(Request, Sources), Error> {
        let request = Request { packs: vec![pack.into()], ..Request::default() };
        self.gather(&request).map(|sources| (request, sources))
    }
}
