//! Damage, healing, pools and stats.

use quarrel_rules::{Adjusted, Fixed, HP, Id, Outcome, Stat, Tags, UnitHook};

use crate::event::fields;
use crate::play::Play;
use crate::play::hooks::News;
use crate::why::Trail;
use crate::world::{AHEAD, fetch_unit};
use crate::{Cause, EventKind, Report, UnitId};

#[inline(always)]
fn not_negative(amount: Fixed, why: &mut Option<&mut Trail>) -> Fixed {
    if let Some(why) = why.as_mut().filter(|_| amount < Fixed::ZERO) {
        std::hint::cold_path();
        why.add("the least that damage can be is 0".into(), Fixed::ZERO, None);
    }
    amount.max(Fixed::ZERO)
}

impl Play<'_> {
    /// `amount` has had its dealer's adjustments already.
    pub(in crate::play) fn damage(
        &mut self,
        id: UnitId,
        (mut amount, own): (Fixed, &Tags),
        cause: &Cause,
        mut why: Option<&mut Trail>,
    ) -> Report {
        let profile = &self.world[id].profile;
        if !profile.immune.is_empty() || profile.adjusts(Adjusted::DamageTaken) {
            let tags = self.world.tags_of(cause, own);
            if profile.immune.has_any(&tags) {
                return Report::FAILED;
            }
            amount = match &mut why {
                Some(why) => why.adjust(self.world, id, (Adjusted::DamageTaken, &tags), amount),
                None => profile.adjust(Adjusted::DamageTaken, &tags, amount),
            };
        }
        amount = not_negative(amount, &mut why);
        let tags = self.tags_for_hooks(id, own, cause);
        let news = |amount| News { fields: tags.as_slice(), ..News::to(id, cause, Some(amount)) };
        let amount = self.amend_aloud(id, UnitHook::BeforeDamage, news(amount), why.as_deref_mut());
        let Some(amount) = amount.filter(|_| self.world[id].alive) else { return Report::FAILED };
        let (amount, unit) = (not_negative(amount, &mut why), &mut self.world[id]);
        let lost = -unit.set_pool(HP, unit.hp - amount);
        self.emit(EventKind::Damage, Some(id), |world| {
            let name = world.cause_name(cause);
            let mut all =
                fields!["source" = cause.source, "target" = id, "ability" = name, "amount" = lost];
            all.extend(fields![
                "hp" = world[id].hp,
                "use" = cause.use_id,
                "ricochet" = cause.ricochet
            ]);
            let owner = cause.source.and_then(|source| world[source].detail().owner);
            all.extend(owner.into_iter().flat_map(|owner| fields!["owner" = owner]));
            all
        });
        if let Some(why) = why {
            std::hint::cold_path();
            let text = format!("the hp that {} has left is {lost}", self.world.name_of(id));
            why.add_if_changed(text, lost, None);
            self.attach(EventKind::Damage, why);
        }
        if lost == Fixed::ZERO {
            return Report::DONE;
        }
        self.notify(id, UnitHook::Damaged, news(lost));
        if let Some(source) = cause.source {
            self.notify(source, UnitHook::Dealt, news(lost));
        }
        if self.world[id].hp == Fixed::ZERO && self.world[id].alive {
            self.emptied(id, HP, lost, cause);
        }
        let killed = self.world[id].hp == Fixed::ZERO;
        Report {
            outcome: if killed { Outcome::Killed } else { Outcome::Done },
            ..Report::done(lost)
        }
    }

    /// `ctx.tags` for the hooks of a hit that has tags besides its ability's.
    #[inline]
    fn tags_for_hooks(
        &self,
        id: UnitId,
        own: &Tags,
        cause: &Cause,
    ) -> Option<(&'static str, crate::Plain)> {
        let listens = |id: UnitId| !self.world[id].profile.listeners.is_empty();
        (!own.is_empty() && (listens(id) || cause.source.is_some_and(listens))).then(|| {
            let (tags, names) = (self.world.tags_of(cause, own), &self.rules.names.tags);
            (
                "tags",
                crate::Plain::record(
                    tags.iter().map(|tag| (names[tag.index()].clone(), true.into())),
                ),
            )
        })
    }

    pub(super) fn heal(&mut self, id: UnitId, amount: Fixed, cause: &Cause) -> Report {
        let tags = self.world.tags_of(cause, &Tags::default());
        let amount =
            self.world[id].profile.adjust(Adjusted::HealingTaken, &tags, amount).max(Fixed::ZERO);
        let amount = self.amend(id, UnitHook::BeforeHeal, News::to(id, cause, Some(amount)));
        let Some(amount) = amount.filter(|_| self.world[id].alive) else { return Report::FAILED };
        let unit = &mut self.world[id];
        let gained = unit.set_pool(HP, unit.hp + amount.max(Fixed::ZERO));
        self.emit(EventKind::Healed, Some(id), |world| {
            let name = world.cause_name(cause);
            fields![
                "source" = cause.source,
                "target" = id,
                "ability" = name,
                "amount" = gained,
                "hp" = world[id].hp
            ]
        });
        Report::done(gained)
    }

    /// Changes a pool directly. For hp, that is neither damage nor healing.
    pub(in crate::play) fn change_pool(
        &mut self,
        id: UnitId,
        stat: Id<Stat>,
        change: Fixed,
        cause: &Cause,
    ) -> Report {
        if !self.rules[stat].pool {
            return Report::FAILED;
        }
        let unit = &mut self.world[id];
        let before = unit.stat(stat);
        let moved = unit.set_pool(stat, before + change);
        if moved < Fixed::ZERO && before + moved == Fixed::ZERO {
            self.emptied(id, stat, -moved, cause);
        }
        Report::done(moved.abs())
    }

    /// A unit has lost the last of a pool.
    #[inline]
    fn emptied(&mut self, id: UnitId, stat: Id<Stat>, lost: Fixed, cause: &Cause) {
        if self.world[id].profile.listens(UnitHook::Emptied) {
            let fields = [("stat", self.rules.name(stat).into())];
            let news = News { fields: &fields, ..News::to(id, cause, Some(lost)) };
            self.notify(id, UnitHook::Emptied, news);
        }
        self.check_life(id, cause);
    }

    #[inline(never)]
    pub(in crate::play) fn pay_upkeep(&mut self) {
        let rules = self.rules;
        for index in 0..if rules.upkeeps.is_empty() { 0 } else { self.world.living.len() } {
            let id = self.world.living[index];
            for &(stat, pool, each) in &rules.upkeeps {
                let unit = &self.world[id];
                let level = if rules[stat].pool { unit.stat(stat) } else { unit.max(stat) };
                if level != Fixed::ZERO && unit.alive {
                    self.change_pool(id, pool, -(level.abs() * each), &Cause::default());
                    self.settle();
                }
            }
        }
    }

    #[inline(never)]
    pub(in crate::play) fn regenerate(&mut self) {
        if !self.world.board.has_regen {
            return;
        }
        let (units, mut others) =
            (&mut self.world.state.units[..], std::mem::take(&mut self.scratch.occupied));
        let living = &self.world.living[..];
        for (place, &id) in living.iter().enumerate() {
            fetch_unit(units, living.get(place + 2 * AHEAD));
            let unit = &mut units[id.index()];
            let profile = &*unit.profile;
            // Those waiting for the deaths phase are past regenerating.
            if !unit.alive || unit.hp == Fixed::ZERO {
                continue;
            } else if profile.hp_regen >= Fixed::ZERO && profile.regen.is_empty() {
                unit.hp = (unit.hp + profile.hp_regen).min(profile.stats[HP.index()]);
            } else {
                // Its pools may empty, which hooks hear of.
                others.push(id);
            }
        }
        for id in others.drain(..) {
            let profile = self.world[id].profile.clone();
            for &(pool, gain) in profile.regen.iter().chain(&[(HP, profile.hp_regen)]) {
                if self.world[id].alive {
                    self.change_pool(id, pool, gain, &Cause::default());
                }
            }
            self.settle();
        }
        self.scratch.occupied = others;
    }

    pub(super) fn set_stat(
        &mut self,
        id: UnitId,
        stat: Id<Stat>,
        (set, add): (Option<Fixed>, Fixed),
        cause: &Cause,
    ) -> Report {
        let before = self.world.base_stat(id, stat);
        let change = self.world[id].detail_mut().changes.entry(stat).or_default();
        if set.is_some() {
            (change.set, change.add) = (set, Fixed::ZERO);
        }
        change.add += add;
        let after = self.world.base_stat(id, stat);
        if after == before {
            return Report::DONE;
        }
        self.emit(EventKind::StatChanged, Some(id), |world| {
            fields![
                "unit" = id,
                "stat" = world.rules.name(stat),
                "base" = after,
                "change" = after - before
            ]
        });
        match self.rules.feeds_others[stat.index()] {
            true => self.refresh(id, cause),
            false => self.world.refresh_stat(id, stat),
        }
        Report::done(after - before)
    }
}
