//! Telling abilities, units and systems what has happened.

use quarrel_rules::{Ability, AbilityHook, Fixed, Function, Id, System, SystemHook, UnitHook};
use smallvec::SmallVec;

use super::invoke;
use crate::units::Grantor;
use crate::why::Trace;
use crate::{Call, Callee, Cause, Event, Owner, ScriptValue, StateKey, Tick, UnitId, UseContext};

/// Members of `ctx` that are particular to a hook.
pub(crate) type HookFields<'f> = &'f [(&'static str, ScriptValue)];

/// What a unit's hooks are told.
#[derive(Clone, Copy)]
pub(crate) struct News<'f> {
    pub cause: Cause,
    pub source: Option<UnitId>,
    pub target: Option<UnitId>,
    pub amount: Option<Fixed>,
    pub fields: HookFields<'f>,
}

impl News<'_> {
    /// The source of `cause` has done something to `target`.
    #[inline]
    pub fn to(target: UnitId, cause: &Cause, amount: Option<Fixed>) -> Self {
        Self { cause: *cause, source: cause.source, target: Some(target), amount, fields: &[] }
    }
}

#[inline(always)]
pub(crate) fn of_ability(
    tick: &mut Tick<'_>,
    ability: &Ability,
    moment: AbilityHook,
    context: &UseContext,
    fields: HookFields<'_>,
) {
    if !ability.hooks.is_empty() {
        call_ability_hooks(tick, ability, moment, context, fields);
    }
}

#[inline(never)]
fn call_ability_hooks(
    tick: &mut Tick<'_>,
    ability: &Ability,
    moment: AbilityHook,
    context: &UseContext,
    fields: HookFields<'_>,
) {
    for function in ability.hooks.at(moment) {
        let call = Call { fields, ..Call::for_use(tick.rules, function, context) };
        invoke::call(tick, &call, context.cause);
    }
}

/// Runs a unit's hooks for `moment`, from its type, items, style and statuses.
#[inline(always)]
pub(crate) fn notify(tick: &mut Tick<'_>, bearer: UnitId, moment: UnitHook, news: News<'_>) {
    if tick.world[bearer].derived.listens(moment) {
        call_listeners(tick, bearer, moment, news);
    }
}

#[inline(never)]
fn call_listeners(tick: &mut Tick<'_>, bearer: UnitId, moment: UnitHook, news: News<'_>) {
    for (function, grantor) in listeners(tick, bearer, moment) {
        call_listener(tick, bearer, grantor, function, news);
    }
}

/// Lets a unit's hooks change `news.amount`, each seeing the last one's. `None` if one cancels.
#[inline]
pub(crate) fn amend(
    tick: &mut Tick<'_>,
    bearer: UnitId,
    moment: UnitHook,
    mut news: News<'_>,
    trace: &mut impl Trace,
) -> Option<Fixed> {
    if !tick.world[bearer].derived.listens(moment) {
        return news.amount;
    }
    for (function, grantor) in listeners(tick, bearer, moment) {
        if !still_has(tick, bearer, grantor) {
            continue;
        }
        let answer = call_listener(tick, bearer, grantor, function, news);
        match answer {
            Some(ScriptValue::Bool(false)) => return None,
            Some(ScriptValue::Number(amount)) => news.amount = Fixed::from_f64(amount),
            _ => {}
        }
        if let Some(amount) = news.amount {
            trace.note(|why| why.hook(tick, bearer, grantor, function, answer.as_ref(), amount));
        }
    }
    news.amount
}

/// A copy of the list, since a hook may change it.
#[inline(never)]
fn listeners(
    tick: &Tick<'_>,
    bearer: UnitId,
    moment: UnitHook,
) -> SmallVec<[(Id<Function>, Grantor); 4]> {
    tick.world[bearer].derived.listeners(moment).collect()
}

/// False for a status that an earlier hook has ended.
fn still_has(tick: &Tick<'_>, bearer: UnitId, grantor: Grantor) -> bool {
    let Grantor::Status(_, serial) = grantor else { return true };
    tick.world[bearer].extras().statuses.get(serial).is_some()
}

/// Calls a hook as its bearer's own act. That of a status is credited to the ability which gave it.
#[inline(never)]
fn call_listener(
    tick: &mut Tick<'_>,
    bearer: UnitId,
    grantor: Grantor,
    function: Id<Function>,
    news: News<'_>,
) -> Option<ScriptValue> {
    let mut acting = news.cause.taken_over_by(tick.world, bearer);
    if let Grantor::Status(_, serial) = grantor {
        acting.ability = tick.world[bearer].extras().statuses.get(serial)?.cause.ability;
    }
    call_grantor(tick, bearer, grantor, function, news, acting)
}

/// Runs the hooks of one type, item, style or status about itself. `cause` gave it.
#[inline]
pub(crate) fn of_grantor(
    tick: &mut Tick<'_>,
    bearer: UnitId,
    grantor: Grantor,
    moment: UnitHook,
    cause: &Cause,
    fields: HookFields<'_>,
) {
    for function in grantor.grants(tick.rules).hooks.at(moment) {
        let news = News { fields, ..News::to(bearer, cause, None) };
        call_grantor(tick, bearer, grantor, function, news, *cause);
    }
}

/// Runs the `added` hooks of a unit that has just entered the match.
#[inline]
pub(crate) fn greet(tick: &mut Tick<'_>, id: UnitId) {
    let derived = &tick.world[id].derived;
    if derived.listens(UnitHook::Added) {
        let cause = Cause::default().taken_over_by(tick.world, id);
        let own = derived.grantors().filter(|grantor| !matches!(grantor, Grantor::Status(..)));
        for grantor in Vec::from_iter(own) {
            of_grantor(tick, id, grantor, UnitHook::Added, &cause, &[]);
        }
    }
}

/// Whose `ctx.state` and `ctx.data` a grantor's hook gets.
#[inline]
pub(crate) fn home_of(
    rules: &quarrel_rules::Rules,
    bearer: UnitId,
    grantor: Grantor,
    function: Id<Function>,
) -> (StateKey, Owner) {
    match grantor {
        Grantor::Type(kind) => {
            let pack = rules.names.functions[function.index()].pack;
            (StateKey::Unit(bearer, pack), Owner::Unit(kind))
        }
        Grantor::Terrain(terrain, _) => {
            let pack = rules.names.functions[function.index()].pack;
            (StateKey::Unit(bearer, pack), Owner::Terrain(terrain))
        }
        Grantor::Item(item) => (StateKey::Item(bearer, item), Owner::Item(item)),
        Grantor::Style(style) => (StateKey::Style(bearer, style), Owner::Style(style)),
        Grantor::Status(status, serial) => (StateKey::Serial(serial), Owner::Status(status)),
    }
}

fn call_grantor(
    tick: &mut Tick<'_>,
    bearer: UnitId,
    grantor: Grantor,
    function: Id<Function>,
    news: News<'_>,
    acting: Cause,
) -> Option<ScriptValue> {
    let call = grantor_call(tick.world, tick.rules, bearer, grantor, function, news);
    invoke::call(tick, &call, acting)
}

/// The call of a hook of a unit's type, item, style or status.
#[inline(always)]
pub(crate) fn grantor_call<'a>(
    world: &crate::World,
    rules: &'a quarrel_rules::Rules,
    bearer: UnitId,
    grantor: Grantor,
    function: Id<Function>,
    news: News<'a>,
) -> Call<'a> {
    let (state, owner) = home_of(rules, bearer, grantor, function);
    let News { cause, source, target, amount, fields } = news;
    let place = |unit: Option<UnitId>| unit.map(|id| world[id].at);
    let call = Call {
        state: Some(state),
        actor: Some(bearer),
        at: place(target),
        from: place(source),
        source,
        target,
        amount,
        fields,
        ..Call::new(Callee::Linked(function), cause)
    };
    call.of(Some(owner), rules)
}

pub(crate) fn of_systems(tick: &mut Tick<'_>, moment: SystemHook) {
    of_systems_with(tick, moment, &[]);
}

pub(crate) fn of_systems_with(tick: &mut Tick<'_>, moment: SystemHook, fields: HookFields<'_>) {
    for &(_, system, hook) in tick.rules.match_hooks.iter().filter(|(when, ..)| *when == moment) {
        of_system(tick, system, hook.lua, fields);
        tick.settle();
    }
}

pub(crate) fn of_system(
    tick: &mut Tick<'_>,
    system: Id<System>,
    function: Id<Function>,
    fields: HookFields<'_>,
) -> Option<ScriptValue> {
    let call = Call { fields, ..Call::new(Callee::Linked(function), Cause::default()) };
    invoke::call(tick, &call.of(Some(Owner::System(system)), tick.rules), Cause::default())
}

/// Tells the systems that listen for an event, at the depth of effects that it happened at.
pub(crate) fn hear(tick: &mut Tick<'_>, event: &Event, depth: u32) {
    let name = event.data.name();
    let all = event.fields().into_iter().chain([("event".into(), name.into())]);
    let fields = [("event", ScriptValue::record(all))];
    let outer = tick.budget.replace_depth(depth);
    for &(_, system, hook) in tick.rules.event_hooks.iter().filter(|(heard, ..)| **heard == *name) {
        tick.nested(&Cause::default(), |tick| of_system(tick, system, hook.lua, &fields));
    }
    tick.budget.replace_depth(outer);
}
