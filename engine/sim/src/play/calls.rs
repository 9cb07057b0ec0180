//! Calling scripts, and reading the values that may need one.

use std::sync::Arc;

use quarrel_rules::{Fixed, Function, Id, Input, Value};

use super::Play;
use crate::{
    Call, Callee, Cause, Command, Fault, Owner, Plain, PlainTable, Scope, StateKey, Transaction,
};

impl<'a> Play<'a> {
    /// A call on behalf of the ability or status whose effects `scope` runs.
    #[inline]
    pub(super) fn call_in<'c>(&self, function: Id<Function>, scope: &'c Scope) -> Call<'c>
    where
        'a: 'c,
    {
        let Cause { source, ability, .. } = scope.cause;
        let (state, owner) = match scope.status {
            Some((status, serial)) => (Some(StateKey::Serial(serial)), Some(Owner::Status(status))),
            None => (
                source.zip(ability).map(|(unit, ability)| StateKey::Ability(unit, ability)),
                ability.map(Owner::Ability),
            ),
        };
        Call { state, ..Call::in_scope(Callee::Linked(function), scope) }.of(owner, self.rules)
    }

    /// Calls a script. If it succeeds, what it asked for happens, with `acting` as the cause.
    pub(super) fn invoke(&mut self, call: &Call<'_>, acting: Cause) -> Option<Plain> {
        let (value, transaction) = self.attempt_call(call)?;
        if !self.scratch.hoard.admits(self.world, &transaction) {
            let most = self.world.limits.script_memory;
            let what = "state, payloads, published values and events";
            self.misbehaved(call, format!("scripts' {what} come to more than {most} bytes"));
            return None;
        }
        self.world.state.rng = transaction.rng;
        self.store(transaction.states);
        if !transaction.commands.is_empty() {
            self.budget.trail.push((call.function.clone(), call.actor));
            for command in transaction.commands {
                self.obey(command, call, &acting);
            }
            self.budget.trail.pop();
        }
        Some(value)
    }

    #[inline]
    pub(super) fn store(&mut self, states: Vec<(StateKey, Arc<PlainTable>)>) {
        for (key, table) in states {
            match table.is_empty() {
                true => self.world.state.tables.remove(&key),
                false => self.world.state.tables.insert(key, table),
            };
        }
    }

    /// Calls a script for its answer alone. It changes nothing, though it may log.
    pub(super) fn consult(&mut self, call: &Call<'_>) -> Option<Plain> {
        let (value, transaction) = self.attempt_call(call)?;
        for command in transaction.commands.into_iter().filter(|c| matches!(c, Command::Log(_))) {
            self.obey(command, call, &call.cause);
        }
        Some(value)
    }

    #[inline]
    fn attempt_call(&mut self, call: &Call<'_>) -> Option<(Plain, Transaction)> {
        if self.budget.steps == 0 {
            return None;
        }
        let rng = self.world.state.rng.clone();
        let mut transaction =
            Transaction { rng, commands: Vec::new(), states: Vec::new(), steps: 0 };
        let mut result = self.scripts.call(self.world, call, &mut transaction);
        if call.formula && result.as_ref().is_ok_and(|value| !matches!(value, Plain::Number(_))) {
            let message = format!("`{}` must return a number", self.callee_name(&call.function));
            let origin = self.scripts.locate(&call.function);
            result = Err(Fault { origin, message, ..Fault::default() }.into());
        }
        self.budget.steps = self.budget.steps.saturating_sub(transaction.steps.max(1));
        if self.budget.steps == 0 {
            let most = self.world.limits.script_steps_per_tick;
            let spent = match transaction.steps {
                u64::MAX => "too long".into(),
                _ => format!("more than {most} steps"),
            };
            let message = format!("scripts took {spent} in one tick, so the rest are skipped");
            self.misbehaved(call, message);
        }
        result
            .inspect_err(|fault| self.fault(call.actor, fault))
            .ok()
            .map(|value| (value, transaction))
    }

    /// Reports a fault that the engine found in what a script did.
    #[cold]
    pub(super) fn misbehaved(&mut self, call: &Call<'_>, message: String) {
        let origin = self.scripts.locate(&call.function);
        self.fault(call.actor, &Fault { origin, message, ..Fault::default() });
    }

    /// Reads a value. `None` if its formula failed.
    #[inline(always)]
    pub(super) fn value(&mut self, value: &Value, scope: &Scope) -> Option<Fixed> {
        if let Value::Literal(number) = value { Some(*number) } else { self.compute(value, scope) }
    }

    #[inline(never)]
    fn compute(&mut self, value: &Value, scope: &Scope) -> Option<Fixed> {
        if let known @ Some(_) = self.world.peek(value, scope) {
            return known;
        }
        let Value::Computed(computed) = value else { return value.literal() };
        Some(computed.scale(self.draw(&computed.input, scope)?))
    }

    /// Rolls, or calls a formula. `None` if that failed.
    #[inline]
    pub(super) fn draw(&mut self, input: &Input, scope: &Scope) -> Option<Fixed> {
        match input {
            Input::Roll(low, high) => {
                let (low, high) =
                    (self.value(low, scope)?.ceil(), self.value(high, scope)?.floor());
                Some(Fixed::whole(self.world.state.rng.between(low, high)))
            }
            Input::Lua(function) => {
                let call = Call { formula: true, ..self.call_in(*function, scope) };
                let Plain::Number(number) = self.invoke(&call, scope.cause)? else { return None };
                Fixed::from_f64(number)
            }
            _ => self.world.input(input, scope),
        }
    }
}
