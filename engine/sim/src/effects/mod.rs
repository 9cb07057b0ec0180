//! Running effects, and carrying out the [`Action`]s that they and scripts come down to.

mod action;
pub(crate) mod damage;
mod heal;
pub(crate) mod movement;
mod read;
mod scan;
#[cfg(test)]
mod tests;
pub mod timers;

use crate::ability::reach;
use crate::tick::resources::{self, Work};
use crate::turns;
use crate::units::{cargo, transform};
use quarrel_rules::{Effect, EffectKind, Effects, Fixed, Who};

pub use self::action::*;
pub(crate) use self::movement::SimultaneousSteps;
use self::read::NoAction;
use self::timers::Task;
pub use self::timers::Timers;
use crate::ability::{cadence, conditions, numbers, usage};
use crate::events::emit_custom;
use crate::scripts::invoke;
use crate::tick::chance;
use crate::units::statuses::{self, Span};
use crate::units::{gear, life, pools, refresh};
use crate::{Call, Cause, ScriptValue, Target, Tick, UnitId, UseContext, orders, teams};

/// Runs effects in the order written. One with a delay starts its timer.
pub(crate) fn run_all(tick: &mut Tick<'_>, effects: &Effects, context: &UseContext) {
    effects.values().for_each(|effect| start(tick, effect, context));
}

/// Runs one effect, or starts its timer.
#[inline]
pub(crate) fn start(tick: &mut Tick<'_>, effect: &Effect, context: &UseContext) {
    let Ok(delay) = numbers::try_time(tick, &effect.delay, context) else { return };
    match delay.filter(|delay| delay.count() > 0) {
        None => run(tick, effect, context),
        Some(wait) => timers::start(tick, wait, context.clone(), Task::Effect(effect.id)),
    }
}

/// Runs one effect now, and then those that follow from its outcome.
pub(crate) fn run(tick: &mut Tick<'_>, effect: &Effect, context: &UseContext) {
    let unit = match effect.who() {
        Who::Target => context.target,
        Who::Source => context.cause.source,
        Who::Owner => context.cause.source.map(|id| tick.world.units.owner_of(id)),
        Who::Other => context.other,
    };
    if (effect.only.is_some() || effect.chance.is_some()) && !applies(tick, effect, unit, context) {
        return;
    }
    tick.nested(&context.cause, |tick| {
        if let Some(report) = perform(tick, effect, unit, context)
            && !effect.on.is_empty()
        {
            follow(tick, effect, context, report);
        }
    });
}

fn applies(
    tick: &mut Tick<'_>,
    effect: &Effect,
    unit: Option<UnitId>,
    context: &UseContext,
) -> bool {
    let fits = |only| unit.is_some_and(|id| teams::fits(tick.world, only, &context.cause, id));
    effect.only.as_ref().is_none_or(fits)
        && effect.chance.as_ref().is_none_or(|chance| {
            let odds = numbers::read(tick, chance, context);
            odds.is_some_and(|odds| chance::roll(tick.world, context).chance(odds))
        })
}

/// Runs the effects that follow from how one turned out.
fn follow(tick: &mut Tick<'_>, effect: &Effect, context: &UseContext, report: Report) {
    let (cause, amount, other) = (context.cause.deeper(), Some(report.amount), report.other);
    let context = UseContext { cause, amount, other, ..context.clone() };
    for (_, effects) in effect.on.iter().filter(|(outcome, _)| report.is(**outcome)) {
        run_all(tick, effects, &context);
    }
}

/// `None` if it has no outcome yet, or never will because a formula failed.
#[inline(always)]
fn perform(
    tick: &mut Tick<'_>,
    effect: &Effect,
    unit: Option<UnitId>,
    context: &UseContext,
) -> Option<Report> {
    match (&effect.kind, unit) {
        (EffectKind::Damage { amount, tags }, Some(id)) if tick.world[id].alive => {
            damage::by_effect(
                tick,
                id,
                damage::Written { effect: effect.id, amount, tags },
                context,
            )
        }
        _ => perform_other(tick, effect, unit, context),
    }
}

#[inline(never)]
fn perform_other(
    tick: &mut Tick<'_>,
    effect: &Effect,
    unit: Option<UnitId>,
    context: &UseContext,
) -> Option<Report> {
    let (cause, living) = (&context.cause, unit.filter(|&id| tick.world[id].alive));
    // The first few need no living target, so they can follow a kill or strike bare ground.
    Some(match (&effect.kind, living) {
        (EffectKind::Script { lua }, _) => {
            let call = Call { target: unit, ..Call::for_use(tick.rules, *lua, context) };
            match invoke::call(tick, &call, *cause)? {
                ScriptValue::Bool(false) => Report::FAILED,
                ScriptValue::Number(amount) => Report::done(Fixed::from_f64(amount)?),
                _ => Report::DONE,
            }
        }
        (EffectKind::Emit { event, fields }, _) => {
            let ability = cause.ability_name(tick.rules);
            let usual = [
                ("source", cause.source.into()),
                ("target", unit.into()),
                ("ability", ability.as_ref().into()),
            ];
            let own = fields.iter().map(|(key, value)| (key.as_str(), ScriptValue::from(value)));
            let bytes = own.clone().map(|(key, value)| key.len() as u64 + 24 + value.bytes());
            resources::work(tick, Work::Text(bytes.sum()), cause).then_some(())?;
            let all = usual.into_iter().chain(own).map(|(key, value)| (key.into(), value));
            emit_custom(tick, cause.source, event, all);
            Report::DONE
        }
        (EffectKind::Spawn { unit: pick, within }, _) => {
            let within = numbers::try_optional(tick, within, context).ok()?.unwrap_or_default();
            let Ok(kind) = conditions::pick_required(tick.world, pick, context) else {
                return Some(Report::FAILED);
            };
            let at = effect.to.and(unit).map_or(context.aim, |id| tick.world[id].at);
            life::spawn(tick, &Spawn { kind, at, team: cause.team, within }, cause)
        }
        (&EffectKind::Use { ability, checked }, _) => {
            let target = unit.map_or(Target::Point(context.aim), Target::Unit);
            let target = reach::unchecked_target(tick.world, &tick.rules[ability], context, target);
            let args = context.args.clone().filter(|_| !checked);
            let wanted = Use { ability, target, from: None, args, checked };
            usage::use_directly(tick, cause.source?, wanted, &cause.deeper())
        }
        (&EffectKind::SetTerrain { terrain }, _) => {
            crate::terrain::hits::by_effect(tick, effect, terrain, unit, context)?
        }
        (_, None) => Report::FAILED,
        (&EffectKind::Travel { stop_for }, Some(id)) => {
            crate::travel::begin(tick.world, id, stop_for, context)
        }
        (EffectKind::Scan(def), Some(id)) => scan::run(tick, id, def, context)?,
        (_, Some(id)) => match read::action(tick, effect, id, context) {
            Ok(Action::Move(Move::Step(way)))
                if tick.world.steps.collect(id, way, effect, context) =>
            {
                return None;
            }
            Ok(action) => act(tick, id, action, cause),
            Err(NoAction::Impossible) => Report::FAILED,
            Err(NoAction::FormulaFailed) => return None,
        },
    })
}

/// Carries out one action on one unit.
pub(crate) fn act(tick: &mut Tick<'_>, id: UnitId, action: Action, cause: &Cause) -> Report {
    match action {
        // A shot may outlive its user, and still fork or burst in the user's name.
        Action::Use(wanted) => usage::use_directly(tick, id, wanted, cause),
        Action::Remove if tick.world[id].is_carried() => life::remove(tick, id),
        _ if !tick.world[id].alive => Report::FAILED,
        Action::Damage { amount, tags, source } => {
            let credited =
                |source| Cause { source: Some(source), team: tick.world[source].team, ..*cause };
            let cause = source.map_or(*cause, credited);
            damage::by_script(tick, id, amount, &tags, &cause)
        }
        Action::Transform { kind } => transform::run(tick, id, kind, cause),
        Action::Board { carrier } => cargo::load(tick, carrier, id),
        Action::Unload(how) => cargo::unload(tick, id, how, cause),
        Action::Heal { amount } => heal::run(tick, id, amount, cause),
        Action::Pool { stat, change } => pools::change(tick, id, stat, change, cause),
        Action::Items { item, change } => gear::move_items(tick, id, item, change, cause),
        Action::SetStat { stat, set, add } => refresh::set_stat(tick, id, stat, set, add, cause),
        Action::Status { status, duration } => {
            statuses::give(tick, id, status, duration.map_or(Span::Usual, Span::For), cause)
        }
        Action::Cleanse { status, tags } => statuses::cleanse(tick, id, status, &tags),
        Action::Cooldown { ability, wait } => {
            let in_turns =
                wait.in_turns(tick.world).map(|due| due.saturating_sub(tick.world.tick()).into());
            cadence::set_wait(tick.world, id, ability, in_turns.unwrap_or(wait.number()))
        }
        Action::EndTurn if turns::may_act(tick.world, id) && turns::request_end(tick.world) => {
            Report::DONE
        }
        Action::EndTurn => Report::FAILED,
        Action::Move(how) => movement::run(tick, id, how, cause),
        Action::Remove => life::remove(tick, id),
        Action::Equip { item } => gear::equip(tick, id, item, cause),
        Action::Unequip { item } => gear::unequip(tick, id, item, cause),
        Action::Style { style } => gear::select_style(tick, id, style, cause),
        Action::Select { ability, needs_slots } => gear::select(tick, id, ability, needs_slots),
        Action::Cancel { order } => orders::ongoing::agenda::cancel(tick, id, order),
        Action::Hold => orders::ongoing::agenda::hold(tick.world, id, cause.ability),
        Action::Rally { ability, at } => {
            orders::ongoing::agenda::set_rally(tick.world, id, (ability, at))
        }
    }
}
