//! Items, slots, styles and the selected ability.

use quarrel_rules::{Ability, Fixed, Id, Item, Name, UnitHook};

use crate::event::fields;
use crate::play::Play;
use crate::world::{Holder, Selection};
use crate::{Cause, EventKind, Report, UnitId};

impl Play<'_> {
    /// Brings a unit in line with a change, and tells the items and styles that began or ended.
    pub(in crate::play) fn refresh(&mut self, id: UnitId, cause: &Cause) {
        let (before, hp) = (self.world[id].profile.clone(), self.world[id].hp);
        self.world.refresh(id);
        self.check_windup(id);
        let after = self.world[id].profile.clone();
        for (own, others, moment) in
            [(&before, &after, UnitHook::Ended), (&after, &before, UnitHook::Added)]
        {
            let gear = own
                .holders
                .iter()
                .filter(|holder| matches!(holder, Holder::Item(_) | Holder::Style(_)));
            for &holder in
                gear.filter(|holder| own.listens(moment) && !others.holders.contains(holder))
            {
                self.own_hook((id, holder), moment, &self.own_cause(id, cause), &[]);
            }
        }
        if hp > Fixed::ZERO {
            self.check_life(id, cause);
        }
    }

    pub(super) fn move_items(
        &mut self,
        id: UnitId,
        item: Id<Item>,
        change: i64,
        cause: &Cause,
    ) -> Report {
        if change > 0 && self.rules[item].grants.about.disabled {
            return Report::FAILED;
        }
        let had = self.world[id].count(item) > 0;
        let moved = self.change_count(id, item, change, cause);
        if !had || self.world[id].count(item) == 0 {
            self.drop_spent_items(id, cause);
        }
        if moved == 0 { Report::FAILED } else { Report::done(moved.into()) }
    }

    /// Changes how many of an item a unit carries, leaving its profile as it is.
    pub(in crate::play) fn change_count(
        &mut self,
        id: UnitId,
        item: Id<Item>,
        change: i64,
        cause: &Cause,
    ) -> u32 {
        let before = self.world[id].count(item);
        let after = i64::from(before).saturating_add(change).clamp(0, u32::MAX.into()) as u32;
        if after != before {
            self.world[id].detail_mut().items.insert(item, after);
            self.emit(EventKind::ItemsChanged, Some(id), |world| {
                let (item, change) = (world.rules.name(item), Fixed::from(after) - before.into());
                fields![
                    "unit" = id,
                    "item" = item,
                    "change" = change,
                    "count" = after,
                    "ability" = world.cause_name(cause)
                ]
            });
        }
        after.abs_diff(before)
    }

    /// Lets go of the items that a unit has none left of.
    pub(in crate::play) fn drop_spent_items(&mut self, id: UnitId, cause: &Cause) {
        let unit = &self.world[id];
        let spent = unit.detail().equipped.iter().filter(|(_, item)| unit.count(**item) == 0);
        for slot in spent.map(|(slot, _)| slot.clone()).collect::<Vec<_>>() {
            self.empty_slot(id, &slot);
        }
        self.world[id].detail_mut().items.retain(|_, count| *count > 0);
        self.refresh(id, cause);
    }

    pub(super) fn equip(&mut self, id: UnitId, item: Id<Item>, cause: &Cause) -> Report {
        let Ok(slot) = self.world.slot_for(id, item).cloned() else { return Report::FAILED };
        let (rules, equipped) = (self.rules, &self.world[id].detail().equipped);
        if equipped.get(&slot) == Some(&item) {
            return Report::DONE;
        }
        let in_the_way = equipped.iter().filter(|&(other_slot, &other)| {
            *other_slot == slot
                || rules[item].excludes.contains(other_slot)
                || rules[other].excludes.contains(&slot)
        });
        for other in in_the_way.map(|(slot, _)| slot.clone()).collect::<Vec<_>>() {
            self.empty_slot(id, &other);
        }
        self.world[id].detail_mut().equipped.insert(slot.clone(), item);
        self.slot_changed(id, (&slot, item), EventKind::Equipped);
        self.refresh(id, cause);
        Report::DONE
    }

    /// Takes off what a scenario has equipped a unit with, and an order could not have.
    pub(in crate::play) fn inspect_equipment(&mut self, id: UnitId) {
        let (rules, equipped) = (self.rules, self.world[id].detail().equipped.values());
        let unmet = |item: &Id<Item>| {
            rules[*item].requires.as_ref().is_some_and(|needs| !self.world.meets(id, needs))
        };
        for item in equipped.copied().filter(unmet).collect::<Vec<_>>() {
            let reason = crate::Refusal::Requirement.name();
            self.emit(EventKind::Refused, Some(id), |_| {
                fields![
                    "unit" = id,
                    "ability" = "equip",
                    "reason" = reason,
                    "item" = rules.name(item)
                ]
            });
            self.unequip(id, item, &Cause::default());
        }
    }

    pub(super) fn unequip(&mut self, id: UnitId, item: Id<Item>, cause: &Cause) -> Report {
        let mut equipped = self.world[id].detail().equipped.iter();
        let Some(slot) = equipped.find(|(_, held)| **held == item).map(|(slot, _)| slot.clone())
        else {
            return Report::FAILED;
        };
        self.empty_slot(id, &slot);
        self.refresh(id, cause);
        Report::DONE
    }

    fn empty_slot(&mut self, id: UnitId, slot: &Name) {
        if let Some(item) = self.world[id].detail_mut().equipped.remove(slot) {
            self.slot_changed(id, (slot, item), EventKind::Unequipped);
        }
    }

    fn slot_changed(&mut self, id: UnitId, (slot, item): (&Name, Id<Item>), how: EventKind) {
        self.emit(how, Some(id), |world| {
            fields!["unit" = id, "item" = world.rules.name(item), "slot" = slot]
        });
        let detail = self.world[id].detail();
        let winding = detail.windup.as_ref().and_then(|windup| windup.scope.cause.ability);
        let deselects = detail.selection.as_ref().is_some_and(|s| s.needs_slots.contains(slot));
        if winding.is_some_and(|ability| self.rules[ability].needs_slots.contains(slot)) {
            self.interrupt(id, "equipment");
        }
        if deselects {
            self.select(id, None, Vec::new());
        }
    }

    pub(super) fn select_style(
        &mut self,
        id: UnitId,
        style: Option<Name>,
        cause: &Cause,
    ) -> Report {
        if style.as_ref().is_some_and(|style| !self.world.offers(id, style)) {
            return Report::FAILED;
        }
        self.emit(EventKind::Selected, Some(id), |_| {
            fields!["unit" = id, "style" = style.as_ref()]
        });
        self.world[id].detail_mut().style = style;
        self.refresh(id, cause);
        Report::DONE
    }

    pub(super) fn select(
        &mut self,
        id: UnitId,
        ability: Option<Id<Ability>>,
        needs_slots: Vec<Name>,
    ) -> Report {
        self.world[id].detail_mut().selection =
            ability.map(|ability| Selection { ability, needs_slots });
        self.emit(EventKind::Selected, Some(id), |world| {
            fields!["unit" = id, "ability" = ability.map(|ability| world.rules.name(ability))]
        });
        Report::DONE
    }
}
