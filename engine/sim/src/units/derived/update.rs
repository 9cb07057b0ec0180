//! Working out what a unit adds up to, and keeping that up to date.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use quarrel_rules::{
    Ability, Fixed, Grants, HP, Hook, Id, Rules, Stacking, Stat, Status, UnitHook, UnitType,
};

use super::stats::StatValues;
use super::{DerivedStats, Grantor, HookOrder, Rank, base_stat};
use crate::space::Build;
use crate::units::UnitExtras;

impl DerivedStats {
    /// For a unit that has nothing but its type.
    pub(crate) fn of_type(rules: &Rules, kind: Id<UnitType>) -> Self {
        let bit = |stat: &Id<Stat>| 1_u64.unbounded_shl(stat.index() as u32);
        let mut derived = Self {
            build: Build::of(&rules[kind]),
            no_pools: !rules.pools.iter().fold(0, |all, pool| all | bit(pool)),
            stats: StatValues::of_type(rules, kind),
            ..Self::default()
        };
        derived.add_all(rules, kind, &UnitExtras::default());
        derived
    }

    /// For a unit of the type that `of_type` is for.
    pub(in crate::units) fn of_unit(
        of_type: &Self,
        rules: &Rules,
        kind: Id<UnitType>,
        extras: &UnitExtras,
    ) -> Self {
        let Self { build, no_pools, .. } = *of_type;
        let stats = of_type.stats.without_modifiers();
        let mut derived = Self { build, no_pools, stats, ..Self::default() };
        derived.add_all(rules, kind, extras);
        derived
    }

    fn add_all(&mut self, rules: &Rules, kind: Id<UnitType>, extras: &UnitExtras) {
        let base = |stat| base_stat(rules, kind, extras, stat);
        self.add(rules, Rank::Type, Grantor::Type(kind), base);
        let carried = extras.items.keys().filter(|&&item| rules[item].slot.is_none());
        for (place, &item) in (0..).zip(extras.equipped.values().chain(carried)) {
            if !rules[item].grants.about.disabled {
                self.add(rules, Rank::Item(place), Grantor::Item(item), base);
            }
        }
        for status in extras.statuses.iter() {
            self.count_status(rules, kind, extras, status.status, status.serial);
        }
        if let Some(terrain) = extras.ground {
            let layer = rules.game.layers.get(usize::from(rules[kind].layer_index));
            let fitting =
                rules[terrain].selective.values().zip(0..).filter(|(it, _)| {
                    !it.grants.about.disabled && it.only.fits(layer, self.tags())
                });
            for part in
                Vec::from_iter([None].into_iter().chain(fitting.map(|(_, part)| Some(part))))
            {
                self.add(rules, Rank::Terrain(part), Grantor::Terrain(terrain, part), base);
            }
        }
        // A weapon's styles take the place of bare hands'.
        let mut offers = self.grantors.values().rev().map(|grantor| &grantor.grants(rules).styles);
        let offered = offers.find(|styles| !styles.is_empty()).into_iter().flatten();
        let enabled = offered.filter(|(_, id)| !rules[**id].grants.about.disabled);
        self.styles = enabled.map(|(name, id)| (name.clone(), *id)).collect();
        if let Some(&(_, style)) =
            self.styles.iter().find(|it| Some(&it.0) == extras.style.as_ref())
        {
            self.add(rules, Rank::Style, Grantor::Style(style), base);
        }
        self.stats.settle_all(rules, extras.changes.keys().copied(), base);
        self.list_provisions(rules);
        self.read_stats(rules);
    }

    /// Follows one copy of a status that has begun or ended. It must not offer styles.
    pub(in crate::units) fn update_status(
        &mut self,
        rules: &Rules,
        kind: Id<UnitType>,
        extras: &UnitExtras,
        status: Id<Status>,
        serial: u64,
    ) {
        self.count_status(rules, kind, extras, status, serial);
        let grants = &rules[status].grants;
        for &stat in grants.modifiers.keys() {
            self.update_stat(rules, stat, base_stat(rules, kind, extras, stat));
        }
        if grants.modifiers.keys().any(|stat| rules.feeds_others[stat.index()]) {
            self.read_stats(rules);
        }
        if provides(grants) {
            self.list_provisions(rules);
        }
    }

    /// Follows a change to the base of a stat that nothing else depends on.
    pub(in crate::units) fn update_stat(&mut self, rules: &Rules, stat: Id<Stat>, base: Fixed) {
        self.stats.settle(&rules[stat], stat, base);
    }

    /// Makes a copy of a status count or not, as the unit's statuses now say. Overlapping areas each
    /// give their own copy, and unless the status stacks only the first counts.
    fn count_status(
        &mut self,
        rules: &Rules,
        kind: Id<UnitType>,
        extras: &UnitExtras,
        status: Id<Status>,
        serial: u64,
    ) {
        let (had, has) = if rules[status].stacking == Stacking::Stack {
            let had = self.grantors.contains_key(&Rank::Status(serial));
            let has = extras.statuses.get(serial).is_some_and(|it| it.active);
            (had.then_some(serial), has.then_some(serial))
        } else {
            let first = extras.statuses.copies(status).find(|it| it.active).map(|it| it.serial);
            (self.counted.get(&status).copied(), first)
        };
        if had == has || rules[status].grants.about.disabled {
            return;
        }
        if let Some(serial) = had {
            self.remove(rules, Rank::Status(serial));
            self.counted.remove(&status);
        }
        if let Some(serial) = has {
            let base = |stat| base_stat(rules, kind, extras, stat);
            self.add(rules, Rank::Status(serial), Grantor::Status(status, serial), base);
            self.counted.insert(status, serial);
        }
    }

    fn add(
        &mut self,
        rules: &Rules,
        rank: Rank,
        grantor: Grantor,
        base: impl Fn(Id<Stat>) -> Fixed,
    ) {
        let grants = grantor.grants(rules);
        self.grantors.insert(rank, grantor);
        self.tags.add(&grants.about.tags);
        self.immune.add(&grants.immune);
        self.blocks.add(&grants.blocks);
        self.count_senses(grants, rank, true);
        self.untouchable += u32::from(grants.untouchable);
        self.auras += u32::from(grants.aura.is_some());
        if provides(grants) {
            self.providers.insert(rank);
        }
        for (&stat, modifier) in &grants.modifiers {
            self.stats.add_term(stat, rank, modifier.term(&base));
        }
        for (index, adjustment) in grants.adjust.values().enumerate() {
            self.adjustments.insert((adjustment.of as u8, rank, index), grantor);
            self.adjusts |= 1 << adjustment.of as u32;
        }
        for (index, (moment, hook)) in grants.hooks.all().iter().enumerate() {
            self.listeners
                .insert(hook_order(rules, *moment, hook, rank, index), (hook.lua, grantor));
            self.listens |= 1 << *moment as u32;
        }
        self.note_freedom();
    }

    fn remove(&mut self, rules: &Rules, rank: Rank) {
        let Some(grantor) = self.grantors.remove(&rank) else { return };
        let grants = grantor.grants(rules);
        self.tags.remove(&grants.about.tags);
        self.immune.remove(&grants.immune);
        self.blocks.remove(&grants.blocks);
        self.count_senses(grants, rank, false);
        self.untouchable -= u32::from(grants.untouchable);
        self.auras -= u32::from(grants.aura.is_some());
        self.providers.remove(&rank);
        for &stat in grants.modifiers.keys() {
            self.stats.remove_term(stat, rank);
        }
        for (index, adjustment) in grants.adjust.values().enumerate() {
            self.adjustments.remove(&(adjustment.of as u8, rank, index));
            if self.adjustments_of(adjustment.of).next().is_none() {
                self.adjusts &= !(1 << adjustment.of as u32);
            }
        }
        for (index, (moment, hook)) in grants.hooks.all().iter().enumerate() {
            self.listeners.remove(&hook_order(rules, *moment, hook, rank, index));
            if self.listeners(*moment).next().is_none() {
                self.listens &= !(1 << *moment as u32);
            }
        }
        self.note_freedom();
    }

    fn note_freedom(&mut self) {
        let is_unhindered =
            self.blocks().is_empty() && self.adjusts == 0 && !self.build.is_screen();
        self.moves_freely = self.build.solid
            && !self.build.footprint.is_large()
            && is_unhindered
            && !self.listens(UnitHook::Moved)
            && !self.listens(UnitHook::StepCost);
    }

    /// Lists the abilities and supplies that its grantors give.
    fn list_provisions(&mut self, rules: &Rules) {
        let grants = || self.providers.iter().map(|rank| self.grantors[rank].grants(rules));
        let mut listed = BTreeSet::new();
        let abilities = grants().flat_map(|grants| &grants.abilities).copied();
        self.abilities = abilities.filter(|&ability| listed.insert(ability)).collect();
        self.supplies = grants().flat_map(|grants| &grants.supplies).copied().collect();
        let all = || self.abilities.iter().chain(&rules.innate).copied();
        let acts_alone =
            |id: &Id<Ability>| rules[*id].auto.as_ref().is_some_and(|it| !it.when_ordered);
        self.automatic = all().filter(acts_alone).collect();
        let routed = all().flat_map(|id| rules[id].route.values().filter_map(|route| route.to));
        let charges = |id: &Id<Ability>| rules[*id].cadence.per_turn.is_some();
        self.charging = all().chain(routed).filter(charges).collect();
        let enabled = || all().filter(|&id| !rules[id].about.disabled);
        self.attacks = enabled().filter(|&id| rules[id].plan.attacks).collect();
        let gaits = enabled().filter_map(|id| Some((rules[id].plan.gait?, id)));
        self.walk = gaits.min_by_key(|&(gait, _)| gait).map(|(_, id)| id);
        self.first_abilities =
            all().fold(0, |bits, id| bits | 1_u64.unbounded_shl(id.index() as u32));
    }

    /// Works out what depends on its stats.
    fn read_stats(&mut self, rules: &Rules) {
        let stat = |id| self.stats.get(id);
        let regen = |id: Id<Stat>| rules[id].regen.as_ref().map(|regen| regen.of_unit(stat));
        self.sight = rules.game.sight.as_ref().map(|sight| sight.of_unit(stat));
        self.hp_regen = regen(HP).unwrap_or_default();
        self.regen = rules.pools.iter().filter_map(|&id| Some((id, regen(id)?))).collect();
    }
}

fn provides(grants: &Grants) -> bool {
    !grants.abilities.is_empty() || !grants.supplies.is_empty()
}

fn hook_order(rules: &Rules, moment: UnitHook, hook: &Hook, rank: Rank, index: usize) -> HookOrder {
    let pack = rules.names.functions[hook.lua.index()].pack;
    (moment as u8, Reverse(hook.priority), pack, rank, index)
}
