//! Finding packs, and reading them into content.

use std::path::PathBuf;
use std::sync::Arc;

use quarrel_packs::{PlayerSource, Request, Setting, Sources};

use super::batch::LoadBatch;
use super::{check, testing};
#[cfg(feature = "bundles")]
use crate::Bundle;
use crate::{Content, Diagnostic, Error, Library, Limits};

/// Finds and loads packs. A pack is named by its folder, its bundle's file, or its name in the
/// [`Library`].
///
/// A dependency is looked for among the packs listed, then in their bundles, then beside the pack
/// that needs it, then in the library.
#[derive(Clone, Debug, Default)]
pub struct Loader {
    library: Arc<Library>,
    packs: Vec<String>,
    limits: Limits,
    /// A side, and what plays it.
    brains: Vec<(String, String)>,
    settings: Vec<Setting>,
    lock: Option<PathBuf>,
}

impl Loader {
    /// A loader that knows the packs of `library` by name.
    pub fn new(library: Library) -> Self {
        Self { library: library.into(), ..Self::default() }
    }

    /// Loads these packs as well as those that a scenario names.
    pub fn with_packs(mut self, packs: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        self.packs.extend(packs.into_iter().map(|pack| pack.as_ref().to_owned()));
        self
    }

    /// Replaces the brains of a team, or of one unit, in what [`load`](Self::load) returns. `brain`
    /// is a program's file or folder, or else the name of a brain or a sample program.
    pub fn with_brain(mut self, side: impl Into<String>, brain: impl Into<String>) -> Self {
        self.brains.push((side.into(), brain.into()));
        self
    }

    /// Sets a pack's option, such as `option.zone`, or a field, such as
    /// `ability.shoot.cadence.cooldown` or `rules.ticks`, after all patches and bans. `value` is
    /// TOML, in which a word needs no quotes. It replaces any earlier setting of that path.
    ///
    /// Settings are part of the content, so its hash, replays and saves carry them. A bad one is
    /// an error when the content is loaded.
    pub fn with_setting(mut self, path: impl AsRef<str>, value: impl std::fmt::Display) -> Self {
        let setting = Setting::new(path.as_ref(), &value.to_string());
        self.settings.retain(|earlier| earlier.path != setting.path);
        self.settings.push(setting);
        self
    }

    /// Replaces the default limits.
    pub fn with_limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Refuses to load any pack that this lock file lacks, or has with another version or hash. The
    /// file is read at each load, and may list packs that are not loaded. It does not bind what
    /// [`with_bundle`](Self::with_bundle) brings, which is in memory and cannot drift.
    pub fn with_lock(mut self, path: impl Into<PathBuf>) -> Self {
        self.lock = Some(path.into());
        self
    }

    /// Loads a bundle's pack as well, in place of any other of its name, wherever that is found.
    #[cfg(feature = "bundles")]
    pub fn with_bundle(mut self, bundle: &Bundle) -> Self {
        Arc::make_mut(&mut self.library).replace_with(bundle.shared());
        if !self.packs.iter().any(|pack| pack == bundle.name()) {
            self.packs.push(bundle.name().into());
        }
        self
    }

    /// Loads a scenario, given as a file or as `pack/name`.
    pub fn load(&self, scenario: &str) -> Result<Content, Error> {
        self.build(self.sources(scenario)?)
    }

    /// Loads the packs and the scenario of `content` again, as they now are where they came from.
    /// For content out of a replay, folders are relative to the working folder, as diagnostics
    /// showed them.
    pub fn load_again(&self, content: &Content) -> Result<Content, Error> {
        Content::from_sources(self.read_again(content.sources())?, content.limits().clone())
    }

    /// Loads its packs together, then each of their scenarios and tests, and the scenarios that
    /// they patch. Returns every error and warning. Unlike a load, it also lints its own packs.
    pub fn check(&self) -> Vec<Diagnostic> {
        check::check(self)
    }

    /// Each of a pack's `tests/*.toml`: its file, and its content. The loader's own packs are loaded
    /// only where a test depends on them. It is an error if the pack itself does not load.
    pub fn tests<'a>(
        &'a self,
        pack: &'a str,
    ) -> Result<impl Iterator<Item = (String, Result<Content, Error>)> + 'a, Error> {
        Ok(testing::list_tests(&LoadBatch::new(self), pack)?
            .into_iter()
            .map(|test| (test.file.clone(), test.load())))
    }

    /// [Checks](Self::check) the loader's packs [with a bundle](Self::with_bundle), then plays the
    /// bundle's tests, and returns how many there are. The loader's settings take no part. The error
    /// lists all that is wrong, each unmet expectation at its line. Tests that take over a minute in
    /// all are given up, and fail.
    #[cfg(feature = "bundles")]
    pub fn try_bundle(&self, bundle: &Bundle) -> Result<usize, Error> {
        let loader = Self { settings: Vec::new(), ..self.clone() }.with_bundle(bundle);
        super::bundle::check_and_test(&loader, bundle)
    }
}

/// The steps of a load, for the rest of the crate.
impl Loader {
    pub(crate) fn library(&self) -> &Library {
        &self.library
    }

    pub(crate) fn packs(&self) -> &[String] {
        &self.packs
    }

    /// What plays each side, as it was given.
    #[cfg(feature = "watch")]
    pub(crate) fn brains(&self) -> impl Iterator<Item = &str> {
        self.brains.iter().map(|(_, brain)| brain.as_str())
    }

    pub(crate) fn limits(&self) -> &Limits {
        &self.limits
    }

    #[cfg(feature = "editing")]
    pub(crate) fn is_locked(&self) -> bool {
        self.lock.is_some()
    }

    pub(crate) fn settings(&self) -> &[Setting] {
        &self.settings
    }

    /// A request for its own packs, with no scenario.
    pub(crate) fn own_request(&self) -> Request {
        Request { packs: self.packs.clone(), ..Request::default() }
    }

    pub(crate) fn own_sources(&self) -> Result<Sources, Error> {
        self.gather(&self.own_request())
    }

    /// The half of [`load`](Self::load) that reads files.
    pub(crate) fn sources(&self, scenario: &str) -> Result<Sources, Error> {
        let scenario = Some(scenario.into());
        let request = Request { scenario, packs: self.packs.clone(), available: Vec::new() };
        let mut sources = self.gather(&request)?;
        for (side, brain) in &self.brains {
            sources.players.push(PlayerSource::read(side, brain, &self.limits)?);
        }
        Ok(sources)
    }

    /// The half of [`load`](Self::load) that parses and links.
    pub(crate) fn build(&self, sources: Sources) -> Result<Content, Error> {
        Content::from_sources(sources, self.limits.clone())
    }

    pub(crate) fn gather(&self, request: &Request) -> Result<Sources, Error> {
        self.apply_lock_and_settings(quarrel_packs::gather(request, &self.library, &self.limits)?)
    }

    pub(crate) fn apply_lock_and_settings(&self, mut sources: Sources) -> Result<Sources, Error> {
        self.check_lock(&sources)?;
        sources.set(&self.settings);
        Ok(sources)
    }

    pub(crate) fn content(&self, request: &Request) -> Result<Content, Error> {
        self.build(self.gather(request)?)
    }

    /// The half of [`load_again`](Self::load_again) that reads files.
    pub(crate) fn read_again(&self, stored: &Sources) -> Result<Sources, Error> {
        let mut request = Request::default();
        // A carried pack comes again with its bundle.
        for pack in stored.packs.iter().skip(1).filter(|pack| !pack.is_carried()) {
            let list = if pack.requested { &mut request.packs } else { &mut request.available };
            list.push(pack.folder.as_ref().map_or(pack.name.clone(), |f| f.display().to_string()));
        }
        request.scenario = stored.scenario.as_ref().map(|scenario| match &scenario.pack {
            Some(pack) => format!("{pack}/{}", scenario.path),
            None => scenario.file.clone(),
        });
        let mut sources = self.gather(&request)?;
        sources.settings.clone_from(&stored.settings);
        sources.set(&self.settings);
        for player in &stored.players {
            sources.players.push(player.read_again(&self.limits)?);
        }
        Ok(sources)
    }

    pub(crate) fn check_lock(&self, sources: &Sources) -> Result<(), Error> {
        let Some(lock) = &self.lock else { return Ok(()) };
        let packs = sources.describe(&self.limits).into_iter();
        let packs: Vec<_> = packs.filter(|pack| !self.library.has_bundled(pack)).collect();
        Ok(quarrel_packs::check_lock(lock, &packs, &self.limits)?)
    }
}
