//! Dropping what mentions a removed definition without depending on it.

use std::collections::BTreeSet;

use quarrel_rules::{Definition, Fixed, Id, Rules};

use super::{Renames, successor};
use crate::world::{Clock, ClockKey, Task, World, effect_names};
use crate::{Cause, Owner, Scope, StateKey};

struct Survivors<'a> {
    old: &'a Rules,
    new: &'a Rules,
    renames: &'a Renames,
}

impl Survivors<'_> {
    fn has<T: Definition>(&self, id: Id<T>) -> bool {
        successor(self.new, self.renames, T::KIND, &self.old.names.label(id).full).is_some()
    }

    fn has_owner(&self, owner: Owner) -> bool {
        let (kind, label) = owner.label(self.old);
        successor(self.new, self.renames, kind, &label.full).is_some()
    }

    fn forget_ability(&self, cause: &mut Cause) {
        cause.ability.take_if(|id| !self.has(*id));
    }

    /// Whether a `state` table is kept. One that belongs to something in use always is, so that
    /// the reload is refused rather than losing it.
    fn keeps(&self, key: &StateKey, alive: impl Fn(crate::UnitId) -> bool) -> bool {
        let pack = |id: &Id<quarrel_rules::Pack>| {
            self.new.names.pack(&self.old.names.packs[id.index()].name)
        };
        match key {
            StateKey::Pack(id) | StateKey::Unit(_, id) => pack(id).is_some(),
            StateKey::Ability(unit, id) => alive(*unit) || self.has(*id),
            StateKey::Item(unit, id) => alive(*unit) || self.has(*id),
            StateKey::Style(_, id) => self.has(*id),
            StateKey::Brain(.., id) => self.has(*id),
            StateKey::Program(..) | StateKey::Serial(_) => true,
        }
    }
}

impl World {
    pub(super) fn prune(&mut self, new: &Rules, renames: &Renames) {
        let survivors = Survivors { old: &self.rules, new, renames };
        let defined: BTreeSet<_> = effect_names(new).into_iter().collect();
        let old_effects = effect_names(&self.rules);
        let prune_scope = |scope: &mut Scope| {
            let renamed =
                |id: &Id<_>| crate::world::renamed_effect(new, renames, &old_effects[id.index()]);
            scope.rolled.retain(|(id, _)| defined.contains(&renamed(id)));
        };
        let state = &mut self.state;
        let next_tick = Fixed::from(state.tick.saturating_add(1));
        for unit in &mut state.units {
            let alive = unit.alive;
            unit.brain.take_if(|id| !alive && !survivors.has(*id));
            let Some(detail) = &mut unit.detail else { continue };
            detail.pools.retain(|&id, _| survivors.has(id));
            // A mount's aim is set from the start, and goes with the mount.
            let mounts = &survivors.old[unit.kind].body.mounts;
            let is_aim = |id| mounts.values().any(|mount| mount.aim == id);
            detail.changes.retain(|&id, _| (alive && !is_aim(id)) || survivors.has(id));
            detail.items.retain(|&id, _| alive || survivors.has(id));
            detail.equipped.retain(|_, id| alive || survivors.has(*id));
            detail.selection.take_if(|selection| !alive && !survivors.has(selection.ability));
            detail.statuses.iter_mut().for_each(|borne| survivors.forget_ability(&mut borne.cause));
            detail.channel.iter_mut().for_each(|channel| prune_scope(&mut channel.scope));
            detail.windup.iter_mut().for_each(|windup| prune_scope(&mut windup.scope));
            detail.clocks.retain_mut(|(key, clock)| {
                let running = match clock {
                    Clock::Cooldown(cooldown) => {
                        cooldown.started_by.take_if(|id| !survivors.has(*id));
                        cooldown.full_at > next_tick
                    }
                    Clock::Charge(charge) => charge.per_turn > 0,
                };
                running || !matches!(key, ClockKey::Ability(id) if !survivors.has(*id))
            });
        }
        state.dying.iter_mut().for_each(|(_, cause)| survivors.forget_ability(cause));
        state.projectiles.iter_mut().for_each(|shot| prune_scope(&mut shot.scope));
        state.homing.values_mut().for_each(|shot| prune_scope(&mut shot.scope));
        state.areas.iter_mut().for_each(|area| prune_scope(&mut area.scope));
        for timer in state.timers.values_mut() {
            prune_scope(&mut timer.scope);
            if let Task::Script { state: key, owner, .. } = &mut timer.task {
                owner.take_if(|owner| !survivors.has_owner(*owner));
                key.take_if(|key| !survivors.keeps(key, |_| true));
            }
        }
        let units = &state.units;
        state.tables.retain(|key, _| survivors.keeps(key, |id| units[id.index()].alive));
    }
}
