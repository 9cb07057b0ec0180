//! What a unit can pay, equip and select.

use quarrel_rules::{Ability, Adjusted, EffectKind, Either, Fixed, FromArg, Id, Item, Name, Stat};
use smallvec::SmallVec;

use super::{UnitId, World};
use crate::{Refusal, Scope};

/// What one use costs.
#[derive(Default)]
pub(crate) struct Bill {
    pub pools: SmallVec<[(Id<Stat>, Fixed); 2]>,
    pub items: SmallVec<[(Id<Item>, u32); 4]>,
}

impl World {
    /// What a use would cost, if the user can pay all of it.
    pub(crate) fn bill(
        &self,
        user: UnitId,
        ability: &Ability,
        scope: &Scope,
    ) -> Result<Bill, Refusal> {
        let (unit, cost) = (&self[user], &ability.cost);
        let mut bill = Bill::default();
        for (&pool, amount) in &cost.pools {
            let amount = self.adjusted(Adjusted::Cost, ability, scope, self.steady(amount, scope));
            Refusal::CannotPay.unless(unit.stat(pool) >= amount)?;
            bill.pools.push((pool, amount.max(Fixed::ZERO)));
        }
        let named = cost.items.iter().map(|(&item, count)| (Some(item), count));
        let held =
            cost.slots.iter().map(|(slot, n)| (unit.detail().equipped.get(slot).copied(), n));
        for (item, count) in named.chain(held) {
            let item = item.filter(|&item| !self.rules[item].grants.about.disabled);
            let (item, count) =
                (item.ok_or(Refusal::CannotPay)?, self.steady(count, scope).count());
            if unit.profile.supplies.contains(&item) {
                continue;
            }
            match bill.items.iter_mut().find(|(listed, _)| *listed == item) {
                Some((_, total)) => *total = total.saturating_add(count),
                None => bill.items.push((item, count)),
            }
        }
        Refusal::CannotPay.unless(bill.items.iter().all(|&(item, n)| unit.count(item) >= n))?;
        Ok(bill)
    }

    /// Whether an effect that equips or selects something could take place.
    pub(super) fn check_gear(
        &self,
        id: UnitId,
        effect: &EffectKind,
        scope: &Scope,
    ) -> Result<(), Refusal> {
        let item = |pick| self.pick(pick, scope)?.ok_or(Refusal::BadArgument);
        match effect {
            EffectKind::Equip { item: pick } => {
                let item = item(pick)?;
                self.slot_for(id, item)?;
                let requires = self.rules[item].requires.as_ref();
                Refusal::Requirement.unless(requires.is_none_or(|c| self.meets(id, c)))
            }
            EffectKind::Unequip { item: pick } => {
                let item = item(pick)?;
                Refusal::NotCarried.unless(self[id].detail().equipped.values().any(|&i| i == item))
            }
            EffectKind::Style { style } => {
                let style = self.style_named(style, scope)?;
                Refusal::NotOffered.unless(style.is_none_or(|style| self.offers(id, &style)))
            }
            EffectKind::Select { ability, tags, .. } => {
                let Some(ability) = self.pick(ability, scope)? else { return Ok(()) };
                let def = &self.rules[ability];
                let fits = self.has_ability(id, ability) && def.about.tags.has_all(tags);
                Refusal::BadArgument.unless(fits)?;
                Refusal::Disabled.unless(!def.about.disabled)?;
                Refusal::Requirement.unless(def.requires.as_ref().is_none_or(|c| self.meets(id, c)))
            }
            _ => Ok(()),
        }
    }

    /// The slot in which a unit would equip an item that it carries.
    pub(crate) fn slot_for(&self, id: UnitId, item: Id<Item>) -> Result<&Name, Refusal> {
        Refusal::NotCarried.unless(self[id].count(item) > 0)?;
        Refusal::Disabled.unless(!self.rules[item].grants.about.disabled)?;
        let slots = &self.rules[self[id].kind].slots;
        self.rules[item].slot.as_ref().filter(|slot| slots.contains(slot)).ok_or(Refusal::NoSlot)
    }

    pub(crate) fn offers(&self, id: UnitId, style: &str) -> bool {
        self[id].profile.styles.iter().any(|(name, _)| **name == *style)
    }

    pub(crate) fn style_named(
        &self,
        style: &Either<Name, FromArg>,
        scope: &Scope,
    ) -> Result<Option<Name>, Refusal> {
        match style {
            Either::Short(name) => Ok(Some(name.clone())),
            Either::Long(from) => Ok(self.word(scope, &from.arg)?.map(Name::from)),
        }
    }
}
