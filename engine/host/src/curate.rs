//! Questions about a set of packs: what is in it, and what would lock it.

use std::path::PathBuf;

use quarrel_packs::{PackInfo, PackOption, Request, Sources};

use crate::link::link;
use crate::{Diagnostic, Error, Loader};

impl Loader {
    /// Refuses to load any pack that this lock file lacks, or has with another version or hash. The
    /// file is read at each load, and may list packs that are not loaded. It does not bind what
    /// [`with_bundle`](Self::with_bundle) brings, which is in memory and cannot drift.
    pub fn with_lock(mut self, path: impl Into<PathBuf>) -> Self {
        self.lock = Some(path.into());
        self
    }

    pub(crate) fn check_lock(&self, sources: &Sources) -> Result<(), Error> {
        let Some(lock) = &self.lock else { return Ok(()) };
        let mut packs = sources.describe(&self.limits);
        packs.retain(|pack| !self.library.has_bundled(pack));
        Ok(quarrel_packs::check_lock(lock, &packs, &self.limits)?)
    }

    /// Each of its packs, and all that it, its scenarios and its tests need, for
    /// [`write_lock`](crate::write_lock). They need not load together, and a scenario may stand
    /// for its packs.
    #[doc(hidden)]
    pub fn needs(&self) -> Result<Vec<PackInfo>, Error> {
        let (packs, scenarios): (Vec<_>, Vec<_>) =
            self.packs.iter().cloned().partition(|name| !self.is_scenario(name));
        let base = Request { available: packs.clone(), ..Request::default() };
        let mut requests: Vec<_> =
            packs.into_iter().map(|pack| Request { packs: vec![pack], ..base.clone() }).collect();
        requests
            .extend(scenarios.into_iter().map(|it| Request { scenario: Some(it), ..base.clone() }));
        let mut found: Vec<PackInfo> = Vec::new();
        while let Some(request) = requests.pop() {
            let sources = self.gather(&request)?;
            for own in sources.packs.iter().filter(|pack| pack.requested) {
                let paths =
                    sources.scenarios(&own.name).into_iter().chain(sources.tests(&own.name));
                let listing = paths.filter(|path| own.files[*path].contains("packs"));
                requests.extend(listing.map(|path| base.inside(&own.name, path)));
            }
            for pack in sources.describe(&self.limits) {
                match found.iter().find(|known| known.name == pack.name) {
                    Some(known) if known.hash != pack.hash => return Err(two_of(known, &pack)),
                    Some(_) => {}
                    None => found.push(pack),
                }
            }
        }
        found.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(found)
    }

    fn is_scenario(&self, name: &str) -> bool {
        let as_pack = Request { available: vec![name.into()], ..Request::default() };
        let as_scenario = Request { scenario: Some(name.into()), ..Request::default() };
        self.gather(&as_pack).is_err() && self.gather(&as_scenario).is_ok()
    }

    /// Its packs and their dependencies in load order, and the options that they declare.
    #[doc(hidden)]
    pub fn describe(&self) -> Result<(Vec<PackInfo>, Vec<PackOption>), Error> {
        let sources = self.own_sources()?;
        Ok((sources.describe(&self.limits), link(&sources, &self.limits)?.0.options()))
    }

    /// The packs that it knows by name, installed ones first, and the errors of any that cannot be
    /// read.
    #[doc(hidden)]
    pub fn catalogue(&self) -> (Vec<PackInfo>, Vec<Diagnostic>) {
        quarrel_packs::catalogue(&self.library, &self.limits)
    }

    pub(crate) fn own_sources(&self) -> Result<Sources, Error> {
        self.gather(&Request { packs: self.packs.clone(), ..Request::default() })
    }
}

fn two_of(a: &PackInfo, b: &PackInfo) -> Error {
    let [first, second] = [a, b].map(|pack| pack.path.as_deref().unwrap_or("the shipped packs"));
    let message =
        format!("two different packs are named `{}`: in {first}, and in {second}", a.name);
    Error::Content(vec![Diagnostic::error(message, Some("list the one that is meant".into()))])
}
