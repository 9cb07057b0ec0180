//! Loading packs and a scenario, and everything that can be asked of them without a match.

pub(crate) mod assets;
pub(crate) mod batch;
#[cfg(feature = "bundles")]
pub(crate) mod bundle;
pub(crate) mod changes;
pub(crate) mod check;
#[allow(missing_docs, reason = "only `internal` exports it")]
pub(crate) mod compare;
pub(crate) mod link;
mod loader;
pub(crate) mod pack_queries;
pub(crate) mod parcel;
pub(crate) mod sharing;
pub(crate) mod testing;
#[cfg(feature = "watch")]
pub(crate) mod watch;

use crate::AbilityIndex;
use quarrel_rules::{Id, UnitType};
use std::sync::{Arc, Mutex, OnceLock};

use quarrel_lua::{Compiled, Vm};
use quarrel_packs::{Diagnostics, Loaded, Sources};
use quarrel_rules::{Kind, Rules, Scenario};
use serde_json::Value;

use self::link::{Linked, link, script_errors};
pub use self::loader::Loader;
use crate::{Diagnostic, Error, Limits, Unmet};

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
    /// Without the assets.
    text_hash: OnceLock<String>,
    /// The VM that checked the scripts, kept for the first match so that a reload need not build one.
    spare_vms: Mutex<Vec<Vm>>,
    /// Lists of changes made ahead of a reload, each with the hash of the content that it starts from.
    changes: OnceLock<Vec<(String, Vec<String>)>>,
}

/// A reference to content that does not keep it alive.
#[cfg(feature = "watch")]
struct WeakContent(std::sync::Weak<Parts>);

#[cfg(feature = "watch")]
impl WeakContent {
    fn upgrade(&self) -> Option<Content> {
        self.0.upgrade().map(Content)
    }
}

impl From<Diagnostics> for Error {
    fn from(found: Diagnostics) -> Self {
        Self::Content(found.0)
    }
}

impl Content {
    pub(crate) fn from_sources(sources: Sources, limits: Limits) -> Result<Self, Error> {
        let Linked { loaded, compiled, vm } = link(&sources, &limits)?;
        let scenario =
            loaded.scenario.clone().ok_or_else(|| Error::Stored("there is no scenario".into()))?;
        let (spare_vms, (hash, text_hash, changes)) = (Mutex::new(vec![vm]), Default::default());
        let parts = Parts {
            sources,
            loaded,
            scenario,
            compiled,
            limits,
            hash,
            text_hash,
            spare_vms,
            changes,
        };
        Ok(Self(Arc::new(parts)))
    }

    /// What loaded, but is likely not what was meant.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.0.loaded.warnings
    }

    /// A hash of the packs and the scenario, wherever they lie on disk.
    pub fn hash(&self) -> String {
        self.kept_hash().into()
    }

    /// The start of the hash, which is enough to tell one content from another.
    pub(crate) fn short_hash(&self) -> [u8; 16] {
        *self.kept_hash().as_bytes().first_chunk().expect("a hash has more digits than that")
    }

    fn kept_hash(&self) -> &str {
        self.0.hash.get_or_init(|| self.0.sources.content_hash())
    }

    /// Whether the two differ in nothing but their assets.
    pub(crate) fn plays_as(&self, other: &Self) -> bool {
        self.text_hash() == other.text_hash()
    }

    fn text_hash(&self) -> &str {
        self.0.text_hash.get_or_init(|| self.0.sources.text_hash())
    }

    /// `other`, which plays as this does, with the very rules and scripts that a running match holds.
    pub(crate) fn with_assets_of(&self, other: &Self) -> Self {
        let (own, new) = (&self.0, &other.0);
        let mut loaded = new.loaded.clone();
        (loaded.rules, loaded.scenario) = (own.loaded.rules.clone(), own.loaded.scenario.clone());
        Self(Arc::new(Parts {
            sources: new.sources.clone(),
            loaded,
            scenario: own.scenario.clone(),
            compiled: own.compiled.clone(),
            limits: own.limits.clone(),
            hash: new.hash.clone(),
            text_hash: new.text_hash.clone(),
            spare_vms: Mutex::default(),
            changes: OnceLock::new(),
        }))
    }

    /// Looks an ability up, for the orders of a [`Batch`](crate::Batch).
    pub fn ability(&self, name: &str) -> Result<AbilityIndex, Error> {
        AbilityIndex::named(self, name)
    }

    /// The names of the types of unit, in the order that a [`UnitTable`](crate::UnitTable) counts them.
    pub fn unit_types(&self) -> Vec<&str> {
        let rules = self.rules();
        (0..rules.definitions.units.len())
            .map(|index| &**rules.name(Id::<UnitType>::new(index)))
            .collect()
    }

    /// What differs from `old` after inheritance and patches, as lines for people to read, such as
    /// `ability.fire.reach.range 3 -> 4`.
    pub fn changes_since(&self, old: &Self) -> Vec<String> {
        let prepared = self.0.changes.get().into_iter().flatten().find(|(of, _)| *of == old.hash());
        prepared.map_or_else(|| changes::between(old, self), |(_, list)| list.clone())
    }

    /// Plays the scenario on each of its seeds, and returns the expectations that it did not meet.
    pub fn test(&self) -> Result<Vec<Unmet>, Error> {
        testing::run_while(self, || true).map(Option::unwrap_or_default)
    }

    /// Computes the hash and the changes from each of `bases` now, so that a reload from one of
    /// them does not hold up a tick.
    #[cfg(feature = "watch")]
    fn prepare_for(&self, bases: &[Self]) {
        self.hash();
        bases.iter().for_each(|base| _ = self.plays_as(base));
        let lists = bases.iter().map(|base| (base.hash(), self.changes_since(base)));
        _ = self.0.changes.set(lists.collect());
    }

    #[cfg(feature = "watch")]
    fn downgrade(&self) -> WeakContent {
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

    /// Keeps one of its VMs for a later match.
    pub(crate) fn keep_vm(&self, vm: Vm) {
        if let Ok(mut spare) = self.0.spare_vms.lock() {
            spare.push(vm);
        }
    }

    /// A VM that no match is using.
    pub(crate) fn vm(&self) -> Result<Vm, Error> {
        if let Some(vm) = self.0.spare_vms.lock().ok().and_then(|mut spare| spare.pop()) {
            return Ok(vm);
        }
        Vm::new(&self.0.compiled, self.limits())
            .map_err(|errors| Error::Content(script_errors(errors, &self.0.loaded.scripts)))
    }
}
