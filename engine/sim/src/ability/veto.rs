//! The `check` hooks, which have the last word on a use that the engine's own checks allow.

use quarrel_rules::{AbilityHook, Function, Id, Name, Rules};

use crate::scripts::invoke;
use crate::{Call, Refusal, ScriptValue, Tick, UseContext, World};

/// The reason that a hook which fails refuses with.
const FAULT: &str = "fault";

/// Runs `check` hooks for those who only ask: scripts, and the `std` brains.
pub trait CheckHooks {
    /// What a hook returns, or `None` if it fails. Nothing that it does takes effect.
    fn ask(&self, world: &World, call: &Call<'_>) -> Option<ScriptValue>;
}

/// A `check` hook's refusal.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Objection {
    pub(crate) function: Id<Function>,
    pub(crate) reason: Name,
}

impl Objection {
    /// That of a hook which has failed.
    pub(crate) fn fault(function: Id<Function>) -> Self {
        Self { function, reason: FAULT.into() }
    }

    pub(crate) fn is_fault(&self) -> bool {
        *self.reason == *FAULT
    }
}

/// What refused an order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Grounds {
    Check(Refusal),
    Hook(Objection),
}

impl From<Refusal> for Grounds {
    fn from(refusal: Refusal) -> Self {
        Self::Check(refusal)
    }
}

impl Grounds {
    /// As events and content spell it.
    pub fn reason(&self) -> &str {
        match self {
            Self::Check(refusal) => refusal.name(),
            Self::Hook(objection) => &objection.reason,
        }
    }
}

/// Whoever wants a use judged: the scheduler, or somebody who only asks.
pub(crate) trait Asker {
    fn world(&self) -> &World;
    fn consult(&mut self, call: &Call<'_>) -> Option<ScriptValue>;
}

impl Asker for Tick<'_> {
    #[inline(always)]
    fn world(&self) -> &World {
        self.world
    }

    fn consult(&mut self, call: &Call<'_>) -> Option<ScriptValue> {
        invoke::consult(self, call)
    }
}

impl Asker for (&World, &dyn CheckHooks) {
    #[inline(always)]
    fn world(&self) -> &World {
        self.0
    }

    fn consult(&mut self, call: &Call<'_>) -> Option<ScriptValue> {
        self.1.ask(self.0, call)
    }
}

/// Asks the hooks of a use's ability about it.
#[inline]
pub(crate) fn objection(
    asker: &mut impl Asker,
    rules: &Rules,
    context: &UseContext,
) -> Option<Objection> {
    rules[context.cause.ability?].hooks.at(AbilityHook::Check).find_map(|function| {
        let call = Call { is_check: true, ..Call::for_use(rules, function, context) };
        let reason = match asker.consult(&call) {
            Some(ScriptValue::Text(reason)) => reason,
            Some(ScriptValue::Bool(false)) => Refusal::RequirementOfNamed.name().into(),
            Some(_) => return None,
            None => FAULT.into(),
        };
        Some(Objection { function, reason })
    })
}
