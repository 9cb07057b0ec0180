//! The limits that keep one order, and one tick, from running without end.

use super::resources::{self, Held, Resources, WORK_PER_EFFECT, Work};
use crate::World;
use std::hash::{Hash, Hasher};

use quarrel_rules::{Name, Origin};
use rustc_hash::FxHashMap;

use super::Tick;
use crate::scripts::invoke;
use crate::{Callee, Cause, Fault, UnitId};

/// Room for this many chains is made at once, which spares most ticks growing the map.
const FIRST_CHAINS: usize = 56;

/// What counts as one order once it is under way: a use, or else the timers of one function.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Chain {
    use_id: u64,
    function: Option<Name>,
}

impl Hash for Chain {
    #[inline(always)]
    fn hash<H: Hasher>(&self, state: &mut H) {
        match &self.function {
            None => state.write_u64(self.use_id),
            Some(function) => {
                std::hint::cold_path();
                function.hash(state);
            }
        }
    }
}

impl Chain {
    /// `function` is the one that a timer calls, if a script set it.
    #[inline(always)]
    pub fn of(cause: &Cause, function: Option<&Name>) -> Self {
        Self { use_id: cause.use_id, function: function.filter(|_| cause.use_id == 0).cloned() }
    }
}

/// What a chain has had of this tick.
#[derive(Clone, Copy, Default)]
struct Spending {
    effects: u64,
    met_limit: bool,
}

/// A limit on effects.
#[derive(Clone, Copy)]
pub(super) enum Limit {
    Depth,
    PerOrder,
    PerTick,
}

/// What is left to spend.
pub(crate) struct Budget {
    pub resources: Resources,
    /// How many effects are running, one inside another.
    depth: u32,
    most_depth: u32,
    /// Effects so far on this tick, and the counts at which this order and the tick must stop.
    effects: u64,
    order_stops_at: u64,
    tick_stops_at: u64,
    per_order: u64,
    per_tick: u64,
    /// Script steps left on this tick.
    steps: u64,
    /// Whether this order has met a limit, which is reported once; and whether any has met the tick's.
    reported: bool,
    tick_reported: bool,
    /// Nothing depends on the order of these.
    chains: FxHashMap<Chain, Spending>,
    /// The scripts whose commands are running, outermost first, and the unit that each runs for.
    callers: Vec<(Callee, Option<UnitId>)>,
}

impl Budget {
    pub(super) fn new(world: &World) -> Self {
        let limits = &world.limits;
        world.weighed.set(0);
        let mut budget = Self {
            resources: Resources::new(world),
            per_tick: limits.effects_per_tick,
            depth: 0,
            most_depth: limits.nesting,
            effects: 0,
            order_stops_at: 0,
            tick_stops_at: limits.effects_per_tick,
            per_order: limits.effects_per_order.into(),
            steps: limits.script_steps_per_tick,
            reported: false,
            tick_reported: false,
            chains: FxHashMap::default(),
            callers: Vec::new(),
        };
        budget.spend_work(0);
        budget.next_order();
        budget
    }

    #[inline(always)]
    pub fn can_afford(&self, work: Work) -> bool {
        let spent = self.resources.worked.saturating_add(self.effects * WORK_PER_EFFECT);
        spent.saturating_add(work.price()) <= self.resources.most_work
    }

    /// Counts work, which leaves room for fewer effects. Returns whether there was enough left.
    #[inline(always)]
    pub(super) fn spend_work(&mut self, work: u64) -> bool {
        let resources = &mut self.resources;
        resources.worked = resources.worked.saturating_add(work);
        let left = resources.most_work.checked_sub(resources.worked);
        let affordable = left.unwrap_or(0) / WORK_PER_EFFECT;
        self.tick_stops_at = self.tick_stops_at.min(affordable);
        self.order_stops_at = self.order_stops_at.min(affordable);
        left.is_some() && self.effects <= affordable
    }

    #[inline(always)]
    pub fn next_order(&mut self) {
        self.order_stops_at = (self.effects + self.per_order).min(self.tick_stops_at);
        self.reported = self.tick_reported;
    }

    #[inline(always)]
    pub(super) fn enter_effect(&mut self, cause: &Cause) -> Result<(), Limit> {
        if self.depth.max(cause.depth.into()) >= self.most_depth {
            return Err(Limit::Depth);
        } else if self.effects >= self.order_stops_at {
            return Err(if self.effects >= self.tick_stops_at {
                Limit::PerTick
            } else {
                Limit::PerOrder
            });
        }
        self.effects += 1;
        self.depth += 1;
        Ok(())
    }

    #[inline(always)]
    pub(super) fn leave_effect(&mut self) {
        self.depth -= 1;
    }

    /// How many more orders of one effect each would meet no limit.
    #[inline]
    pub fn simple_orders_left(&self) -> u64 {
        let allows_any = self.depth < self.most_depth && self.per_order > 0;
        if allows_any { self.tick_stops_at.saturating_sub(self.effects) } else { 0 }
    }

    /// Counts so many of those.
    #[inline]
    pub fn spend_simple_orders(&mut self, count: u64) {
        self.effects += count;
        self.next_order();
    }

    pub fn depth(&self) -> u32 {
        self.depth
    }

    /// Goes on at the depth where something happened earlier, and returns the depth that it was at.
    pub fn replace_depth(&mut self, depth: u32) -> u32 {
        std::mem::replace(&mut self.depth, depth)
    }

    #[inline]
    pub fn has_steps(&self) -> bool {
        self.steps > 0
    }

    /// Counts a script's steps. Every call costs at least one.
    #[inline]
    pub fn spend_steps(&mut self, steps: u64) {
        self.steps = self.steps.saturating_sub(steps.max(1));
    }

    pub fn enter_script(&mut self, function: Callee, actor: Option<UnitId>) {
        self.callers.push((function, actor));
    }

    pub fn leave_script(&mut self) {
        self.callers.pop();
    }

    /// The script whose commands are running.
    pub fn running_script(&self) -> Option<&Callee> {
        self.callers.last().map(|(function, _)| function)
    }

    pub fn has_runaways(&self) -> bool {
        self.chains.values().any(|spending| self.is_runaway(spending))
    }

    /// Whether a chain has used up all that one order may have.
    pub fn ran_away(&self, chain: &Chain) -> bool {
        self.chains.get(chain).is_some_and(|spending| self.is_runaway(spending))
    }

    fn is_runaway(&self, spending: &Spending) -> bool {
        spending.met_limit && spending.effects >= self.per_order
    }
}

/// Carries on an order where a shot, area or timer takes it up, with what it has left of this tick,
/// and then settles. If each had a budget of its own, their number could double for ever.
#[inline(always)]
pub(crate) fn in_chain<R>(
    tick: &mut Tick<'_>,
    chain: Chain,
    work: impl FnOnce(&mut Tick<'_>) -> R,
) -> R {
    let budget = &mut tick.budget;
    if let Some(spending) = budget.chains.get(&chain) {
        let left = budget.per_order.saturating_sub(spending.effects);
        budget.order_stops_at = (budget.effects + left).min(budget.tick_stops_at);
        budget.reported |= spending.met_limit;
    }
    let before = budget.effects;
    let result = work(tick);
    tick.finish_leftovers();
    let budget = &mut tick.budget;
    if budget.effects > before || budget.reported {
        if budget.chains.is_empty() {
            budget.chains.reserve(FIRST_CHAINS);
        }
        let spending = budget.chains.entry(chain).or_default();
        spending.effects += budget.effects - before;
        spending.met_limit = budget.reported;
    }
    budget.next_order();
    result
}

#[cold]
pub(super) fn overrun(tick: &mut Tick<'_>, cause: &Cause, limit: Limit) {
    let budget = &tick.budget;
    let message = match limit {
        Limit::PerTick if budget.tick_stops_at < budget.per_tick => {
            return resources::out_of_work(tick, "effects", cause);
        }
        Limit::Depth => format!("effects are chained more than {} deep", budget.most_depth),
        Limit::PerTick => format!("one tick has more than {} effects", budget.tick_stops_at),
        Limit::PerOrder => format!("one order causes more than {} effects", budget.per_order),
    };
    limit_reached(tick, cause, message);
}

/// Reports why the match cannot go on, and stops all that is left of the tick.
#[cold]
pub(super) fn end_match(tick: &mut Tick<'_>, cause: &Cause, why: &str) {
    let budget = &mut tick.budget;
    if !std::mem::replace(&mut budget.resources.is_spent, true) {
        (budget.order_stops_at, budget.tick_stops_at, budget.steps) = (0, 0, 0);
        budget.reported = false;
        limit_reached(tick, cause, format!("the match ends, since {why}"));
    }
}

/// Reports a limit once for the order, with the chain that led to it.
#[cold]
pub(crate) fn limit_reached(tick: &mut Tick<'_>, cause: &Cause, message: String) {
    const SHOWN: usize = 6;
    let budget = &mut tick.budget;
    if std::mem::replace(&mut budget.reported, true) {
        return;
    }
    budget.tick_reported = budget.effects >= budget.tick_stops_at;
    let (origin, chain) = match (budget.callers.last(), cause.ability) {
        (Some((innermost, _)), _) => {
            let shown = &budget.callers[budget.callers.len().saturating_sub(SHOWN)..];
            let links = shown.iter().map(|(function, actor)| match actor {
                Some(id) => format!("{} ({})", function.name(tick.rules), tick.world.name_of(*id)),
                None => function.name(tick.rules),
            });
            (tick.scripts.locate(innermost), format!(": {}", Vec::from_iter(links).join(" -> ")))
        }
        (None, Some(ability)) => {
            let label = tick.rules.names.label(ability);
            (label.origin.clone(), format!(": {}", label.shown))
        }
        (None, None) => (Origin::default(), String::new()),
    };
    let fault = Fault { origin, message: message + &chain, ..Fault::default() };
    invoke::report_fault(tick, cause.source, &fault);
}

/// Whether there is room for one more of something, of which there are `live`. If so, it is counted.
#[inline(always)]
pub(crate) fn has_capacity(tick: &mut Tick<'_>, what: Held, live: usize, cause: &Cause) -> bool {
    let most = tick.world.limits.projectiles;
    if live >= most as usize {
        limit_reached(tick, cause, format!("there are more than {most} {}", what.name()));
    }
    live < most as usize && resources::hold(tick, what, cause)
}
