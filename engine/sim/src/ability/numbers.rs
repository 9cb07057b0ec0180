//! Reading the numbers of a use: stats, arguments, rolls and formulas, and their adjustments.

use crate::turns::Time;
use quarrel_rules::{Ability, Adjusted, Arg, Fixed, Input, Measure, Steady, Value};

use super::conditions;
use crate::scripts::invoke;
use crate::tick::chance;
use crate::{Call, ScriptValue, Tick, UseContext, World};

/// A value, unless it is a roll, a formula or a number of turns.
#[inline(always)]
pub(crate) fn peek(world: &World, value: &Value, context: &UseContext) -> Option<Fixed> {
    match value {
        Value::Literal(number) => Some(*number),
        Value::Computed(computed) => {
            peek_input(world, &computed.input, context).map(|input| computed.scale(input))
        }
    }
}

#[inline(always)]
pub(crate) fn steady(world: &World, value: &Steady, context: &UseContext) -> Fixed {
    if let Value::Computed(computed) = value.value()
        && let (&Input::Stat(stat), Some(user)) = (&computed.input, context.cause.source)
    {
        return computed.scale(world.stat(&world[user], stat));
    }
    peek(world, value.value(), context).unwrap_or_default()
}

/// What a value is computed from, unless that is a roll or a formula.
#[inline]
pub(crate) fn peek_input(world: &World, input: &Input, context: &UseContext) -> Option<Fixed> {
    let number = match input {
        Input::Stat(stat) => context.cause.source.map(|id| world.stat(&world[id], *stat)),
        Input::TargetStat(stat) => context.target.map(|id| world.stat(&world[id], *stat)),
        Input::Arg(name) => match conditions::argument(world, context, name) {
            Some(Arg::Number(number)) => Some(*number),
            _ => None,
        },
        Input::Context(Measure::Amount) => context.amount,
        Input::Context(Measure::Terrain) => Some(world.space.cost_of_step(context, world).into()),
        Input::Context(Measure::Distance) => Some(crate::space::edges::distance_of(world, context)),
        Input::Roll(..) | Input::Lua(_) | Input::Turns(_) => return None,
    };
    Some(number.unwrap_or_default())
}

/// One of an ability's numbers, after its user's adjustments.
#[inline(always)]
pub(crate) fn adjusted(
    world: &World,
    what: Adjusted,
    ability: &Ability,
    context: &UseContext,
    base: Fixed,
) -> Fixed {
    let Some(user) = context.cause.source else { return base };
    world[user].derived.adjust(
        &world.rules,
        what,
        circumstances(world, what, ability, context),
        base,
    )
}

/// What decides which of its user's adjustments apply to a use.
#[inline(always)]
pub(crate) fn circumstances<'a>(
    world: &World,
    what: Adjusted,
    ability: &'a Ability,
    context: &UseContext,
) -> crate::units::Circumstances<'a> {
    let target = context.target.filter(|_| what == Adjusted::Accuracy);
    let side = crate::space::facing::side_attacked(world, context.cause.source, target);
    crate::units::Circumstances { tags: &ability.about.tags, side }
}

/// Reads any value. `None` if its formula failed.
#[inline(always)]
pub(crate) fn read(tick: &mut Tick<'_>, value: &Value, context: &UseContext) -> Option<Fixed> {
    match value {
        Value::Literal(number) => Some(*number),
        Value::Computed(computed) => {
            Some(computed.scale(read_input(tick, &computed.input, context)?))
        }
    }
}

/// Reads a value that content may leave out, and that is left out if its formula fails.
#[inline(always)]
pub(crate) fn read_optional(
    tick: &mut Tick<'_>,
    value: &Option<Value>,
    context: &UseContext,
) -> Option<Fixed> {
    read(tick, value.as_ref()?, context)
}

/// A formula has failed, and its fault has been reported.
pub(crate) struct FormulaFailed;

/// Reads a value that content may leave out, where a failed formula must stop what needs it.
pub(crate) fn try_optional(
    tick: &mut Tick<'_>,
    value: &Option<Value>,
    context: &UseContext,
) -> Result<Option<Fixed>, FormulaFailed> {
    value.as_ref().map(|value| read(tick, value, context).ok_or(FormulaFailed)).transpose()
}

/// Reads a time. `None` if its formula failed.
#[inline(always)]
pub(crate) fn time(tick: &mut Tick<'_>, value: &Value, context: &UseContext) -> Option<Time> {
    Some(Time::of(value, read(tick, value, context)?))
}

/// Like [`try_optional`], for a time.
#[inline]
pub(crate) fn try_time(
    tick: &mut Tick<'_>,
    value: &Option<Value>,
    context: &UseContext,
) -> Result<Option<Time>, FormulaFailed> {
    value.as_ref().map(|value| time(tick, value, context).ok_or(FormulaFailed)).transpose()
}

/// What a value is computed from. It may roll, or call a formula. `None` if that failed.
#[inline(never)]
pub(crate) fn read_input(
    tick: &mut Tick<'_>,
    input: &Input,
    context: &UseContext,
) -> Option<Fixed> {
    match input {
        Input::Roll(low, high) => {
            let (low, high) =
                (read(tick, low, context)?.ceil(), read(tick, high, context)?.floor());
            Some(Fixed::whole(chance::roll(tick.world, context).between(low, high)))
        }
        Input::Lua(function) => {
            let call = Call { formula: true, ..Call::for_use(tick.rules, *function, context) };
            let ScriptValue::Number(number) = invoke::call(tick, &call, context.cause)? else {
                return None;
            };
            Fixed::from_f64(number)
        }
        Input::Turns(count) => read(tick, count, context),
        _ => peek_input(tick.world, input, context),
    }
}
