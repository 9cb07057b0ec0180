//! What a use asks of its user and of its order's arguments.

use quarrel_rules::{
    Ability, Arg, Condition, Definition, Either, FromArg, Id, Name, Param, ParamKind, Pick, Tags,
};

use super::{ArgumentProblem, Unmet};
use crate::{Refusal, Unit, UseContext, World};

const NAMES_NOTHING: Refusal = Refusal::BadArgument(ArgumentProblem::NamesNothing);

/// The first part of a condition that a unit fails, if it fails any.
#[inline]
pub(crate) fn unmet(world: &World, unit: &Unit, condition: &Condition) -> Option<Unmet> {
    let short = || {
        condition.stats.iter().find_map(|(&stat, least)| {
            let (least, has) =
                (least.of_unit(|stat| world.stat(unit, stat)), world.stat(unit, stat));
            (has < least).then_some(Unmet::Stat { stat, least, has })
        })
    };
    let unmet = unmet_tag(unit, &condition.tags, &condition.without);
    if unmet.is_some() || condition.stats.is_empty() { unmet } else { short() }
}

/// One of `all` that a unit lacks, or else one of `none` that it has.
#[inline]
pub(crate) fn unmet_tag(unit: &Unit, all: &Tags, none: &Tags) -> Option<Unmet> {
    let has = unit.derived.tags();
    if has.has_all(all) && !has.has_any(none) {
        return None;
    }
    let lacking = all.iter().find(|&tag| !has.contains(tag)).map(Unmet::LacksTag);
    lacking.or_else(|| none.iter().find(|&tag| has.contains(tag)).map(Unmet::HasTag))
}

#[inline]
pub(crate) fn check_requirement(
    world: &World,
    unit: &Unit,
    ability: &Ability,
) -> Result<(), Refusal> {
    match ability.requires.as_ref().and_then(|condition| unmet(world, unit, condition)) {
        Some(unmet) => Err(Refusal::Requirement(unmet)),
        None => Ok(()),
    }
}

/// Whether each argument is known, and each parameter has one within its bounds.
#[inline]
pub(crate) fn check_arguments(
    world: &World,
    ability: &Ability,
    context: &UseContext,
) -> Result<(), Refusal> {
    if context.args.is_none() && ability.params.is_empty() {
        return Ok(());
    }
    argument_problem(world, ability, context).map_or(Ok(()), |it| Err(Refusal::BadArgument(it)))
}

#[inline(never)]
fn argument_problem(
    world: &World,
    ability: &Ability,
    context: &UseContext,
) -> Option<ArgumentProblem> {
    let given = context.args.as_ref().map_or(&[][..], |args| args);
    let is_unknown = |(name, _): &(Name, Arg)| ability.params.keys().all(|known| known != name);
    if let Some(place) = given.iter().position(is_unknown) {
        return Some(ArgumentProblem::Unknown(place));
    }
    ability.params.iter().enumerate().find_map(|(place, (name, param))| {
        match argument(world, context, name) {
            None => (!param.optional).then_some(ArgumentProblem::Missing(place)),
            Some(given) => (!allows(param, given)).then_some(ArgumentProblem::Invalid(place)),
        }
    })
}

fn allows(param: &Param, given: &Arg) -> bool {
    match (param.kind, given) {
        (ParamKind::Number, Arg::Number(number)) => {
            param.min.is_none_or(|min| *number >= min) && param.max.is_none_or(|max| *number <= max)
        }
        (ParamKind::Text, Arg::Text(word)) => {
            param.choices.as_ref().is_none_or(|choices| choices.contains(word))
        }
        _ => false,
    }
}

/// An order's argument, or its default.
pub(crate) fn argument<'a>(
    world: &'a World,
    context: &'a UseContext,
    name: &str,
) -> Option<&'a Arg> {
    let given = context.args.as_ref().and_then(|args| args.iter().find(|(key, _)| **key == *name));
    let default = || world.rules[context.cause.ability?].params.get(name)?.default.as_ref();
    given.map(|(_, arg)| arg).or_else(|| default().map(|literal| &literal.0))
}

fn word<'a>(
    world: &'a World,
    context: &'a UseContext,
    from: &FromArg,
) -> Result<Option<&'a Name>, Refusal> {
    match argument(world, context, &from.arg) {
        Some(Arg::Text(word)) => Ok(Some(word)),
        Some(Arg::Number(_)) => Err(NAMES_NOTHING),
        None => Ok(None),
    }
}

/// The definition that content names, or that the order does. `None` if the order names none.
pub(crate) fn pick<T: Definition>(
    world: &World,
    pick: &Pick<T>,
    context: &UseContext,
) -> Result<Option<Id<T>>, Refusal> {
    let from = match pick {
        Either::Short(id) => return Ok(Some(*id)),
        Either::Long(from) => from,
    };
    let Some(name) = word(world, context, from)? else { return Ok(None) };
    let names = &world.rules.names;
    let pack = context.cause.ability.map(|ability| names.label(ability).pack);
    let found = names.resolve(name, pack).or_else(|_| names.resolve(name, None));
    found.map(Some).map_err(|_| NAMES_NOTHING)
}

/// Like [`pick`], where the order must name one.
pub(crate) fn pick_required<T: Definition>(
    world: &World,
    required: &Pick<T>,
    context: &UseContext,
) -> Result<Id<T>, Refusal> {
    pick(world, required, context)?.ok_or(NAMES_NOTHING)
}

/// Like [`pick`], for the name under which a style is offered.
pub(crate) fn pick_style(
    world: &World,
    style: &Either<Name, FromArg>,
    context: &UseContext,
) -> Result<Option<Name>, Refusal> {
    match style {
        Either::Short(name) => Ok(Some(name.clone())),
        Either::Long(from) => Ok(word(world, context, from)?.cloned()),
    }
}

/// Whether an ability cannot be used while its user winds up `other`.
pub(super) fn clashes_with_windup(world: &World, ability: &Ability, other: Id<Ability>) -> bool {
    let winds_up = ability.windup.is_some() || ability.cadence.burst.is_some();
    winds_up || ability.group.is_some() && ability.group == world.rules[other].group
}
