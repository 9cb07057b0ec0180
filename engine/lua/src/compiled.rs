//! What every VM for one set of rules shares.

use std::collections::BTreeMap;
use std::sync::Arc;

use quarrel_rules::{Id, Kind, Name, Pack, Rules, Stat};
use rustc_hash::FxHashMap;

use crate::player::STATE_NAMES;
use crate::sandbox::{Allowance, Dependencies, Program, ScriptError, Source, check_luau};

/// The compiled scripts of a set of rules. A clone shares them.
#[derive(Clone)]
pub struct Compiled {
    pub(crate) rules: Arc<Rules>,
    pub(crate) program: Program,
    /// Each player's program together with the packs' modules, by the id that its brain holds.
    pub(crate) players: Arc<BTreeMap<Name, Program>>,
    /// The names that mean the same stat from every pack.
    pub(crate) stats: Arc<FxHashMap<Box<[u8]>, Id<Stat>>>,
}

impl Compiled {
    /// Compiles every module, and reports the errors of them all.
    pub fn new(rules: &Arc<Rules>, sources: Vec<Source>) -> Result<Self, Vec<ScriptError>> {
        check_luau().map_err(|error| vec![error])?;
        let program = Program::compile(sources, dependencies(&rules.names.packs))?;
        let labels = rules.names.labels(Kind::Stat).iter().enumerate();
        let stats = labels.map(|(index, label)| (label.shown.as_bytes().into(), Id::new(index)));
        Ok(Self {
            rules: rules.clone(),
            program,
            players: Arc::default(),
            stats: Arc::new(stats.collect()),
        })
    }

    /// Compiles players' programs as well, and reports the errors of them all.
    pub fn with_programs(
        self,
        programs: impl IntoIterator<Item = (Name, Vec<Source>)>,
    ) -> Result<Self, Vec<ScriptError>> {
        let (mut players, mut errors) = (BTreeMap::new(), Vec::new());
        let mut allowance = Allowance::default();
        for (id, sources) in programs {
            match self.program.with_guests(sources, &STATE_NAMES, &mut allowance) {
                Ok(program) => drop(players.insert(id, program)),
                Err(found) => errors.extend(found),
            }
            if allowance.is_spent() {
                break;
            }
        }
        if errors.is_empty() { Ok(Self { players: players.into(), ..self }) } else { Err(errors) }
    }
}

pub(crate) fn dependencies(packs: &[Pack]) -> Dependencies {
    let name = |id: &Id<Pack>| packs[id.index()].name.clone();
    packs.iter().map(|pack| (pack.name.clone(), pack.sees.iter().map(name).collect())).collect()
}
