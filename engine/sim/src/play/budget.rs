//! The limits that keep one order, and one tick, from running without end.

use std::hash::{Hash, Hasher};

use quarrel_rules::{Limits, Name, Origin};
use rustc_hash::FxHashMap;

use super::Play;
use crate::event::fields;
use crate::{Callee, Cause, EventKind, Fault, UnitId};

/// Room for this many is made at once, which spares most ticks growing the map.
const FIRST_CHAINS: usize = 56;

/// What counts as one order once it is under way: a use, or else the timers of one function.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct Chain(u64, Option<Name>);

impl Hash for Chain {
    #[inline(always)]
    fn hash<H: Hasher>(&self, state: &mut H) {
        match &self.1 {
            None => state.write_u64(self.0),
            Some(function) => hash_name(function, state),
        }
    }
}

#[cold]
fn hash_name(name: &Name, state: &mut impl Hasher) {
    name.hash(state);
}

impl Chain {
    #[inline(always)]
    fn of(cause: &Cause, function: Option<&Name>) -> Self {
        Self(cause.use_id, function.filter(|_| cause.use_id == 0).cloned())
    }
}

/// What is left to spend.
pub(super) struct Budget {
    /// How many effects are running, one inside another.
    pub depth: u32,
    nesting: u32,
    /// Effects so far on this tick; the count at which this order must stop; and the tick.
    effects: u64,
    order_stops_at: u64,
    tick_stops_at: u64,
    per_order: u64,
    /// Script steps left on this tick.
    pub steps: u64,
    /// Whether this order has met a limit, which is reported once; and whether any has met the tick's.
    reported: bool,
    tick_reported: bool,
    /// The effects that each chain has had on this tick, and whether it has met a limit. Nothing
    /// depends on their order.
    chains: FxHashMap<Chain, (u64, bool)>,
    /// The scripts whose commands are running, outermost first.
    pub trail: Vec<(Callee, Option<UnitId>)>,
}

impl Budget {
    pub fn new(limits: &Limits) -> Self {
        let mut budget = Self {
            depth: 0,
            nesting: limits.nesting,
            effects: 0,
            order_stops_at: 0,
            tick_stops_at: limits.effects_per_tick,
            per_order: limits.effects_per_order.into(),
            steps: limits.script_steps_per_tick,
            reported: false,
            tick_reported: false,
            chains: FxHashMap::default(),
            trail: Vec::new(),
        };
        budget.next_order();
        budget
    }

    #[inline]
    pub fn next_order(&mut self) {
        self.order_stops_at = (self.effects + self.per_order).min(self.tick_stops_at);
        self.reported = self.tick_reported;
    }

    /// Whether this many orders of one effect each would meet no limit.
    #[inline]
    pub fn allows_orders(&self, count: usize) -> bool {
        self.depth < self.nesting
            && self.per_order > 0
            && self.effects + count as u64 <= self.tick_stops_at
    }

    /// Counts orders that [`Budget::allows_orders`] has allowed.
    #[inline]
    pub fn spend_orders(&mut self, count: u64) {
        self.effects += count;
        self.next_order();
    }

    pub fn has_runaways(&self) -> bool {
        self.chains.values().any(|&(spent, met)| met && spent >= self.per_order)
    }

    pub fn ran_away(&self, cause: &Cause, function: Option<&Name>) -> bool {
        self.chains
            .get(&Chain::of(cause, function))
            .is_some_and(|&(spent, met)| met && spent >= self.per_order)
    }
}

impl Play<'_> {
    /// Takes up an order where a shot, area or timer carries it on, with what it has left of this
    /// tick. Otherwise each would have a budget of its own, and their number could double for ever.
    #[inline]
    pub(super) fn resume(&mut self, cause: &Cause, function: Option<&Name>) -> (Chain, u64) {
        let (budget, chain) = (&mut self.budget, Chain::of(cause, function));
        if let Some(&(spent, met)) = budget.chains.get(&chain) {
            let left = budget.per_order.saturating_sub(spent);
            budget.order_stops_at = (budget.effects + left).min(budget.tick_stops_at);
            budget.reported |= met;
        }
        (chain, budget.effects)
    }

    /// Settles what [`Play::resume`] took up, and notes what it cost.
    #[inline]
    pub(super) fn suspend(&mut self, (chain, began_at): (Chain, u64)) {
        if !self.is_settled() {
            self.finish_business();
        }
        let budget = &mut self.budget;
        if budget.effects > began_at || budget.reported {
            if budget.chains.is_empty() {
                budget.chains.reserve(FIRST_CHAINS);
            }
            let (spent, met) = budget.chains.entry(chain).or_default();
            (*spent, *met) = (*spent + (budget.effects - began_at), budget.reported);
        }
        budget.next_order();
    }

    /// Runs one effect inside whatever is running, unless that would pass a limit.
    #[inline(always)]
    pub(super) fn nested<R>(
        &mut self,
        cause: &Cause,
        effect: impl FnOnce(&mut Self) -> R,
    ) -> Option<R> {
        let budget = &mut self.budget;
        let too_deep = budget.depth.max(cause.depth.into()) >= budget.nesting;
        if too_deep || budget.effects >= budget.order_stops_at {
            self.overrun(cause, too_deep);
            return None;
        }
        budget.effects += 1;
        budget.depth += 1;
        let result = effect(self);
        self.budget.depth -= 1;
        Some(result)
    }

    #[cold]
    fn overrun(&mut self, cause: &Cause, too_deep: bool) {
        let budget = &self.budget;
        let message = if too_deep {
            format!("effects are chained more than {} deep", budget.nesting)
        } else if budget.effects >= budget.tick_stops_at {
            format!("one tick has more than {} effects", budget.tick_stops_at)
        } else {
            format!("one order causes more than {} effects", budget.per_order)
        };
        self.limit_reached(cause, message);
    }

    /// Reports a limit, with the chain that led to it.
    #[cold]
    pub(super) fn limit_reached(&mut self, cause: &Cause, message: String) {
        const SHOWN: usize = 6;
        if std::mem::replace(&mut self.budget.reported, true) {
            return;
        }
        self.budget.tick_reported = self.budget.effects >= self.budget.tick_stops_at;
        let trail = &self.budget.trail;
        let links = trail.iter().skip(trail.len().saturating_sub(SHOWN)).map(|(callee, actor)| {
            let name = self.callee_name(callee);
            actor.map_or(name.clone(), |id| format!("{name} ({})", self.world.name_of(id)))
        });
        let ability = cause.ability.map(|id| self.rules.names.label(id));
        let chain = match trail.is_empty() {
            true => ability.map(|label| label.shown.to_string()).unwrap_or_default(),
            false => links.collect::<Vec<_>>().join(" -> "),
        };
        let origin = match trail.last() {
            Some((callee, _)) => self.scripts.locate(callee),
            None => ability.map_or_else(Origin::default, |label| label.origin.clone()),
        };
        let message = if chain.is_empty() { message } else { format!("{message}: {chain}") };
        self.fault(cause.source, &Fault { origin, message, ..Fault::default() });
    }

    pub(super) fn callee_name(&self, callee: &Callee) -> String {
        match callee {
            Callee::Linked(id) => {
                let function = &self.rules.names.functions[id.index()];
                format!("{}.{}", function.module, function.name)
            }
            Callee::Named(name) => name.to_string(),
        }
    }

    pub(super) fn fault(&mut self, about: Option<UnitId>, fault: &Fault) {
        let Origin { pack, file, line } = &fault.origin;
        self.emit(EventKind::Fault, about, |world| {
            // Scripts hear of faults, so a path that differed by machine could reach the hash.
            let portable = |text| world.rules.names.portable(text);
            let traceback = Vec::from_iter(fault.traceback.lines().map(portable)).join("\n");
            fields![
                "pack" = pack,
                "file" = portable(file).as_str(),
                "line" = *line,
                "message" = fault.message.as_str(),
                "traceback" = traceback.as_str(),
            ]
        });
    }

    /// Whether there is room for one more of something, of which there are `live`.
    pub(super) fn has_capacity(&mut self, what: &str, live: usize, cause: &Cause) -> bool {
        let most = self.world.limits.projectiles;
        if live >= most as usize {
            self.limit_reached(cause, format!("there are more than {most} {what}"));
        }
        live < most as usize
    }
}
