//! Taking a tick's orders, from every source, into the queues of their phases.

use std::sync::Arc;

use quarrel_rules::{Ability, Either, Id, Phase, ScriptedOrder};

use super::Play;
use super::why::Grounds;
use crate::event::fields;
use crate::world::AHEAD;
use crate::{Args, EventKind, Order, Refusal, Scope, Target, UnitId};

/// The cells that a standing order may search on one tick as it approaches its target.
const APPROACH_SEARCH: u64 = 20_000;

/// An order waiting for its phase.
#[derive(Clone, Copy, Debug)]
pub(super) struct Pending {
    pub unit: UnitId,
    pub ability: Id<Ability>,
    pub target: Target,
    /// Its place in the scratch list of arguments, counted from 1, or 0 if it has none.
    pub args: u32,
    pub origin: Origin,
    /// The conditions of its slot in this phase.
    pub moved: Option<bool>,
    pub arrivals: bool,
}

/// Where a pending order comes from. One unit's orders are tried in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Origin {
    /// A wind-up that is due.
    Windup,
    /// An order for this tick. Only this sort is always told of a refusal.
    Once,
    Standing,
    /// A step toward the target of a standing order.
    Approach,
    Auto,
    Random,
}

impl Origin {
    /// Whether it is this tick's share of a standing order.
    pub fn stands(self) -> bool {
        matches!(self, Self::Standing | Self::Approach)
    }
}

/// The orders for one phase.
#[derive(Clone, Debug, Default)]
pub(super) struct Queue {
    pub orders: Vec<Pending>,
    /// Uses that are paid for, and that this phase delivers.
    pub held: Vec<Scope>,
    /// It may hold several orders for one unit, or be out of the units' order.
    pub mixed: bool,
    /// It holds orders of the random brain that still have to find a unit in their cell.
    pub seeking: bool,
}

impl Play<'_> {
    pub(super) fn take_orders(&mut self, outside: Vec<Order>) {
        let unthought = self.world.state.orders.len();
        self.think();
        // The later an order comes, the more it can replace: people outrank scripts.
        let mut orders = std::mem::take(&mut self.world.state.orders);
        let held = !self.world.state.held.is_empty();
        if held {
            orders.extract_if(unthought.., |order| self.world.is_held(order.unit)).for_each(drop);
        }
        if let Some(due) = self.world.script.get(&self.world.tick()) {
            let scripted = &self.world.scenario.orders;
            orders.extend(due.iter().filter_map(|&index| self.read_order(&scripted[index])));
        }
        if !orders.is_empty() || !outside.is_empty() {
            orders.drain(..).chain(outside).for_each(|order| self.accept(order));
        }
        // Keeps the list's memory.
        if self.world.state.orders.is_empty() {
            self.world.state.orders = orders;
        }
        self.settle();
        let mut occupied = std::mem::take(&mut self.scratch.occupied);
        self.roll_call(&mut occupied);
        for queue in self.scratch.queues.iter_mut().filter(|_| held) {
            queue.orders.retain(|it| it.origin != Origin::Random || !self.world.is_held(it.unit));
        }
        for (place, &id) in occupied.iter().enumerate() {
            let later = |ahead| occupied.get(place + ahead).copied();
            self.world.fetch_busy_units(later);
            later(AHEAD / 4).inspect(|&id| self.world.fetch_path(id));
            self.continue_orders(id);
        }
        occupied.clear();
        self.scratch.occupied = occupied;
    }

    fn read_order(&self, order: &ScriptedOrder) -> Option<Order> {
        let point = |position: &quarrel_rules::Position| position.point(self.rules.game.space).ok();
        let target = match &order.target {
            Some(Either::Short(name)) => Target::Unit(self.world.unit_named(name)?),
            Some(Either::Long(position)) => Target::Point(point(position)?),
            None => order.dir.map_or(Target::None, Target::Dir),
        };
        let args = order.args.iter().map(|(name, value)| (name.clone(), value.0.clone()));
        Some(Order {
            unit: self.world.unit_named(&order.unit)?,
            ability: order.ability,
            target,
            path: order.path.iter().flatten().filter_map(point).collect(),
            args: (!order.args.is_empty()).then(|| Arc::new(args.collect())),
            repeat: order.repeat || order.path.is_some(),
        })
    }

    fn accept(&mut self, order: Order) {
        let (rules, id, new) = (self.rules, order.unit, order.ability);
        let stands = order.repeat || !order.path.is_empty();
        let has_phase = rules[new].plan.slots.iter().any(|slot| self.runs(slot.name));
        let verdict = (Refusal::Dead.unless(self.world[id].alive))
            .and(Refusal::UnknownAbility.unless(self.world.has_ability(id, new)))
            .and(Refusal::NotReady.unless(stands || has_phase));
        if let Err(refusal) = verdict {
            let aim = (order.target, order.args);
            return self.report_refusal(id, [new, new], aim, Grounds::Check(refusal));
        }
        if stands {
            let rival = |old: Id<Ability>| {
                rules[old].group.is_some() && rules[old].group == rules[new].group
            };
            self.end_standing(id, new, rival);
        }
        // An empty path only ends the one before it.
        let nowhere =
            order.path.is_empty() && order.target == Target::None && rules[new].plan.steps;
        if !stands {
            self.enqueue(id, new, order.target, order.args, Origin::Once);
        } else if !nowhere {
            self.world[id].detail_mut().standing.push(order);
        }
    }

    /// Ends the standing orders that an order for `new` replaces: one for the same ability, one that
    /// walks with it or that it walks with, and any that `rival` picks.
    pub(super) fn end_standing(
        &mut self,
        id: UnitId,
        new: Id<Ability>,
        rival: impl Fn(Id<Ability>) -> bool,
    ) {
        let rules = self.rules;
        let walks =
            |old: Id<Ability>| rules[old].approach == Some(new) || rules[new].approach == Some(old);
        if let Some(detail) = &mut self.world[id].detail {
            detail
                .standing
                .retain(|old| old.ability != new && !walks(old.ability) && !rival(old.ability));
        }
    }

    /// Queues what a unit does with no new order: its wind-up, standing orders and automatic ones.
    fn continue_orders(&mut self, id: UnitId) {
        self.continue_windup(id);
        let mut place = 0;
        while place < self.world[id].detail().standing.len() {
            match self.continue_standing(id, place) {
                true => place += 1,
                false => drop(self.world[id].detail_mut().standing.remove(place)),
            }
        }
        for index in 0..self.world[id].profile.automatic.len() {
            let ability = self.world[id].profile.automatic[index];
            self.enqueue(id, ability, Target::None, None, Origin::Auto);
        }
    }

    /// Queues a standing order, or returns false if it is done.
    fn continue_standing(&mut self, id: UnitId, place: usize) -> bool {
        let at = self.world[id].at;
        let order = &mut self.world[id].detail_mut().standing[place];
        let (ability, mut target, args) = (order.ability, order.target, order.args.clone());
        if !order.path.is_empty() {
            while order.path.pop_front_if(|cell| *cell == at).is_some() {}
            let Some(&next) = order.path.front() else { return false };
            target = Target::Point(next);
        }
        if matches!(target, Target::Unit(unit) if !self.world[unit].alive) {
            return false;
        }
        if let Some(walk) = self.rules[ability].approach {
            self.approach(id, ability, target, walk);
        }
        self.enqueue(id, ability, target, args, Origin::Standing);
        true
    }

    fn approach(&mut self, id: UnitId, ability: Id<Ability>, target: Target, walk: Id<Ability>) {
        let world = &*self.world;
        if !world.is_ready(id, walk) || !self.is_astray(id, ability, target) {
            return;
        }
        if world.plane().is_some() {
            // The plane has no paths, so it heads straight there.
            return self.enqueue(id, walk, target, None, Origin::Approach);
        }
        let path = world.path_into_reach(id, (ability, target), |_| true, &mut { APPROACH_SEARCH });
        if let Some(&next) = path.as_ref().and_then(|path| path.first()) {
            self.enqueue(id, walk, Target::Point(next), None, Origin::Approach);
        }
    }

    /// Whether only the place where a unit stands keeps a target out of its reach.
    fn is_astray(&self, id: UnitId, ability: Id<Ability>, target: Target) -> bool {
        let refusal = self.world.can_reach(id, ability, target, None).err();
        matches!(refusal, Some(Refusal::OutOfRange | Refusal::NotVisible | Refusal::Blocked))
    }

    /// Whether an approach is still needed. An earlier phase may have lengthened the unit's reach.
    pub(super) fn must_approach(&self, step: &Pending) -> bool {
        self.world[step.unit].detail().standing.iter().any(|order| {
            let target = order.path.front().map_or(order.target, |&next| Target::Point(next));
            self.rules[order.ability].approach == Some(step.ability)
                && self.is_astray(step.unit, order.ability, target)
        })
    }

    #[inline(always)]
    fn enqueue(
        &mut self,
        unit: UnitId,
        ability: Id<Ability>,
        target: Target,
        args: Args,
        origin: Origin,
    ) {
        let index = args.map_or(0, |args| {
            self.scratch.args.push(args);
            self.scratch.args.len() as u32
        });
        for slot in &self.rules[ability].plan.slots {
            let (moved, arrivals) = (slot.moved, slot.arrivals);
            self.push_pending(
                slot.name,
                Pending { unit, ability, target, args: index, origin, moved, arrivals },
            );
        }
    }

    #[inline(always)]
    pub(super) fn args_of(&self, pending: &Pending) -> Args {
        pending.args.checked_sub(1).map(|index| self.scratch.args[index as usize].clone())
    }

    #[inline]
    pub(super) fn push_pending(&mut self, phase: Id<Phase>, pending: Pending) {
        if self.runs(phase) {
            let queue = &mut self.scratch.queues[phase.index()];
            queue.mixed = true;
            queue.orders.push(pending);
        }
    }

    /// Whether a phase runs on this tick.
    #[inline]
    pub(super) fn runs(&self, phase: Id<Phase>) -> bool {
        let def = &self.rules[phase];
        let due = def.every.is_none_or(|every| self.world.tick().is_multiple_of(every.get()));
        due && !def.about.disabled && (!def.between_turns || self.world.starts_turn())
    }

    pub(super) fn report_refusal(
        &mut self,
        unit: UnitId,
        [ordered, ability]: [Id<Ability>; 2],
        aim: (Target, Args),
        grounds: Grounds<'_>,
    ) {
        let reason = grounds.reason();
        self.emit(EventKind::Refused, Some(unit), |world| {
            fields!["unit" = unit, "ability" = world.ability_name(ability), "reason" = reason]
        });
        let Some(mut why) = self.trail() else { return };
        why.route(ordered, ability);
        match grounds {
            Grounds::Check(refusal) => why.refusal(self.world, (unit, ability), aim, refusal),
            Grounds::Hook(function, reason) => self.note_objection(function, reason, &mut why),
        }
        self.attach(EventKind::Refused, &mut why);
    }
}
