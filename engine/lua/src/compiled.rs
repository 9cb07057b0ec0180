//! What every VM for one set of rules shares.

use std::sync::Arc;

use quarrel_rules::{Id, Kind, Pack, Rules, Stat};
use rustc_hash::FxHashMap;

use crate::sandbox::{Program, ScriptError, Source};

/// The compiled scripts of a set of rules. A clone shares them.
#[derive(Clone)]
pub struct Compiled {
    pub(crate) rules: Arc<Rules>,
    pub(crate) program: Program,
    /// The names that mean the same stat from every pack.
    pub(crate) stats: Arc<FxHashMap<Box<[u8]>, Id<Stat>>>,
}

impl Compiled {
    /// Compiles every module, and reports the errors of them all.
    pub fn new(rules: &Arc<Rules>, sources: Vec<Source>) -> Result<Self, Vec<ScriptError>> {
        let packs = &rules.names.packs;
        let name = |id: &Id<Pack>| packs[id.index()].name.to_string();
        let dependencies =
            packs.iter().map(|pack| (pack.name.to_string(), pack.sees.iter().map(name).collect()));
        let program = Program::compile(sources, dependencies.collect())?;
        let labels = rules.names.labels(Kind::Stat).iter().enumerate();
        let stats = labels.map(|(index, label)| (label.shown.as_bytes().into(), Id::new(index)));
        Ok(Self { rules: rules.clone(), program, stats: Arc::new(stats.collect()) })
    }
}
