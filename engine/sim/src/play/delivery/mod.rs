//! Getting a use to its targets: reading its chance and amounts, launching it, and landing it.

mod area;
mod barrier;
mod coast;
mod homing;
mod projectile;
mod ray;

use std::mem::take;

use quarrel_rules::{
    Ability, AbilityHook, Adjusted, Delivery, DeliveryHook, EffectKind, Hooks, Input, ReadAt,
};
use quarrel_space::Point;

use super::Play;
use super::hooks::Extra;
use crate::event::fields;
use crate::{Call, EventKind, Scope, StateKey, UnitId};

/// A use that is about to land, with its targets fixed.
pub(super) struct Landing {
    scope: Scope,
    /// For an area or a ray: whom it hits, and where each stood.
    victims: Option<Vec<(UnitId, Point)>>,
}

/// What a `tick` hook has asked of its projectile or area.
#[derive(Clone, Copy)]
pub(super) enum Steering {
    Toward(Point),
    Finish,
}

impl<'a> Play<'a> {
    #[inline(always)]
    pub(super) fn deliver(&mut self, scope: &mut Scope) {
        let Some(ability) = scope.cause.ability.map(|id| &self.rules[id]) else { return };
        if ability.plan.immediate {
            // Launch and impact are one moment, so nothing needs reading ahead.
            self.run_effect(&ability.effects[0], scope);
        } else if let Some(landing) = self.launch(scope) {
            self.land(landing);
        }
    }

    /// Takes a use out of `scope`, and sends it on its way. If it arrives at once, returns its landing.
    #[inline(always)]
    pub(super) fn launch(&mut self, scope: &mut Scope) -> Option<Landing> {
        let Some(channel) = &self.rules[scope.cause.ability?].channel else {
            return self.send(scope);
        };
        self.start_channel(channel, take(scope));
        None
    }

    /// Launches a use that has no channel, or has come to the end of it.
    #[inline(never)]
    pub(super) fn send(&mut self, scope: &mut Scope) -> Option<Landing> {
        let ability = &self.rules[scope.cause.ability?];
        let spreads = matches!(ability.delivery, Delivery::Area(_));
        let at_once = matches!(&ability.delivery, Delivery::Area(area) if !area.lingers());
        if ability.read_at == ReadAt::Launch && !at_once {
            // Each unit in an area has its own chance.
            if !spreads {
                scope.hits = self.roll_to_hit(ability, scope);
            }
            self.read_amounts(ability, scope);
        }
        if !ability.hooks.is_empty() {
            let rolled = Scope {
                amount: scope.rolled.first().and_then(|(_, amount)| *amount),
                ..scope.clone()
            };
            self.ability_hook(
                ability,
                AbilityHook::Launched,
                &rolled,
                &[("hit", scope.hits.unwrap_or(true).into())],
            );
        }
        match &ability.delivery {
            Delivery::Ray(ray) => return self.launch_ray(ability, ray, take(scope)),
            Delivery::Instant => return Some(Landing { scope: take(scope), victims: None }),
            Delivery::Area(area) => return self.launch_area(ability, area, take(scope)),
            Delivery::Projectile(projectile) => self.launch_projectile(ability, projectile, scope),
            Delivery::Homing(homing) => self.launch_homing(homing, take(scope)),
        };
        None
    }

    #[inline(always)]
    fn roll_to_hit(&mut self, ability: &Ability, scope: &Scope) -> Option<bool> {
        let base = self.value(ability.accuracy.as_ref()?, scope).unwrap_or_default();
        let chance = self.world.adjusted(Adjusted::Accuracy, ability, scope, base);
        Some(self.world.state.rng.chance(chance))
    }

    fn read_amounts(&mut self, ability: &Ability, scope: &mut Scope) {
        let finds_targets = !matches!(ability.delivery, Delivery::Instant | Delivery::Homing(_));
        for effect in ability.effects.values() {
            let (amount, tags) = match &effect.kind {
                EffectKind::Damage { amount, tags } => (amount, Some(tags)),
                EffectKind::Heal { amount } => (amount, None),
                _ => continue,
            };
            if !(finds_targets && matches!(amount.input(), Some(Input::TargetStat(_)))) {
                let read = match tags.filter(|_| self.scratch.provenance.is_some()) {
                    Some(tags) => self.launch_aloud((effect, amount, tags), scope),
                    None => self.value(amount, scope).map(|base| {
                        tags.map_or(base, |tags| self.world.dealt(&scope.cause, tags, base))
                    }),
                };
                scope.rolled.push((effect.id, read));
            }
        }
    }

    pub(super) fn land(&mut self, Landing { scope, victims }: Landing) {
        let Some(ability) = scope.cause.ability.map(|id| &self.rules[id]) else { return };
        let Some(victims) = victims else { return self.strike(ability, &scope) };
        for (victim, at) in victims {
            if self.world[victim].alive {
                self.strike(
                    ability,
                    &Scope { target: Some(victim), from: scope.aim, aim: at, ..scope.clone() },
                );
            }
        }
    }

    /// A use reaches its target.
    fn strike(&mut self, ability: &'a Ability, scope: &Scope) {
        if scope.hits.or_else(|| self.roll_to_hit(ability, scope)) == Some(false) {
            return self.miss(ability, scope, "roll");
        }
        let hp = |play: &Self| scope.target.map(|id| play.world[id].hp);
        let before = hp(self);
        self.run_effects(&ability.effects, scope);
        if !ability.hooks.is_empty() {
            let amount = before
                .zip(hp(self))
                .map(|(before, after)| (before - after).max(Default::default()));
            self.ability_hook(ability, AbilityHook::Hit, &Scope { amount, ..scope.clone() }, &[]);
        }
    }

    pub(super) fn miss(&mut self, ability: &'a Ability, scope: &Scope, reason: &str) {
        let cause = &scope.cause;
        self.emit(EventKind::Missed, cause.source, |world| {
            let name = world.cause_name(cause);
            fields![
                "source" = cause.source,
                "target" = scope.target,
                "ability" = name,
                "reason" = reason,
                "use" = cause.use_id
            ]
        });
        self.ability_hook(ability, AbilityHook::Missed, scope, &[("reason", reason.into())]);
    }

    /// Runs a hook of a projectile or an area, and returns what it asked of it.
    #[inline]
    fn delivery_hook(
        &mut self,
        (hooks, moment): (&'a Hooks<DeliveryHook>, DeliveryHook),
        serial: u64,
        scope: &Scope,
        fields: Extra<'_>,
    ) -> Option<Steering> {
        self.steering = None;
        for function in hooks.at(moment) {
            let call = Call {
                state: Some(StateKey::Serial(serial)),
                fields,
                ..self.call_in(function, scope)
            };
            self.invoke(&call, scope.cause);
        }
        self.steering.take()
    }
}
