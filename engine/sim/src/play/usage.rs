//! From an order that has passed its checks to its delivery: paying, cadence, wind-ups and bursts.

use quarrel_rules::{Ability, AbilityHook, Adjusted, Delivery, Fixed, Id, Phase, Tick};
use quarrel_space::Point;

use super::Play;
use super::intake::{Origin, Pending};
use crate::event::fields;
use crate::world::{Attempt, Charge, Clock, ClockKey, Cooldown, Windup};
use crate::{Args, Cause, EventKind, Fields, Refusal, Report, Scope, Target, UnitId, World};

impl<'a> Play<'a> {
    /// Starts a use. Returns whether it is to be delivered now.
    #[inline(always)]
    pub(super) fn commit(
        &mut self,
        (id, ability): (Id<Ability>, &'a Ability),
        scope: &mut Scope,
        phase: Id<Phase>,
        tracked: bool,
    ) -> bool {
        let Some(user) = scope.cause.source else { return false };
        scope.cause.use_id = self.world.next_serial();
        if ability.reach.is_none() && matches!(ability.delivery, Delivery::Area(_)) {
            scope.aim = scope.from;
        }
        self.emit(EventKind::Used, Some(user), |world| {
            // A shot from a mount is aimed at no place.
            let at = if ability.delivery.mount().is_some() { scope.from } else { scope.aim };
            let target = scope.target.filter(|_| ability.reach.is_some());
            let mut fields = used(world, &scope.cause, target, at);
            fields.extend(scope.args.iter().map(|args| {
                let args = args.iter().map(|(name, arg)| (name.clone(), arg.into()));
                ("args".into(), crate::Plain::record(args))
            }));
            fields
        });
        if ability.plan.conditional || tracked {
            self.pay(user, ability, scope);
            self.start_cadence(user, (id, ability), scope);
        }
        if ability.plan.immediate {
            return true;
        }
        if !ability.hooks.is_empty() {
            self.ability_hook(ability, AbilityHook::Used, scope, &[]);
        }
        let at_once = ability.windup.is_none() && ability.cadence.burst.is_none();
        (at_once || self.start_windup(user, ability, scope, phase))
            && (ability.deliver_in.is_none() || self.release(ability, scope))
    }

    fn pay(&mut self, user: UnitId, ability: &Ability, scope: &Scope) {
        if ability.cost.is_free() {
            return;
        }
        let bill = self.world.bill(user, ability, scope).unwrap_or_default();
        for (item, count) in bill.items {
            self.change_count(user, item, -i64::from(count), &scope.cause);
            self.emptied.extend((self.world[user].count(item) == 0).then_some(user));
        }
        for (pool, amount) in bill.pools {
            self.change_pool(user, pool, -amount, &scope.cause);
        }
    }

    fn start_cadence(
        &mut self,
        user: UnitId,
        (id, ability): (Id<Ability>, &Ability),
        scope: &Scope,
    ) {
        let (now, cadence, key) = (self.world.tick(), &ability.cadence, ClockKey::of(id, ability));
        if let Some(group) = &ability.group {
            let mut turn = Cooldown::default();
            turn.start(now, Fixed::ONE, 1);
            self.world[user].set_clock(ClockKey::Group(group.clone()), Clock::Cooldown(turn));
        }
        if let Some(Clock::Charge(charge)) =
            self.world[user].clock(&key).filter(|_| cadence.per_turn.is_some())
        {
            return self.world[user]
                .set_clock(key, Clock::Charge(Charge { held: 0, since: now, ..charge }));
        }
        if cadence.free && !cadence.is_timed() {
            return;
        }
        let mut cooldown = Cooldown { started_by: Some(id), ..self.world[user].cooldown(&key) };
        let mut wait = cadence.cooldown.as_ref();
        if let Some(magazine) = &cadence.magazine {
            cooldown.spent = cooldown.spent.saturating_add(1);
            if cooldown.spent >= self.world.steady(&magazine.size, scope).count() {
                (cooldown.spent, wait) = (0, Some(&magazine.reload));
            }
        }
        let base = wait.and_then(|wait| self.value(wait, scope)).unwrap_or(Fixed::ONE);
        let length = self.world.adjusted(Adjusted::Cooldown, ability, scope, base);
        let ground =
            self.ground_entered(ability, scope).map_or(1, |cell| self.world.grid.cost(cell));
        let charges = cadence.charges.as_ref().map_or(1, |n| self.world.steady(n, scope).count());
        cooldown.start(now, length.max(Fixed::ZERO) * ground.into(), charges);
        self.world[user].set_clock(key, Clock::Cooldown(cooldown));
    }

    fn ground_entered(&self, ability: &Ability, scope: &Scope) -> Option<Point> {
        let topology = self.world.grid.topology();
        let dir = ability.plan.steps.then(|| topology.direction(scope.from, scope.aim))??;
        topology.step(scope.from, dir)
    }

    /// Notes the deliveries that come on later ticks. Returns whether one is due now.
    fn start_windup(
        &mut self,
        user: UnitId,
        ability: &Ability,
        scope: &Scope,
        phase: Id<Phase>,
    ) -> bool {
        let base = ability.windup.as_ref().and_then(|windup| self.value(windup, scope));
        let wait = base
            .map_or(0, |base| ticks(self.world.adjusted(Adjusted::Windup, ability, scope, base)));
        let (mut shots, mut interval) = (1, 1);
        if let Some(burst) = &ability.cadence.burst {
            shots = self.value(&burst.count, scope).map_or(1, Fixed::count);
            interval = self.value(&burst.interval, scope).map_or(1, ticks).max(1);
        }
        let now = wait == 0 && shots > 0;
        let (shots, wait) = if now { (shots - 1, interval) } else { (shots, wait) };
        if shots > 0 && self.world[user].alive {
            let due = self.world.tick().saturating_add(wait);
            let windup = Windup { scope: scope.clone(), phase, due, shots, interval };
            self.world[user].detail_mut().windup = Some(windup.into());
        }
        now
    }

    /// At the start of a tick: pauses, breaks or queues a unit's wind-up.
    #[inline]
    pub(super) fn continue_windup(&mut self, unit: UnitId) {
        let Some(windup) = &self.world[unit].detail().windup else { return };
        let (Some(ability), phase, due) = (windup.scope.cause.ability, windup.phase, windup.due)
        else {
            return;
        };
        let (def, tags) = (&self.rules[ability], &self.world[unit].profile.tags);
        if def.about.disabled {
            self.interrupt(unit, Refusal::Disabled.name());
        } else if tags.has_any(&def.broken_by) {
            self.interrupt(unit, Refusal::InvalidState.name());
        } else if tags.has_any(&def.paused_by) {
            self.world[unit]
                .detail_mut()
                .windup
                .iter_mut()
                .for_each(|w| w.due = due.saturating_add(1));
        } else if due <= self.world.tick() {
            let (target, origin) = (Target::None, Origin::Windup);
            self.push_pending(
                phase,
                Pending { unit, ability, target, args: 0, origin, moved: None, arrivals: true },
            );
        }
    }

    /// Takes the delivery that is due from a wind-up, and checks it again.
    pub(super) fn finish_windup(&mut self, user: UnitId) -> Option<Scope> {
        // The one that was queued may have been ended since, and another begun.
        let now = self.world.tick();
        let mut windup = self.world[user].detail_mut().windup.take_if(|w| w.due <= now)?;
        let mut scope = windup.scope.clone();
        let ability = &self.rules[scope.cause.ability?];
        if windup.shots > 1 {
            (windup.shots, windup.due) =
                (windup.shots - 1, self.world.tick().saturating_add(windup.interval));
            self.world[user].detail_mut().windup = Some(windup);
        }
        let target = match scope.target {
            Some(unit) if ability.reach.is_some() && !scope.exact => Target::Unit(unit),
            _ if scope.exact => Target::Point(scope.aim),
            // It was aimed in a direction, or at its user, so the aim goes where the user has gone.
            _ => Target::Point(self.world.grid.topology().translate(
                scope.aim,
                scope.from,
                self.world[user].at,
            )),
        };
        let exact = scope.exact;
        scope.from = self.world[user].at;
        let verdict = match ability.recheck {
            true => self.world.reach(ability, &mut scope, target),
            false => self.world.point_at(ability, &mut scope, target),
        };
        scope.exact = exact;
        if let Err(refusal) = verdict {
            self.miss(ability, &scope, refusal.name());
            return None;
        }
        self.release(ability, &scope).then_some(scope)
    }

    /// Ends a unit's wind-up or burst if it now has a tag that breaks it.
    pub(super) fn check_windup(&mut self, id: UnitId) {
        let unit = &self.world[id];
        let winding = unit.detail().windup.as_ref().and_then(|windup| windup.scope.cause.ability);
        if winding.is_some_and(|ability| unit.profile.tags.has_any(&self.rules[ability].broken_by))
        {
            self.interrupt(id, Refusal::InvalidState.name());
        }
    }

    /// Ends a unit's wind-up or burst.
    pub(super) fn interrupt(&mut self, unit: UnitId, reason: &str) {
        let Some(windup) = self.world[unit].detail.as_mut().and_then(|detail| detail.windup.take())
        else {
            return;
        };
        self.emit(EventKind::Interrupted, Some(unit), |world| {
            fields![
                "unit" = unit,
                "ability" = world.cause_name(&windup.scope.cause),
                "reason" = reason
            ]
        });
    }

    /// Holds a use for the phase that delivers it, or returns true if there is none to wait for.
    fn release(&mut self, ability: &Ability, scope: &Scope) -> bool {
        let to_come = self.rules.schedule.get(self.position + 1..).unwrap_or_default();
        let later =
            ability.deliver_in.filter(|&phase| to_come.contains(&phase) && self.runs(phase));
        later.inspect(|phase| self.scratch.queues[phase.index()].held.push(scope.clone())).is_none()
    }

    /// Takes up a use that was held, from wherever its user stands by now.
    pub(super) fn take_up(&self, mut scope: Scope) -> Option<Scope> {
        let (user, ability) = (&self.world[scope.cause.source?], &self.rules[scope.cause.ability?]);
        if ability.reach.is_none() || ability.delivery.is_straight() {
            scope.aim = self.world.grid.topology().translate(scope.aim, scope.from, user.at);
        }
        scope.from = user.at;
        user.alive.then_some(scope)
    }

    /// A unit delivers an ability because an effect says so, rather than an order.
    pub(super) fn use_ability(
        &mut self,
        (user, ability): (UnitId, Id<Ability>),
        (target, from, args): (Target, Option<Point>, Args),
        checked: bool,
        cause: &Cause,
    ) -> Report {
        let id = self.world.route(user, ability);
        let (ability, mut scope) = (&self.rules[id], self.world.scope(user, id, args));
        scope.from = from.unwrap_or(scope.from);
        scope.cause.depth = cause.depth;
        if !checked {
            if ability.about.disabled || self.world.point_at(ability, &mut scope, target).is_err() {
                return Report::FAILED;
            }
            if let Target::Unit(unit) = target {
                scope.target = Some(unit);
            }
            let team = if cause.source == Some(user) { cause.team } else { scope.cause.team };
            let use_id = if cause.use_id == 0 { self.world.next_serial() } else { cause.use_id };
            scope.cause = Cause { use_id, team, ..scope.cause };
            self.deliver(&mut scope);
            return Report::DONE;
        }
        let verdict = (self.world.check_user(user, id, &scope, Attempt::PLAIN))
            .and_then(|()| self.world.check_aim(user, ability, &mut scope, target, Attempt::PLAIN));
        if verdict.is_err() || self.objection(ability, &scope).is_some() {
            return Report::FAILED;
        }
        let phase = ability.plan.slots.first().map(|slot| slot.name).unwrap_or_default();
        if self.commit((id, ability), &mut scope, phase, true) {
            self.deliver(&mut scope);
        }
        Report::DONE
    }
}

/// A wait in whole ticks. Part of a tick takes a whole one.
pub(super) fn ticks(wait: Fixed) -> Tick {
    Fixed::whole(wait.ceil()).count()
}

/// The fields of a `used` event.
fn used(world: &World, cause: &Cause, target: Option<UnitId>, at: Point) -> Fields {
    let name = world.cause_name(cause);
    fields![
        "unit" = cause.source,
        "ability" = name,
        "target" = target,
        "at" = at,
        "use" = cause.use_id
    ]
}
