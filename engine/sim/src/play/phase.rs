//! Running one phase: putting its orders in sequence, and resolving each.

use quarrel_rules::{Ability, AbilityHook, Function, Id, Name, Phase, Sequence};

use super::Play;
use super::intake::{Origin, Pending, Queue};
use super::why::Grounds;
use crate::event::fields;
use crate::world::{AHEAD, Attempt, fetch_unit};
use crate::{Call, Callee, Cause, EventKind, Owner, Plain, Refusal, Scope, Target};

impl<'a> Play<'a> {
    #[inline]
    pub(super) fn run_phase(&mut self, id: Id<Phase>) {
        let (phase, queue) = (&self.rules[id], &self.scratch.queues[id.index()]);
        if !queue.orders.is_empty() || !queue.held.is_empty() {
            self.resolve_queue(id);
        }
        if let Some(stage) = phase.stage {
            self.run_stage(stage);
            self.settle();
        }
        if let Some(function) = phase.lua {
            let call = Call::new(Callee::Linked(function), Cause::default());
            self.invoke(&call.of(Some(Owner::Phase(id)), self.rules), Cause::default());
            self.settle();
        }
    }

    #[inline(never)]
    fn resolve_queue(&mut self, id: Id<Phase>) {
        let mut queue = std::mem::take(&mut self.scratch.queues[id.index()]);
        self.line_up(id, &mut queue);
        let Queue { mut orders, held, .. } = queue;
        match self.rules[id].order {
            Sequence::Together => self.resolve_together(id, &orders, held),
            _ => self.resolve_in_turn(id, &orders, held),
        }
        orders.clear();
        self.scratch.queues[id.index()] = Queue { orders, ..Queue::default() };
    }

    fn line_up(&mut self, id: Id<Phase>, queue: &mut Queue) {
        let (phase, orders, held) = (&self.rules[id], &mut queue.orders, &mut queue.held);
        if queue.seeking {
            self.find_targets(orders);
        }
        if queue.mixed {
            let mut kept = 0;
            for index in 0..orders.len() {
                self.world.fetch_busy_units(|ahead| Some(orders.get(index + ahead)?.unit));
                let pending = orders[index];
                orders[kept] = pending;
                kept += usize::from(self.takes_part(&pending));
            }
            orders.truncate(kept);
            orders.sort_by_key(|pending| (pending.unit, pending.origin));
        }
        if phase.check_first {
            orders.retain(|pending| self.eligible(pending, phase));
        }
        held.sort_by_key(|scope| scope.cause.source);
        if phase.order != Sequence::CoinToss {
            return;
        }
        let rng = &mut self.world.state.rng;
        rng.shuffle(held);
        if queue.mixed && orders.windows(2).any(|pair| pair[0].unit == pair[1].unit) {
            // The coin is tossed between units, and each unit's own orders stay as they were given.
            let mut turns: Vec<_> = orders.chunk_by(|a, b| a.unit == b.unit).collect();
            rng.shuffle(&mut turns);
            *orders = turns.concat();
        } else {
            rng.shuffle(orders);
        }
    }

    /// Whether an order's slot applies, and it is not simply waiting for its cadence.
    fn takes_part(&self, pending: &Pending) -> bool {
        let (world, ability) = (&*self.world, &self.rules[pending.ability]);
        let moved = world[pending.unit].moved_on == world.tick();
        let patient = matches!(pending.origin, Origin::Standing | Origin::Auto)
            && ability.route.is_empty()
            && ability.stop_on.iter().all(|reason| **reason != *Refusal::NotReady.name());
        pending.moved.is_none_or(|wanted| wanted == moved)
            && (pending.origin != Origin::Approach || self.must_approach(pending))
            && (!patient || world.is_ready(pending.unit, pending.ability))
    }

    #[inline(never)]
    fn resolve_in_turn(&mut self, phase: Id<Phase>, orders: &[Pending], held: Vec<Scope>) {
        for scope in held {
            if let Some(mut scope) = self.take_up(scope) {
                self.deliver(&mut scope);
            }
            self.settle();
        }
        let reports_tosses = self.rules[phase].check_first;
        let mut rest = orders;
        while let Some(pending) = rest.first() {
            let bare = !reports_tosses && self.is_bare(pending);
            let moved = if bare { self.move_barely(rest) } else { 0 };
            if moved == 0 {
                if self.world.outgrows_cache() {
                    self.fetch_for(rest);
                }
                self.resolve_and_deliver(pending, phase);
            }
            rest = &rest[moved.max(1)..];
        }
    }

    /// Fetches what the orders some way down a list will need.
    #[inline(always)]
    fn fetch_for(&self, orders: &[Pending]) {
        self.world.fetch_busy_units(|ahead| Some(orders.get(ahead)?.unit));
        match orders.get(AHEAD).map(|it| &it.target) {
            Some(Target::Unit(id)) => fetch_unit(&self.world.state.units, Some(id)),
            Some(Target::Point(at)) => self.world.fetch_cell(*at),
            _ => {}
        }
    }

    #[inline(never)]
    fn resolve_and_deliver(&mut self, pending: &Pending, phase: Id<Phase>) {
        self.resolve(
            pending,
            phase,
            #[inline(always)]
            |play, scope| play.deliver(scope),
        );
        self.settle();
    }

    #[inline(never)]
    fn resolve_together(&mut self, phase: Id<Phase>, orders: &[Pending], held: Vec<Scope>) {
        self.strides = Some(Vec::new());
        let mut uses: Vec<_> = held.into_iter().filter_map(|scope| self.take_up(scope)).collect();
        for pending in orders {
            self.resolve(pending, phase, |_, scope| uses.push(std::mem::take(scope)));
            self.budget.next_order();
        }
        let landings: Vec<_> = uses.iter_mut().filter_map(|scope| self.launch(scope)).collect();
        for landing in landings {
            self.budget.next_order();
            self.land(landing);
        }
        self.take_strides();
        self.strides = None;
        self.settle();
    }

    /// Tries one order. If it has something to deliver now, that goes to `deliver`.
    #[inline(always)]
    fn resolve(
        &mut self,
        pending: &Pending,
        phase: Id<Phase>,
        deliver: impl FnOnce(&mut Self, &mut Scope),
    ) {
        if pending.origin == Origin::Windup {
            if let Some(mut scope) = self.finish_windup(pending.unit) {
                deliver(self, &mut scope);
            }
            return;
        }
        let id = self.world.route(pending.unit, pending.ability);
        let (ability, attempt) = (&self.rules[id], self.attempt(pending, &self.rules[phase]));
        if ability.channel.is_some() && self.keeps_up(pending, id) {
            return;
        }
        let mut scope = self.world.scope(pending.unit, id, self.args_of(pending));
        if let Err(refusal) = self.judge(pending, (id, ability), &mut scope, attempt) {
            if refusal == Refusal::Blocked && self.rules[phase].check_first {
                self.report_toss(pending, &scope, phase);
            }
            return self.refuse(pending, id, Grounds::Check(refusal));
        }
        if !ability.hooks.is_empty()
            && let Some((function, reason)) = self.objection(ability, &scope)
        {
            return self.refuse(pending, id, Grounds::Hook(function, &reason));
        }
        if pending.origin == Origin::Once {
            // Only now, since a refused order changes nothing.
            self.end_standing(pending.unit, pending.ability, |_| false);
        }
        if self.commit((id, ability), &mut scope, phase, attempt.tracked) {
            deliver(self, &mut scope);
        }
    }

    /// Whether an order only asks for the channel that its unit is keeping up already.
    fn keeps_up(&self, pending: &Pending, ability: Id<Ability>) -> bool {
        self.world[pending.unit].detail().channel.as_ref().is_some_and(|running| {
            let aim = running
                .scope
                .target
                .filter(|_| !running.scope.exact)
                .map_or(Target::Point(running.scope.aim), Target::Unit);
            running.scope.cause.ability == Some(ability)
                && [Target::None, aim].contains(&pending.target)
        })
    }

    #[inline]
    fn attempt(&self, pending: &Pending, phase: &Phase) -> Attempt {
        let together = phase.order == Sequence::Together;
        // The random brain gives a unit one order a tick, of an ability that its type has.
        Attempt { tracked: pending.origin != Origin::Random, together, arrivals: pending.arrivals }
    }

    #[inline(always)]
    fn judge(
        &mut self,
        pending: &Pending,
        (id, ability): (Id<Ability>, &Ability),
        scope: &mut Scope,
        attempt: Attempt,
    ) -> Result<(), Refusal> {
        let (world, user) = (&mut *self.world, pending.unit);
        Refusal::UnknownAbility
            .unless(!attempt.tracked || world.has_ability(user, pending.ability))?;
        world.check_user(user, id, scope, attempt)?;
        let mut target = pending.target;
        if ability.auto.is_some() && target == Target::None {
            let tied = world.best_targets(user, ability, scope, attempt);
            target = Target::Unit(match tied[..] {
                [] => return Err(Refusal::BadTarget),
                [only] => only,
                _ => tied[world.state.rng.below(tied.len() as u32) as usize],
            });
        }
        world.check_aim(user, ability, scope, target, attempt)
    }

    /// For `check_first`: whether an order could be carried out before anyone has acted.
    fn eligible(&mut self, pending: &Pending, phase: &Phase) -> bool {
        if pending.origin == Origin::Windup {
            return true;
        }
        let id = self.world.route(pending.unit, pending.ability);
        let mut scope = self.world.scope(pending.unit, id, self.args_of(pending));
        let verdict =
            self.judge(pending, (id, &self.rules[id]), &mut scope, self.attempt(pending, phase));
        verdict.inspect_err(|&refusal| self.refuse(pending, id, Grounds::Check(refusal))).is_ok()
    }

    /// The cell was free when the phase began, so whoever is in it now has won it.
    fn report_toss(&mut self, pending: &Pending, scope: &Scope, phase: Id<Phase>) {
        let (world, loser) = (&*self.world, pending.unit);
        let stepped =
            || world.grid.topology().step(scope.from, world.heading(scope, u32::MAX).ok()?.0);
        let steps = scope.cause.ability.is_some_and(|id| self.rules[id].plan.steps);
        let at = if steps { stepped() } else { Some(scope.aim) };
        let winner = at.and_then(|at| world.in_the_way(loser, at));
        if winner.is_some() && self.rules[phase].order == Sequence::CoinToss {
            self.emit(EventKind::CoinToss, winner, |_| {
                fields!["winner" = winner, "loser" = loser, "at" = at]
            });
        }
    }

    /// The `check` hook that refuses a use, if one does, and its reason.
    pub(super) fn objection(
        &mut self,
        ability: &'a Ability,
        scope: &Scope,
    ) -> Option<(Id<Function>, Name)> {
        ability.hooks.at(AbilityHook::Check).find_map(|function| {
            let reason = match self.consult(&self.call_in(function, scope)) {
                Some(Plain::Text(reason)) => Some(reason),
                Some(Plain::Bool(false)) => Some(Refusal::Requirement.name().into()),
                Some(_) => None,
                None => Some("fault".into()),
            };
            reason.map(|reason| (function, reason))
        })
    }

    #[inline]
    fn refuse(&mut self, pending: &Pending, routed: Id<Ability>, grounds: Grounds<'_>) {
        match pending.origin {
            Origin::Once => self.refuse_aloud(pending, routed, grounds),
            Origin::Standing => self.refuse_standing(pending, routed, grounds),
            Origin::Windup | Origin::Approach | Origin::Auto | Origin::Random => {}
        }
    }

    fn refuse_aloud(&mut self, pending: &Pending, routed: Id<Ability>, grounds: Grounds<'_>) {
        let aim = (pending.target, self.args_of(pending));
        self.report_refusal(pending.unit, [pending.ability, routed], aim, grounds);
    }

    fn refuse_standing(&mut self, pending: &Pending, routed: Id<Ability>, grounds: Grounds<'_>) {
        let mut stops =
            [pending.ability, routed].into_iter().flat_map(|id| &self.rules[id].stop_on);
        if stops.any(|stop| **stop == *grounds.reason()) && self.world[pending.unit].alive {
            let standing = &mut self.world[pending.unit].detail_mut().standing;
            standing.retain(|order| order.ability != pending.ability);
            self.refuse_aloud(pending, routed, grounds);
        }
    }
}
