//! Orders: taking them from every source, queueing them for their phases, and resolving them.

pub mod actions;
mod batch;
mod group;
pub(crate) mod intake;
mod line;
pub mod listing;
pub mod menu;
pub mod ongoing;
mod order;
pub mod outlook;
mod queue;
pub(crate) mod recall;
pub(crate) mod refusals;
pub(crate) mod resolve;
mod shortcuts;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use quarrel_rules::{Ability, Arg, Id, Name, Phase, Rules, Scenario, Stat, Ticks};

pub use self::batch::{Act, Aim, Batch};
use self::line::Line;
pub use self::ongoing::agenda::MOST_QUEUED;
use self::order::Pursuit;
pub use self::order::{Args, Order, Target};
use self::queue::{Pending, Queue, Source};
use crate::{UnitId, UseContext, World};

/// The orders that have yet to be resolved. Between ticks, only those that wait for the next.
#[derive(Clone, Debug)]
pub(crate) struct Orders {
    /// What scripts have ordered for the next time that orders are taken.
    waiting: Vec<Order>,
    /// Indices of the scenario's orders, by tick.
    scenario_orders: Arc<BTreeMap<Ticks, Vec<usize>>>,
    /// By phase.
    queues: Vec<Queue>,
    /// The arguments of this tick's orders.
    args: Vec<Arc<Vec<(Name, Arg)>>>,
    /// The units that have changed sides since this tick's orders were taken.
    recalled: BTreeSet<UnitId>,
    /// The mounts that have been given a target on this tick, by the stat that aims each.
    aimed: BTreeSet<(UnitId, Id<Stat>)>,
    shared_ways: ongoing::convoy::SharedWays,
    /// A phase of this tick has begun.
    has_begun: bool,
    /// Orders that were resting have been queued on it.
    has_woken: bool,
    /// These are kept for their memory.
    busy_units: Vec<UnitId>,
    from_scripts: Batch,
    line: Line,
}

impl Orders {
    pub fn new(rules: &Rules, scenario: &Scenario) -> Self {
        let mut by_tick: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (index, order) in scenario.orders.iter().enumerate() {
            by_tick.entry(order.tick).or_default().push(index);
        }
        let mut queues = vec![Queue::default(); rules.definitions.phases.len()];
        let plans = rules.definitions.abilities.iter().map(|ability| &ability.plan);
        for slot in plans.filter(|plan| plan.needs_occupant.is_some()).flat_map(|plan| &plan.slots)
        {
            queues[slot.name.index()].may_need_occupants = true;
        }
        Self {
            waiting: Vec::new(),
            scenario_orders: by_tick.into(),
            queues,
            args: Vec::new(),
            recalled: BTreeSet::new(),
            aimed: BTreeSet::new(),
            shared_ways: BTreeMap::new(),
            has_begun: false,
            has_woken: false,
            busy_units: Vec::new(),
            from_scripts: Batch::default(),
            line: Line::default(),
        }
    }

    pub fn restore(&mut self, waiting: Vec<Order>) {
        self.waiting = waiting;
    }

    pub fn waiting(&self) -> &[Order] {
        &self.waiting
    }

    pub fn add_waiting(&mut self, order: Order) {
        self.waiting.push(order);
    }

    /// Closes a phase to further orders as it begins. Returns whether it runs on this tick.
    #[inline]
    pub fn enter_phase(&mut self, phase: Id<Phase>) -> bool {
        self.has_begun = true;
        std::mem::take(&mut self.queues[phase.index()].is_open)
    }

    /// Whether this is the first use of the tick to aim a mount.
    pub fn claim_mount(&mut self, id: UnitId, aim: Id<Stat>) -> bool {
        self.aimed.insert((id, aim))
    }

    pub fn close_tick(&mut self) {
        self.aimed.clear();
        self.args.clear();
        self.shared_ways.clear();
        (self.has_begun, self.has_woken) = (false, false);
    }

    /// Queues an order for a phase, if that is still to come on this tick.
    #[inline(always)]
    fn push(&mut self, phase: Id<Phase>, pending: Pending) {
        let queue = &mut self.queues[phase.index()];
        if queue.is_open {
            queue.orders.push(pending);
            queue.is_mixed = true;
        }
    }

    /// Queues an order in each phase that its ability may be used in.
    #[inline(always)]
    fn push_for(&mut self, ability: &Ability, mut pending: Pending, args: Args) {
        if let Some(args) = args {
            self.args.push(args);
            pending.args = self.args.len() as u32;
        }
        for slot in &ability.plan.slots {
            self.push(slot.name, Pending { moved: slot.moved, arrivals: slot.arrivals, ..pending });
        }
    }

    #[inline(always)]
    fn args_of(&self, pending: &Pending) -> Args {
        pending.args.checked_sub(1).map(|index| self.args[index as usize].clone())
    }
}

/// Holds a use for the phase that delivers it, if that is still to come. Returns whether it did.
#[inline]
pub(crate) fn hold_for_later_phase(
    world: &mut World,
    ability: &Ability,
    context: &UseContext,
) -> bool {
    let Some(phase) = ability.deliver_in.filter(|_| world.orders.has_begun) else { return false };
    let queue = &mut world.orders.queues[phase.index()];
    if queue.is_open {
        queue.held.push(context.clone());
    }
    queue.is_open
}
