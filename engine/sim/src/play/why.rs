//! Playing the parts of a tick that are explained, while explanations are on.

use std::sync::Arc;

use quarrel_rules::{Adjusted, Effect, Fixed, Function, Id, Input, Tags, Value};

use super::Play;
use super::effects::rolled;
use crate::why::{Key, Trail};
use crate::world::Holder;
use crate::{Callee, Cause, EventKind, Plain, Refusal, Report, Scope, UnitId};

/// What refused an order.
#[derive(Clone, Copy)]
pub(super) enum Grounds<'r> {
    Check(Refusal),
    /// A `check` hook, and the reason that it gave.
    Hook(Id<Function>, &'r str),
}

impl<'r> Grounds<'r> {
    pub fn reason(self) -> &'r str {
        match self {
            Self::Check(refusal) => refusal.name(),
            Self::Hook(_, reason) => reason,
        }
    }
}

impl Play<'_> {
    /// An empty trail, if explanations are on.
    #[inline(always)]
    pub(super) fn trail(&self) -> Option<Trail> {
        self.scratch.provenance.as_ref().map(|provenance| Trail::new(self.world, provenance))
    }

    /// Gives its steps to the event of this kind that has just been reported.
    #[cold]
    pub(super) fn attach(&mut self, kind: EventKind, trail: &mut Trail) {
        if let Some(event) = self.events.last_mut().filter(|_| self.subscribed.has(kind)) {
            event.why = std::mem::take(&mut trail.steps);
        }
    }

    /// Reads the amount of a `damage` effect at launch, and keeps its steps with the use.
    #[cold]
    pub(super) fn launch_aloud(
        &mut self,
        damage: (&Effect, &Value, &Tags),
        scope: &mut Scope,
    ) -> Option<Fixed> {
        let mut trail = self.trail()?;
        let amount = self.read_aloud(damage, scope, &mut trail);
        Arc::make_mut(scope.why.get_or_insert_default()).push((damage.0.id, trail.steps));
        amount
    }

    /// Performs a `damage` effect.
    #[cold]
    pub(super) fn hit_aloud(
        &mut self,
        id: UnitId,
        damage @ (effect, _, tags): (&Effect, &Value, &Tags),
        scope: &Scope,
    ) -> Option<Report> {
        let mut trail = self.trail()?;
        let amount = rolled(effect, scope);
        let amount = amount.unwrap_or_else(|| self.read_aloud(damage, scope, &mut trail))?;
        let launched = scope.why.iter().flat_map(|all| all.iter()).find(|(id, _)| *id == effect.id);
        trail.steps.extend(launched.iter().flat_map(|(_, steps)| steps.iter().cloned()));
        // The shot may be older than the explanations.
        let key = Key::of_effect(self.rules, effect.id, "amount");
        trail.add_if_changed(format!("the amount read at launch is {amount}"), amount, Some(&key));
        Some(self.damage(id, (amount, tags), &scope.cause, Some(&mut trail)))
    }

    /// Deals the damage that the running script has asked for.
    #[cold]
    pub(super) fn script_hit_aloud(
        &mut self,
        id: UnitId,
        (base, tags): (Fixed, &Tags),
        cause: &Cause,
        mut trail: Trail,
    ) -> Report {
        if let Some((function, _)) = self.budget.trail.last() {
            let text = format!("the script `{}` deals {base}", self.callee_name(function));
            trail.add(text, base, Some(self.scripts.locate(function)));
        }
        let amount = self.dealt_aloud(cause, tags, base, &mut trail);
        self.damage(id, (amount, tags), cause, Some(&mut trail))
    }

    fn read_aloud(
        &mut self,
        (effect, amount, tags): (&Effect, &Value, &Tags),
        scope: &Scope,
        trail: &mut Trail,
    ) -> Option<Fixed> {
        let input = match amount.input() {
            Some(input) => self.world.input(input, scope).or_else(|| self.draw(input, scope))?,
            None => Fixed::ZERO,
        };
        let key = Key::of_effect(self.rules, effect.id, "amount");
        let (subject, first) =
            (format!("the damage of {}", key.title(self.rules)), trail.steps.len());
        let base = trail.value(self.world, &subject, (amount, &key), (scope, input));
        if let Some(Input::Lua(function)) = amount.input() {
            trail.steps[first].origin = Some(self.scripts.locate(&Callee::Linked(*function)));
        }
        Some(self.dealt_aloud(&scope.cause, tags, base, trail))
    }

    fn dealt_aloud(&self, cause: &Cause, own: &Tags, base: Fixed, trail: &mut Trail) -> Fixed {
        let what = (Adjusted::DamageDealt, &self.world.tags_of(cause, own));
        cause.source.map_or(base, |source| trail.adjust(self.world, source, what, base))
    }

    /// Notes what a `before_damage` hook has answered, which has left the hit at `amount`.
    #[cold]
    pub(super) fn note_hook(
        &self,
        (bearer, holder, function): (UnitId, Holder, Id<Function>),
        (answer, amount): (&Option<Plain>, Fixed),
        trail: &mut Trail,
    ) {
        let function = Callee::Linked(function);
        let does = match answer {
            Some(Plain::Number(_)) => format!("makes it {amount}"),
            Some(_) => "leaves it as it is".into(),
            None => "fails, and leaves it as it is".into(),
        };
        let (name, bearer) = (self.callee_name(&function), self.world.name_of(bearer));
        let holder = Key::of_holder(holder, "").title(self.rules);
        let text = format!("the hook `{name}` of {bearer}'s {holder} {does}");
        trail.add(text, amount, Some(self.scripts.locate(&function)));
    }

    /// Notes a `check` hook's refusal.
    pub(super) fn note_objection(&self, function: Id<Function>, reason: &str, trail: &mut Trail) {
        let function = Callee::Linked(function);
        let text = format!("the hook `{}` refuses it with `{reason}`", self.callee_name(&function));
        trail.add(text, None, Some(self.scripts.locate(&function)));
    }
}
