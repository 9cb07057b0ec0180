//! Items, slots, styles and the selected ability.

use quarrel_rules::{Ability, Fixed, Id, Item, Name};

use super::{Selection, UnitId, Units, refresh};
use crate::ability::{Disabled, channel, conditions, windup};
use crate::events::{Extra, emit};
use crate::{Cause, Refusal, Report, Tick, UseContext, World};

/// Gives a unit items, or takes them away.
pub(crate) fn move_items(
    tick: &mut Tick<'_>,
    id: UnitId,
    item: Id<Item>,
    change: i64,
    cause: &Cause,
) -> Report {
    if change > 0 && tick.rules[item].grants.about.disabled {
        return Report::FAILED;
    }
    let had = tick.world[id].count(item) > 0;
    let moved = change_count(tick, id, item, change, cause);
    if !had || tick.world[id].count(item) == 0 {
        drop_spent_items(tick, id, cause);
    }
    if moved == 0 { Report::FAILED } else { Report::done(moved.into()) }
}

/// Pays items for a use. The last of an item keeps its effect until the use has landed.
pub(crate) fn spend(tick: &mut Tick<'_>, id: UnitId, item: Id<Item>, count: u32, cause: &Cause) {
    change_count(tick, id, item, -i64::from(count), cause);
    if tick.world[id].count(item) == 0 {
        tick.world.units.out_of_items.push((id, cause.use_id));
    }
}

/// Whether [`spend`] has left anything for [`drop_all_spent`].
#[inline(always)]
pub(crate) fn any_spent(units: &Units) -> bool {
    !units.out_of_items.is_empty()
}

/// The numbers of the uses for which a unit has just spent the last of an item.
pub(super) fn uses_that_spent_items(units: &Units, id: UnitId) -> Vec<u64> {
    units.out_of_items.iter().filter(|it| it.0 == id).map(|&(_, use_id)| use_id).collect()
}

pub(crate) fn drop_all_spent(tick: &mut Tick<'_>) {
    // Each stays listed while its items go, so that its own use is spared.
    while let Some(&(id, _)) = tick.world.units.out_of_items.last() {
        let place = tick.world.units.out_of_items.len() - 1;
        drop_spent_items(tick, id, &Cause::default());
        tick.world.units.out_of_items.remove(place);
    }
}

/// Changes how many of an item a unit carries, and leaves its derived stats as they are.
fn change_count(
    tick: &mut Tick<'_>,
    id: UnitId,
    item: Id<Item>,
    change: i64,
    cause: &Cause,
) -> u32 {
    let before = tick.world[id].count(item);
    let after = i64::from(before).saturating_add(change).clamp(0, u32::MAX.into()) as u32;
    if after != before {
        tick.world.units.get_mut(id).extras_mut().items.insert(item, after);
        emit!(
            tick,
            Some(id),
            ItemsChanged {
                unit: id,
                item: tick.rules.name(item).clone(),
                change: Fixed::from(after) - before.into(),
                count: after,
                ability: cause.ability_name(tick.rules),
            }
        );
    }
    after.abs_diff(before)
}

/// Lets go of the items that a unit has none left of.
fn drop_spent_items(tick: &mut Tick<'_>, id: UnitId, cause: &Cause) {
    let unit = &tick.world[id];
    let spent = unit.extras().equipped.iter().filter(|(_, item)| unit.count(**item) == 0);
    let emptied = Vec::from_iter(spent.map(|(slot, _)| slot.clone()));
    emptied.iter().for_each(|slot| empty_slot(tick, id, slot));
    tick.world.units.get_mut(id).extras_mut().items.retain(|_, count| *count > 0);
    refresh::slots(tick, id, &emptied, cause);
}

/// The slot in which a unit would equip an item that it carries.
pub(crate) fn slot_for(world: &World, id: UnitId, item: Id<Item>) -> Result<&Name, Refusal> {
    let (def, slots) = (&world.rules[item], &world.rules[world[id].kind].slots);
    Refusal::NotCarried.unless(world[id].count(item) > 0)?;
    Refusal::Disabled(Disabled::WhatItNames).unless(!def.grants.about.disabled)?;
    def.slot.as_ref().filter(|slot| slots.contains(slot)).ok_or(Refusal::NoSlot)
}

pub(crate) fn equip(tick: &mut Tick<'_>, id: UnitId, item: Id<Item>, cause: &Cause) -> Report {
    let Ok(slot) = slot_for(tick.world, id, item).cloned() else { return Report::FAILED };
    let (rules, equipped) = (tick.rules, &tick.world[id].extras().equipped);
    if equipped.get(&slot) == Some(&item) {
        return Report::DONE;
    }
    let in_the_way = equipped.iter().filter(|&(other_slot, &other)| {
        *other_slot == slot
            || rules[item].excludes.contains(other_slot)
            || rules[other].excludes.contains(&slot)
    });
    let mut changed = Vec::from_iter(in_the_way.map(|(slot, _)| slot.clone()));
    changed.iter().for_each(|other| empty_slot(tick, id, other));
    tick.world.units.get_mut(id).extras_mut().equipped.insert(slot.clone(), item);
    emit!(
        tick,
        Some(id),
        Equipped { unit: id, item: rules.name(item).clone(), slot: slot.clone() }
    );
    changed.push(slot);
    refresh::slots(tick, id, &changed, cause);
    Report::DONE
}

/// Takes off what a scenario has equipped a unit with, and an order could not have.
pub(crate) fn inspect_equipment(tick: &mut Tick<'_>, id: UnitId) {
    let (rules, unit) = (tick.rules, &tick.world[id]);
    let refusals = unit.extras().equipped.values().filter_map(|&item| {
        conditions::unmet(tick.world, unit, rules[item].requires.as_ref()?)?;
        Some((item, Refusal::RequirementOfNamed))
    });
    for (item, refusal) in Vec::from_iter(refusals) {
        emit!(
            tick,
            Some(id),
            Refused {
                unit: id,
                ability: "equip".into(),
                reason: refusal.name().into(),
                item: Extra::Present(rules.name(item).clone()),
                unseen: Extra::Absent,
            }
        );
        unequip(tick, id, item, &Cause::default());
    }
}

pub(crate) fn unequip(tick: &mut Tick<'_>, id: UnitId, item: Id<Item>, cause: &Cause) -> Report {
    let holding = tick.world[id].extras().equipped.iter().find(|(_, held)| **held == item);
    let Some(slot) = holding.map(|(slot, _)| slot.clone()) else { return Report::FAILED };
    empty_slot(tick, id, &slot);
    refresh::slots(tick, id, &[slot], cause);
    Report::DONE
}

fn empty_slot(tick: &mut Tick<'_>, id: UnitId, slot: &Name) {
    if let Some(item) = tick.world.units.get_mut(id).extras_mut().equipped.remove(slot) {
        let item = tick.rules.name(item);
        emit!(tick, Some(id), Unequipped { unit: id, item: item.clone(), slot: slot.clone() });
    }
}

/// Ends the wind-up, the channel and the selection that need these slots to stay as they were.
pub(super) fn follow_slots(tick: &mut Tick<'_>, id: UnitId, changed: &[Name]) {
    let is_among = |needed: &[Name]| needed.iter().any(|slot| changed.contains(slot));
    let needs_it = |world: &World, context: &UseContext| {
        context.cause.ability.is_some_and(|it| is_among(&world.rules[it].needs_slots))
            && !uses_that_spent_items(&world.units, id).contains(&context.cause.use_id)
    };
    let (world, extras) = (&*tick.world, tick.world[id].extras());
    let interrupts = extras.windup.as_ref().is_some_and(|it| needs_it(world, &it.context));
    let breaks = extras.channel.as_ref().is_some_and(|it| needs_it(world, &it.context));
    let deselects = extras.selection.as_ref().is_some_and(|it| is_among(&it.needs_slots));
    if interrupts {
        windup::interrupt(tick, id, "equipment");
    }
    if deselects {
        select(tick, id, None, Vec::new());
    }
    if breaks {
        channel::end(tick, id, Some("equipment"));
    }
}

pub(crate) fn select_style(
    tick: &mut Tick<'_>,
    id: UnitId,
    style: Option<Name>,
    cause: &Cause,
) -> Report {
    if style.as_ref().is_some_and(|style| !tick.world[id].derived.offers(style)) {
        return Report::FAILED;
    }
    let chosen = Extra::Present(style.clone());
    emit!(tick, Some(id), Selected { unit: id, style: chosen, ability: Extra::Absent });
    tick.world.units.get_mut(id).extras_mut().style = style;
    refresh::all(tick, id, cause);
    Report::DONE
}

pub(crate) fn select(
    tick: &mut Tick<'_>,
    id: UnitId,
    ability: Option<Id<Ability>>,
    needs_slots: Vec<Name>,
) -> Report {
    let selection = ability.map(|ability| Selection { ability, needs_slots });
    tick.world.units.get_mut(id).extras_mut().selection = selection;
    let chosen = Extra::Present(ability.map(|ability| tick.rules.name(ability).clone()));
    emit!(tick, Some(id), Selected { unit: id, style: Extra::Absent, ability: chosen });
    Report::DONE
}
