//! Reading the numbers that need neither chance nor a script.

use quarrel_rules::{Ability, Adjusted, Arg, Fixed, Input, Measure, Steady, Tags, Value};

use super::World;
use crate::{Cause, Scope};

impl World {
    /// An order's argument, or its default.
    pub(crate) fn arg<'a>(&'a self, scope: &'a Scope, name: &str) -> Option<&'a Arg> {
        let given =
            scope.args.as_ref().and_then(|args| args.iter().find(|(key, _)| **key == *name));
        let default = || self.rules[scope.cause.ability?].params.get(name)?.default.as_ref();
        given.map(|(_, arg)| arg).or_else(|| default().map(|literal| &literal.0))
    }

    /// A value, unless it is a roll or a formula.
    #[inline(always)]
    pub(crate) fn peek(&self, value: &Value, scope: &Scope) -> Option<Fixed> {
        match value {
            Value::Literal(number) => Some(*number),
            Value::Computed(computed) => {
                self.input(&computed.input, scope).map(|n| computed.scale(n))
            }
        }
    }

    #[inline(always)]
    pub(crate) fn steady(&self, value: &Steady, scope: &Scope) -> Fixed {
        self.peek(value.value(), scope).unwrap_or_default()
    }

    #[inline]
    pub(crate) fn input(&self, input: &Input, scope: &Scope) -> Option<Fixed> {
        let number = match input {
            Input::Stat(stat) => scope.cause.source.map(|id| self[id].stat(*stat)),
            Input::TargetStat(stat) => scope.target.map(|id| self[id].stat(*stat)),
            Input::Arg(name) => match self.arg(scope, name) {
                Some(Arg::Number(number)) => Some(*number),
                _ => None,
            },
            Input::Context(Measure::Amount) => scope.amount,
            Input::Context(Measure::Distance) => {
                Some(self.distance(self.rules.game.metric, scope.from, scope.aim))
            }
            Input::Roll(..) | Input::Lua(_) => return None,
        };
        Some(number.unwrap_or_default())
    }

    /// One of an ability's numbers, after its user's adjustments.
    #[inline(always)]
    pub(crate) fn adjusted(
        &self,
        what: Adjusted,
        ability: &Ability,
        scope: &Scope,
        base: Fixed,
    ) -> Fixed {
        let Some(user) = scope.cause.source else { return base };
        self[user].profile.adjust(what, &ability.about.tags, base)
    }

    /// The tags of a hit: its ability's, and its own.
    #[inline]
    pub(crate) fn tags_of(&self, cause: &Cause, own: &Tags) -> Tags {
        let mut tags = own.clone();
        cause.ability.inspect(|&ability| tags.add(&self.rules[ability].about.tags));
        tags
    }

    /// Damage after the adjustments of whoever deals it.
    #[inline(always)]
    pub(crate) fn dealt(&self, cause: &Cause, own: &Tags, base: Fixed) -> Fixed {
        match cause.source.map(|id| &self[id].profile) {
            Some(profile) if profile.adjusts(Adjusted::DamageDealt) => {
                std::hint::cold_path();
                profile.adjust(Adjusted::DamageDealt, &self.tags_of(cause, own), base)
            }
            _ => base,
        }
    }
}
