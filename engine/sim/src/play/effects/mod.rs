//! Running effects, and carrying out the [`Action`]s that they and scripts come down to.

mod gear;
mod health;
mod life;
mod movement;
mod read;
mod scan;
mod status;

use quarrel_rules::{Effect, EffectKind, Effects, Fixed, Who};

pub(super) use self::movement::Stride;
pub(super) use self::read::rolled;
pub(super) use self::scan::Keys;
use super::Play;
use super::usage::ticks;
use crate::world::{Clock, ClockKey, Cooldown, Task};
use crate::{Action, Cause, Plain, PlainTable, Report, Scope, Spawn, Target, UnitId};

impl<'a> Play<'a> {
    pub(super) fn run_effects(&mut self, effects: &'a Effects, scope: &Scope) {
        for effect in effects.values() {
            match effect.delay.as_ref().map_or(Some(0), |delay| self.value(delay, scope).map(ticks))
            {
                Some(0) => self.run_effect(effect, scope),
                Some(wait) => self.start_timer(wait, scope.clone(), Task::Effect(effect.id)),
                None => {}
            }
        }
    }

    pub(super) fn run_effect(&mut self, effect: &'a Effect, scope: &Scope) {
        let unit = match effect.who() {
            Who::Target => scope.target,
            Who::Source => scope.cause.source,
            Who::Owner => scope.cause.source.map(|id| self.world.owner_of(id)),
            Who::Other => scope.other,
        };
        if (effect.only.is_some() || effect.chance.is_some()) && !self.applies(effect, unit, scope)
        {
            return;
        }
        self.nested(&scope.cause, |play| {
            if let Some(report) = play.perform(effect, unit, scope)
                && !effect.on.is_empty()
            {
                play.follow(effect, scope, report);
            }
        });
    }

    fn applies(&mut self, effect: &Effect, unit: Option<UnitId>, scope: &Scope) -> bool {
        let fits = |only| unit.is_some_and(|id| self.world.fits(only, &scope.cause, id));
        effect.only.as_ref().is_none_or(fits)
            && effect.chance.as_ref().is_none_or(|chance| {
                self.value(chance, scope).is_some_and(|chance| self.world.state.rng.chance(chance))
            })
    }

    /// Runs the effects that follow from how one turned out.
    fn follow(&mut self, effect: &'a Effect, scope: &Scope, report: Report) {
        let (cause, amount, other) = (scope.cause.deeper(), Some(report.amount), report.other);
        let scope = Scope { cause, amount, other, ..scope.clone() };
        for (_, effects) in effect.on.iter().filter(|(outcome, _)| report.is(**outcome)) {
            self.run_effects(effects, &scope);
        }
    }

    /// `None` if it has no outcome yet, or never will because a formula failed.
    #[inline(always)]
    fn perform(
        &mut self,
        effect: &'a Effect,
        unit: Option<UnitId>,
        scope: &Scope,
    ) -> Option<Report> {
        let cause = &scope.cause;
        let living = unit.filter(|&id| self.world[id].alive);
        match (&effect.kind, living) {
            (EffectKind::Damage { amount, tags }, Some(id)) => {
                if self.scratch.provenance.is_some() {
                    return self.hit_aloud(id, (effect, amount, tags), scope);
                }
                let unread = |play: &mut Self| {
                    play.value(amount, scope).map(|base| play.world.dealt(cause, tags, base))
                };
                let amount = rolled(effect, scope).unwrap_or_else(|| unread(self))?;
                Some(self.damage(id, (amount, tags), cause, None))
            }
            (EffectKind::Teleport, Some(id)) => Some(self.teleport(id, scope.aim, cause)),
            _ => self.perform_other(effect, (unit, living), scope),
        }
    }

    #[inline(never)]
    fn perform_other(
        &mut self,
        effect: &'a Effect,
        (unit, living): (Option<UnitId>, Option<UnitId>),
        scope: &Scope,
    ) -> Option<Report> {
        let cause = &scope.cause;
        // The first four need no living target, so they can follow a kill or strike bare ground.
        Some(match (&effect.kind, living) {
            (EffectKind::Script { lua }, _) => {
                let call = crate::Call { target: unit, ..self.call_in(*lua, scope) };
                match self.invoke(&call, *cause)? {
                    Plain::Bool(false) => Report::FAILED,
                    Plain::Number(amount) => Report::done(Fixed::from_f64(amount)?),
                    _ => Report::DONE,
                }
            }
            (EffectKind::Emit { event, fields }, _) => {
                let usual = [
                    ("source", cause.source.into()),
                    ("target", unit.into()),
                    ("ability", self.world.cause_name(cause).into()),
                ];
                let own = fields.iter().map(|(key, value)| (key.as_str(), Plain::from(value)));
                let all = usual.into_iter().chain(own).map(|(key, value)| (key.into(), value));
                self.emit_custom(
                    event.clone(),
                    cause.source,
                    &PlainTable { list: Vec::new(), fields: all.collect() },
                );
                Report::DONE
            }
            (EffectKind::Spawn { unit: pick, within }, _) => {
                let within = self.optional(within, scope)?.unwrap_or_default();
                let Ok(Some(kind)) = self.world.pick(pick, scope) else {
                    return Some(Report::FAILED);
                };
                let at = effect.to.and(unit).map_or(scope.aim, |id| self.world[id].at);
                self.spawn(&Spawn { kind, at, team: cause.team, within }, cause)
            }
            (EffectKind::Use { ability, checked }, _) => {
                let target = unit.map_or(Target::Point(scope.aim), Target::Unit);
                let aim = (target, None, scope.args.clone().filter(|_| !checked));
                self.use_ability((cause.source?, *ability), aim, *checked, &cause.deeper())
            }
            (_, None) => Report::FAILED,
            (EffectKind::Scan(scan), Some(id)) => self.scan(id, scan, scope)?,
            (_, Some(id)) => match self.read_action(effect, id, scope)? {
                Some(Action::Step { dir, distance }) if self.strides.is_some() => {
                    let stride = Stride::new(id, dir, distance, (effect.id, scope.clone()));
                    self.strides.iter_mut().for_each(|strides| strides.push(stride.clone()));
                    return None;
                }
                Some(action) => self.act(id, action, cause),
                None => Report::FAILED,
            },
        })
    }

    /// Carries out one action on one unit.
    pub(super) fn act(&mut self, id: UnitId, action: Action, cause: &Cause) -> Report {
        match action {
            // A shot may outlive its user, and still fork or burst in the user's name.
            Action::Use { ability, target, from, args, checked } => {
                self.use_ability((id, ability), (target, from, args), checked, cause)
            }
            _ if !self.world[id].alive => Report::FAILED,
            Action::Damage { amount, tags } => match self.trail() {
                Some(trail) => self.script_hit_aloud(id, (amount, &tags), cause, trail),
                None => {
                    self.damage(id, (self.world.dealt(cause, &tags, amount), &tags), cause, None)
                }
            },
            Action::Heal { amount } => self.heal(id, amount, cause),
            Action::Pool { stat, change } => self.change_pool(id, stat, change, cause),
            Action::Items { item, change } => self.move_items(id, item, change, cause),
            Action::SetStat { stat, set, add } => self.set_stat(id, stat, (set, add), cause),
            Action::Status { status, duration } => {
                self.give_status(id, status, (duration, None), cause)
            }
            Action::Cleanse { status, tags } => self.cleanse(id, status, &tags),
            Action::Cooldown { ability, ticks } => self.set_cooldown(id, ability, ticks),
            Action::Shove { by, push } => self.shove(id, by, push, cause),
            Action::Step { dir, distance } if self.world.plane().is_some() => {
                self.shove(id, self.world.metres(dir, distance), false, cause)
            }
            Action::Push { dir, distance } if self.world.plane().is_some() => {
                self.shove(id, self.world.metres(dir, distance), true, cause)
            }
            Action::Step { dir, distance } => self.slide(id, (dir, distance), "step", cause),
            Action::Push { dir, distance } => self.push(id, dir, distance, cause),
            Action::Teleport { to } => self.teleport(id, to, cause),
            Action::Remove => self.remove(id),
            Action::Equip { item } => self.equip(id, item, cause),
            Action::Unequip { item } => self.unequip(id, item, cause),
            Action::Style { style } => self.select_style(id, style, cause),
            Action::Select { ability, needs_slots } => self.select(id, ability, needs_slots),
            Action::Cancel => {
                self.world[id].detail_mut().standing.clear();
                // This tick's share of those orders is already waiting for its phase.
                for queue in self.scratch.queues.iter_mut().filter(|queue| queue.mixed) {
                    queue.orders.retain(|pending| pending.unit != id || !pending.origin.stands());
                }
                self.interrupt(id, "cancelled");
                self.end_channel(id, Some("cancelled"));
                Report::DONE
            }
        }
    }

    fn set_cooldown(
        &mut self,
        id: UnitId,
        ability: quarrel_rules::Id<quarrel_rules::Ability>,
        wait: Fixed,
    ) -> Report {
        let (key, now) = (ClockKey::of(ability, &self.rules[ability]), self.world.tick());
        let clock = match self.world[id].clock(&key) {
            Some(Clock::Charge(mut charge)) => {
                let period = charge.period(self.rules.game.ticks_per_turn).unwrap_or(0);
                (charge.held, charge.since) = (period.saturating_sub(ticks(wait)), now);
                Clock::Charge(charge)
            }
            _ => {
                let at = Fixed::from(now) + wait.max(Fixed::ZERO);
                Clock::Cooldown(Cooldown {
                    ready_at: at,
                    full_at: at,
                    ..self.world[id].cooldown(&key)
                })
            }
        };
        self.world[id].set_clock(key, clock);
        Report::DONE
    }
}
