//! How players' programs play.

use std::num::NonZeroU32;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::{Function, Id, Name, Named, Stat, Table, Tag};

/// The `[rules.programs]` table.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Programs {
    /// All that a program can reach, by the name that it uses. With none, a program is an ordinary
    /// brain, and gets `ctx`.
    pub libraries: Table<Name, Offer>,
    /// The modules of a program that an update runs, in order.
    pub sections: Vec<Name>,
    /// The stat that says how many sections run. Without it, they all do.
    pub earned: Option<Id<Stat>>,
    /// Programs update on tick 1, and then every so many ticks.
    pub every: NonZeroU32,
    /// The steps of one update. At most the engine's limit for one call, which is the default.
    pub steps: Option<NonZeroU32>,
    /// The size of `memory` and every `vars` together. At most the engine's limit for one state
    /// table, which is the default.
    pub state_bytes: Option<u32>,
    /// What one update may log. At most 65,535 bytes.
    pub log_bytes: u16,
    /// What one player's VM may hold. 32 MiB by default.
    pub vm_bytes: NonZeroU32,
}

impl Default for Programs {
    fn default() -> Self {
        Self {
            libraries: Table::default(),
            sections: vec!["main".into()],
            earned: None,
            every: NonZeroU32::MIN,
            steps: None,
            state_bytes: None,
            log_bytes: 4096,
            vm_bytes: const { NonZeroU32::new(32 << 20).unwrap() },
        }
    }
}

impl Programs {
    /// Whether programs are ordinary brains.
    pub fn are_brains(&self) -> bool {
        self.libraries.is_empty()
    }
}

/// One global of a program. It has either `module` or `value`.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Offer {
    /// A Lua module, all of which the program gets.
    pub module: Option<Id<Module>>,
    /// A function that is given `ctx` and returns the value, when a section first reads it.
    pub value: Option<Id<Function>>,
    /// It is offered only while the unit has this tag.
    pub tag: Option<Id<Tag>>,
}

/// A whole Lua module that content names. Its index is that of a [`Function`] named [`WHOLE`].
#[derive(Clone, Copy, Debug)]
pub struct Module;

/// The name of the [`Function`] that stands for a [`Module`].
pub const WHOLE: &str = "*";

impl Named for Module {
    const MARKER: &'static str = "$module";
}
