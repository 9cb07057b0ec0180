//! Loading packs and a scenario.

use std::sync::{Arc, Mutex, OnceLock, Weak};

use quarrel_lua::{Compiled, Vm};
pub use quarrel_packs::Library;
use quarrel_packs::{Diagnostics, Loaded, PlayerSource, Request, Setting, Sources};
use quarrel_rules::{Kind, Rules, Scenario};
use serde_json::Value;

use crate::link::{link, script_errors};
use crate::{Diagnostic, Error, Limits};

/// Finds and loads packs. A pack is named by its folder, its bundle's file, or its name in the
/// [`Library`].
///
/// A dependency is looked for among the packs listed, then in their bundles, then beside the pack
/// that needs it, then in the library.
#[derive(Clone, Debug, Default)]
pub struct Loader {
    pub(crate) library: Arc<Library>,
    pub(crate) packs: Vec<String>,
    pub(crate) limits: Limits,
    /// A side, and what plays it.
    brains: Vec<(String, String)>,
    pub(crate) settings: Vec<Setting>,
    pub(crate) lock: Option<std::path::PathBuf>,
}

/// Linked rules, compiled scripts and a scenario. A clone shares them, across threads too.
#[derive(Clone)]
pub struct Content(Arc<Parts>);

struct Parts {
    sources: Sources,
    loaded: Loaded,
    scenario: Arc<Scenario>,
    compiled: Compiled,
    limits: Limits,
    hash: OnceLock<String>,
    /// The VM that checked the scripts, kept for the first match so that a reload need not build one.
    spare: Mutex<Option<Vm>>,
    /// Lists of changes made ahead of a reload, each with the hash of the content that it starts from.
    changes: OnceLock<Vec<(String, Vec<String>)>>,
}

/// Content, for as long as something else keeps it.
pub(crate) struct WeakContent(Weak<Parts>);

impl WeakContent {
    pub(crate) fn upgrade(&self) -> Option<Content> {
        self.0.upgrade().map(Content)
    }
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

    /// Loads a scenario, given as a file or as `pack/name`.
    pub fn load(&self, scenario: &str) -> Result<Content, Error> {
        self.build(self.sources(scenario)?)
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

    /// The other half.
    pub(crate) fn build(&self, sources: Sources) -> Result<Content, Error> {
        Content::from_sources(sources, self.limits.clone())
    }

    /// A request for a file within one of the listed packs, which loads only what that needs.
    pub(crate) fn inside(&self, pack: &str, path: &str) -> Request {
        Request { available: self.packs.clone(), ..Request::default() }.inside(pack, path)
    }

    pub(crate) fn gather(&self, request: &Request) -> Result<Sources, Error> {
        let mut sources = quarrel_packs::gather(request, &self.library, &self.limits)?;
        self.check_lock(&sources)?;
        sources.set(&self.settings);
        Ok(sources)
    }

    pub(crate) fn content(&self, request: &Request) -> Result<Content, Error> {
        self.build(self.gather(request)?)
    }
}

impl From<Diagnostics> for Error {
    fn from(found: Diagnostics) -> Self {
        Self::Content(found.0)
    }
}

impl Content {
    pub(crate) fn from_sources(sources: Sources, limits: Limits) -> Result<Self, Error> {
        let (loaded, compiled, vm) = link(&sources, &limits)?;
        let scenario =
            loaded.scenario.clone().ok_or_else(|| Error::Stored("there is no scenario".into()))?;
        let (spare, (hash, changes)) = (Mutex::new(Some(vm)), Default::default());
        let parts = Parts { sources, loaded, scenario, compiled, limits, hash, spare, changes };
        Ok(Self(Arc::new(parts)))
    }

    /// What loaded, but is likely not what was meant.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.0.loaded.warnings
    }

    /// A hash of the packs and the scenario, wherever they lie on disk.
    pub fn hash(&self) -> String {
        self.0.hash.get_or_init(|| self.0.sources.content_hash()).clone()
    }

    /// What differs from `old` after inheritance and patches, as lines for people to read, such as
    /// `ability.fire.reach.range 3 -> 4`.
    pub fn changes_since(&self, old: &Self) -> Vec<String> {
        let prepared = self.0.changes.get().into_iter().flatten().find(|(of, _)| *of == old.hash());
        prepared.map_or_else(|| crate::changes::between(old, self), |(_, list)| list.clone())
    }

    /// Works out now what a reload from any of `bases` would otherwise hold up a tick for.
    pub(crate) fn prepare_for(&self, bases: &[Self]) {
        self.hash();
        let lists = bases.iter().map(|base| (base.hash(), self.changes_since(base)));
        _ = self.0.changes.set(lists.collect());
    }

    pub(crate) fn downgrade(&self) -> WeakContent {
        WeakContent(Arc::downgrade(&self.0))
    }

    pub(crate) fn loaded(&self) -> &Loaded {
        &self.0.loaded
    }

    /// A definition after inheritance and patches, such as `definition("unit", "archer")`. Keys that
    /// were left to their defaults are absent.
    pub fn definition(&self, kind: &str, name: &str) -> Option<&Value> {
        let (kind, names) = (Kind::from_key(kind)?, &self.rules().names);
        Some(&names.labels(kind)[names.resolve_index(kind, name, None).ok()?].effective)
    }

    /// The pace of the match in real time.
    pub fn ticks_per_second(&self) -> f64 {
        self.rules().game.ticks_per_second.to_f64()
    }

    /// The length of a turn.
    pub fn ticks_per_turn(&self) -> u32 {
        self.rules().game.ticks_per_turn
    }

    pub(crate) fn sources(&self) -> &Sources {
        &self.0.sources
    }

    pub(crate) fn rules(&self) -> &Arc<Rules> {
        &self.0.loaded.rules
    }

    pub(crate) fn compiled(&self) -> &Compiled {
        &self.0.compiled
    }

    pub(crate) fn scenario(&self) -> &Arc<Scenario> {
        &self.0.scenario
    }

    pub(crate) fn renames(&self) -> &quarrel_sim::world::Renames {
        &self.0.loaded.renamed
    }

    pub(crate) fn limits(&self) -> &Limits {
        &self.0.limits
    }

    /// A fresh VM.
    pub(crate) fn vm(&self) -> Result<Vm, Error> {
        if let Some(vm) = self.0.spare.lock().ok().and_then(|mut spare| spare.take()) {
            return Ok(vm);
        }
        Vm::new(&self.0.compiled, self.limits())
            .map_err(|errors| Error::Content(script_errors(errors, &self.0.loaded.scripts)))
    }
}
