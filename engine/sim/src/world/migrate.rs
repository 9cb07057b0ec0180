//! Carrying a match over to other rules.
//!
//! The world is written out with its names, and read back against the new rules as a snapshot
//! would be. Before that, each store drops what merely mentions a removed definition. After it, each
//! mechanic fits its timers and amounts to the new numbers.

use crate::teams::Pact;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use quarrel_rules::{Definition, Id, Kind, Name, Pack, Rules, Scenario};

use super::snapshot::{self, effect_names, renamed_effect};
use super::{Fitter, RestoreError, World};
use crate::{Cause, Owner, StateKey, UseContext, brains, delivery, effects, units, why};

/// For each kind, old full ids and those that have taken their place.
pub type Renames = BTreeMap<(Kind, Name), Name>;

/// The full id that `id` goes by in `rules`, if any.
pub fn successor(rules: &Rules, renames: &Renames, kind: Kind, id: &Name) -> Option<Name> {
    let ids = std::iter::successors(Some(id), |&id| renames.get(&(kind, id.clone())));
    ids.take(renames.len() + 1)
        .find(|id| rules.names.resolve_index(kind, id, None).is_ok())
        .cloned()
}

/// A match under other rules, or the reason why it cannot be carried over.
pub fn migrate(
    world: &World,
    rules: Arc<Rules>,
    scenario: Arc<Scenario>,
    renames: &Renames,
) -> Result<World, RestoreError> {
    if rules.game.space != world.rules.game.space {
        return Err(RestoreError("`rules.space` cannot change during a match".into()));
    }
    let mut old = world.clone();
    prune(&mut old, &Survivors::new(&world.rules, &rules, renames));
    let mut new = snapshot::restore(&old.snapshot(), rules, scenario, old.limits.clone(), renames)?;
    let usual_length = |world: &World| world.rules.game.length_of(&world.scenario);
    // A length that the host chose stays.
    if old.progress.length() == usual_length(&old) {
        new.progress.replace_length(usual_length(&new));
    }
    crate::turns::fit(&old, &mut new);
    follow_pacts(&old, &mut new);
    let mut fitter = Fitter::new(&old);
    units::migrate::fit(&mut fitter, &mut new, renames)?;
    delivery::fit(&mut fitter, &mut new)?;
    effects::timers::fit(&mut fitter, &mut new);
    new.roundings = fitter.finish();
    brains::follow_types(&old, &mut new);
    units::statuses::reschedule(&mut new);
    why::inherit_steps(&mut old, &mut new);
    Ok(new)
}

/// A team takes the alliance that its scenario gives it, if that has changed.
fn follow_pacts(old: &World, new: &mut World) {
    let written = |world: &World, name: &Name| {
        let setup = world.scenario.team_setups.get(name);
        setup
            .map(|it| Pact { alliance: it.alliance.clone(), keeps_sight: !it.shares_sight })
            .unwrap_or_default()
    };
    let changed = new.teams.ids().filter_map(|team| {
        let name = new.teams.name(team)?;
        Some((team, written(new, name))).filter(|(_, pact)| *pact != written(old, name))
    });
    let changed = Vec::from_iter(changed);
    new.teams.set_pacts(changed);
}

fn prune(world: &mut World, survivors: &Survivors<'_>) {
    units::migrate::prune(world, survivors);
    delivery::in_flight_mut(world).for_each(|(_, context)| survivors.prune_use(context));
    world.timers.prune(survivors);
    world.teams.prune_stats(survivors);
    let units = &world.units;
    // A character's gear may leave with its pack, and the state of that gear goes with it.
    let holds_on =
        |id: crate::UnitId| units[id].is_in_match() && units[id].extras().character.is_none();
    world.memory.retain_tables(|key| survivors.keeps_table(key, holds_on));
}

/// Tells which of the old definitions the new rules still have.
pub(crate) struct Survivors<'a> {
    old: &'a Rules,
    new: &'a Rules,
    renames: &'a Renames,
    /// By the old id of each effect.
    effects: Vec<bool>,
}

impl<'a> Survivors<'a> {
    fn new(old: &'a Rules, new: &'a Rules, renames: &'a Renames) -> Self {
        let defined = BTreeSet::from_iter(effect_names(new));
        let survives = |name: &Name| defined.contains(&renamed_effect(new, renames, name));
        Self { old, new, renames, effects: effect_names(old).iter().map(survives).collect() }
    }

    pub fn has<T: Definition>(&self, id: Id<T>) -> bool {
        successor(self.new, self.renames, T::KIND, &self.old.names.label(id).full).is_some()
    }

    pub fn has_owner(&self, owner: Owner) -> bool {
        let (kind, label) = owner.label(self.old);
        successor(self.new, self.renames, kind, &label.full).is_some()
    }

    /// Forgets the ability behind something, if it has gone.
    pub fn prune_cause(&self, cause: &mut Cause) {
        cause.ability.take_if(|id| !self.has(*id));
    }

    /// Forgets the amounts that a use has read for effects that have gone.
    pub fn prune_use(&self, context: &mut UseContext) {
        context.rolled.retain(|(id, _)| self.effects[id.index()]);
    }

    /// Whether a `state` table is kept. One that belongs to something in use always is, so that
    /// the reload is refused rather than losing it.
    pub fn keeps_table(&self, key: &StateKey, alive: impl Fn(crate::UnitId) -> bool) -> bool {
        let has_pack = |id: &Id<Pack>| self.new.names.pack(&self.old.names.packs[id.index()].name);
        match key {
            StateKey::Pack(id) | StateKey::Unit(_, id) => has_pack(id).is_some(),
            StateKey::Ability(unit, id) => alive(*unit) || self.has(*id),
            StateKey::Item(unit, id) => alive(*unit) || self.has(*id),
            StateKey::Style(_, id) => self.has(*id),
            StateKey::Brain(.., id) => self.has(*id),
            StateKey::Program(..) | StateKey::Serial(_) => true,
        }
    }
}
