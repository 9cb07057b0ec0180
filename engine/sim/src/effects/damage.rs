//! Damage, from the number that was written to the hp that is lost.
//!
//! Each function is generic over a [`Trace`], so a hit that is explained runs the same code as any other.

use crate::space::facing;
use crate::units::Circumstances;
use std::sync::Arc;

use quarrel_rules::{Adjusted, Effect, Fixed, HP, Id, Outcome, Rules, Tags, UnitHook, Value};

use crate::ability::{LaunchAmount, numbers};
use crate::events::{Extra, emit};
use crate::scripts::hooks::{self, News};
use crate::units::pools;
use crate::why::{Explanation, Trace};
use crate::{Cause, EventKind, Report, ScriptValue, Tick, UnitId, UseContext, World};

/// A `damage` effect.
#[derive(Clone, Copy)]
pub(crate) struct Written<'a> {
    pub effect: Id<Effect>,
    pub amount: &'a Value,
    pub tags: &'a Tags,
}

/// Performs a `damage` effect. `None` if its formula failed.
#[inline(always)]
pub(super) fn by_effect(
    tick: &mut Tick<'_>,
    target: UnitId,
    written: Written<'_>,
    context: &UseContext,
) -> Option<Report> {
    #[inline(always)]
    fn traced(
        tick: &mut Tick<'_>,
        target: UnitId,
        written: Written<'_>,
        context: &UseContext,
        trace: &mut impl Trace,
    ) -> Option<Report> {
        let amount = match context.read_at_launch(written.effect) {
            LaunchAmount::Unread => read(tick, written, context, trace)?,
            LaunchAmount::Failed => return None,
            LaunchAmount::Read(amount) => {
                trace.note(|why| why.read_at_launch(context, written.effect, amount));
                amount
            }
        };
        let amount = context.share_of(written.amount).map_or(amount, |share| {
            trace.note(|why| why.falloff(context, share, amount * share));
            amount * share
        });
        Some(take(tick, target, amount, written.tags, &context.cause, trace))
    }
    match Explanation::begin(tick.world) {
        None => traced(tick, target, written, context, &mut ()),
        Some(mut why) => traced(tick, target, written, context, &mut why),
    }
}

/// Deals the damage that the running script has asked for.
pub(super) fn by_script(
    tick: &mut Tick<'_>,
    target: UnitId,
    base: Fixed,
    tags: &Tags,
    cause: &Cause,
) -> Report {
    let mut why = Explanation::begin(tick.world);
    why.note(|why| why.script_deals(tick, base));
    let amount = dealt(tick.world, cause, tags, base, &mut why);
    take(tick, target, amount, tags, cause, &mut why)
}

/// Reads an effect's amount as its use is launched, and keeps any steps with the use.
#[inline]
pub(crate) fn read_ahead(
    tick: &mut Tick<'_>,
    written: Written<'_>,
    context: &mut UseContext,
) -> Option<Fixed> {
    let Some(mut why) = Explanation::begin(tick.world) else {
        return read(tick, written, context, &mut ());
    };
    let amount = read(tick, written, context, &mut why);
    Arc::make_mut(context.why.get_or_insert_default()).push((written.effect, why.finish()));
    amount
}

/// An effect's amount, after the adjustments of whoever deals it.
#[inline(always)]
fn read(
    tick: &mut Tick<'_>,
    written: Written<'_>,
    context: &UseContext,
    trace: &mut impl Trace,
) -> Option<Fixed> {
    let (input, base) = match written.amount {
        Value::Literal(number) => (*number, *number),
        Value::Computed(computed) => {
            let input = numbers::read_input(tick, &computed.input, context)?;
            (input, computed.scale(input))
        }
    };
    trace.note(|why| why.written_damage(tick, written, context, input));
    Some(dealt(tick.world, &context.cause, written.tags, base, trace))
}

/// Damage after the adjustments of whoever deals it.
#[inline(always)]
pub(crate) fn dealt(
    world: &World,
    cause: &Cause,
    own: &Tags,
    base: Fixed,
    trace: &mut impl Trace,
) -> Fixed {
    match cause.source {
        Some(source) if world[source].derived.adjusts(Adjusted::DamageDealt) => adjust(
            world,
            source,
            Adjusted::DamageDealt,
            &tags_of(&world.rules, cause, own),
            base,
            trace,
        ),
        _ => base,
    }
}

#[inline(never)]
fn adjust<'a>(
    world: &World,
    id: UnitId,
    what: Adjusted,
    tags: impl Into<Circumstances<'a>>,
    base: Fixed,
    trace: &mut impl Trace,
) -> Fixed {
    let tags = tags.into();
    trace.note(|why| why.adjustments(world, id, what, tags, base));
    world[id].derived.adjust(&world.rules, what, tags, base)
}

/// A unit takes damage, after its immunities, adjustments and hooks.
fn take(
    tick: &mut Tick<'_>,
    id: UnitId,
    mut amount: Fixed,
    own: &Tags,
    cause: &Cause,
    trace: &mut impl Trace,
) -> Report {
    let derived = &tick.world[id].derived;
    if !derived.immune().is_empty() || derived.adjusts(Adjusted::DamageTaken) {
        let tags = tags_of(tick.rules, cause, own);
        if derived.immune().has_any(&tags) {
            return Report::FAILED;
        }
        amount = adjust(
            tick.world,
            id,
            Adjusted::DamageTaken,
            Circumstances {
                tags: &tags,
                side: facing::side_attacked(tick.world, cause.source, Some(id)),
            },
            amount,
            trace,
        );
    }
    let tags = tags_for_hooks(tick.world, id, own, cause);
    let news = |amount| News { fields: tags.as_slice(), ..News::to(id, cause, Some(amount)) };
    let before_hooks = news(not_negative(amount, trace));
    let amount = hooks::amend(tick, id, UnitHook::BeforeDamage, before_hooks, trace);
    let Some(amount) = amount.filter(|_| tick.world[id].alive) else { return Report::FAILED };
    let lost = -pools::add_hp(&mut tick.world.units, id, -not_negative(amount, trace));
    emit!(
        tick,
        Some(id),
        Damage {
            source: cause.source,
            target: id,
            ability: cause.ability_name(tick.rules),
            amount: lost,
            hp: tick.world[id].hp,
            r#use: cause.use_id,
            ricochet: cause.ricochet,
            owner: (cause.source.and_then(|source| tick.world[source].extras().owner))
                .map_or(Extra::Absent, Extra::Present),
        }
    );
    trace.note(|why| {
        why.hp_lost(tick.world, id, lost);
        tick.events.explain_last(EventKind::Damage, why.finish());
    });
    if lost == Fixed::ZERO {
        return Report::DONE;
    }
    hooks::notify(tick, id, UnitHook::Damaged, news(lost));
    if let Some(source) = cause.source {
        hooks::notify(tick, source, UnitHook::Dealt, news(lost));
    }
    if tick.world[id].hp == Fixed::ZERO && tick.world[id].alive {
        pools::emptied(tick, id, HP, lost, cause);
    }
    let outcome = if tick.world[id].hp == Fixed::ZERO { Outcome::Killed } else { Outcome::Done };
    Report { outcome, ..Report::done(lost) }
}

#[inline(always)]
fn not_negative(amount: Fixed, trace: &mut impl Trace) -> Fixed {
    if amount < Fixed::ZERO {
        trace.note(|why| why.add("the least that damage can be is 0".into(), Fixed::ZERO, None));
    }
    amount.max(Fixed::ZERO)
}

/// The tags of a hit: its ability's, and its own.
#[inline]
pub(crate) fn tags_of(rules: &Rules, cause: &Cause, own: &Tags) -> Tags {
    let mut tags = own.clone();
    if let Some(ability) = cause.ability {
        tags.add(&rules[ability].about.tags);
    }
    tags
}

/// Tags as a set in Lua.
pub(crate) fn tag_set(rules: &Rules, tags: &Tags) -> ScriptValue {
    ScriptValue::record(tags.iter().map(|tag| (rules.names.tags[tag.index()].clone(), true.into())))
}

/// `ctx.tags` for the hooks of a hit that has tags besides its ability's.
#[inline]
fn tags_for_hooks(
    world: &World,
    id: UnitId,
    own: &Tags,
    cause: &Cause,
) -> Option<(&'static str, ScriptValue)> {
    let listens = |id: UnitId| world[id].derived.has_hooks();
    let is_heard = !own.is_empty() && (listens(id) || cause.source.is_some_and(listens));
    is_heard.then(|| ("tags", tag_set(&world.rules, &tags_of(&world.rules, cause, own))))
}
