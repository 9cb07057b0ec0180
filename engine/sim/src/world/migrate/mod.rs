//! Carrying a match over to other rules.
//!
//! The world is written out with its names, and read back against the new rules as a snapshot
//! would be. Before that, what merely mentions a removed definition is dropped; after it, timers
//! and pools are fitted to the new numbers.

mod brains;
mod clocks;
mod flight;
mod prune;
mod scale;
mod units;

use std::collections::BTreeMap;
use std::sync::Arc;

use quarrel_rules::{Kind, Name, Rules, Scenario};

use self::scale::Fitter;
pub use self::scale::Rescaled;
use super::{RestoreError, World};

/// For each kind, old full ids and those that have taken their place.
pub type Renames = BTreeMap<(Kind, Name), Name>;

/// The full id that `id` goes by in `rules`, if any.
pub fn successor(rules: &Rules, renames: &Renames, kind: Kind, id: &Name) -> Option<Name> {
    let ids = std::iter::successors(Some(id), |&id| renames.get(&(kind, id.clone())));
    ids.take(renames.len() + 1)
        .find(|id| rules.names.resolve_index(kind, id, None).is_ok())
        .cloned()
}

impl World {
    /// This match under other rules, or the reason why it cannot be carried over.
    pub fn migrate(
        &self,
        rules: Arc<Rules>,
        scenario: Arc<Scenario>,
        renames: &Renames,
    ) -> Result<Self, RestoreError> {
        if rules.game.space != self.rules.game.space {
            return Err(RestoreError("`rules.space` cannot change during a match".into()));
        }
        let mut old = self.clone();
        old.prune(&rules, renames);
        let mut new =
            Self::restore_renamed(&old.snapshot(), rules, scenario, self.limits.clone(), renames)?;
        let length = |world: &Self| world.scenario.ticks.unwrap_or(world.rules.game.ticks);
        // A length that the host chose stays.
        if old.state.length == length(&old) {
            new.state.length = length(&new);
        }
        let mut fitter = Fitter { old: &old, memos: BTreeMap::new() };
        fitter.units(&mut new, renames).map_err(RestoreError)?;
        fitter.deliveries(&mut new).map_err(RestoreError)?;
        new.state.rescaled = fitter.memos;
        brains::follow(&old, &mut new);
        new.rebuild_wakes();
        new.inherit_steps(&mut old);
        Ok(new)
    }
}
