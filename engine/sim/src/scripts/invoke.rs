//! Calling a script, and applying what it asked for.

use super::commands::{self, Steering};
use crate::events::emit;
use crate::tick::resources::{self, Work};
use crate::{Call, Cause, Command, Fault, ScriptValue, Tick, Transaction, UnitId, perception};

/// What came of a call that succeeded.
pub(crate) struct Answer {
    pub value: ScriptValue,
    /// What it has asked of the projectile or the area that it runs for.
    pub steering: Option<Steering>,
}

/// Calls a script and returns its value. If it succeeds, what it asked for happens, with `acting`
/// as the cause.
#[inline]
pub(crate) fn call(tick: &mut Tick<'_>, call: &Call<'_>, acting: Cause) -> Option<ScriptValue> {
    for_answer(tick, call, acting).map(|answer| answer.value)
}

/// Like [`call`], with all of its answer.
pub(crate) fn for_answer(tick: &mut Tick<'_>, call: &Call<'_>, acting: Cause) -> Option<Answer> {
    let mut transaction = Transaction::default();
    let value = attempt(tick, call, &mut transaction)?;
    let mut steering = None;
    if !transaction.is_empty() {
        commit(tick, call, &mut transaction).then_some(())?;
    }
    if !transaction.commands.is_empty() {
        tick.budget.enter_script(call.function.clone(), call.actor);
        for command in transaction.commands {
            steering = commands::obey(tick, command, call, &acting).or(steering);
        }
        tick.budget.leave_script();
    }
    Some(Answer { value, steering })
}

/// Calls a script for its value alone. It changes nothing, though it may log.
pub(crate) fn consult(tick: &mut Tick<'_>, call: &Call<'_>) -> Option<ScriptValue> {
    let mut transaction = Transaction::default();
    let value = attempt(tick, call, &mut transaction)?;
    for command in transaction.commands.into_iter().filter(|it| matches!(it, Command::Log(_))) {
        commands::obey(tick, command, call, &call.cause);
    }
    Some(value)
}

/// Runs a script within the tick's steps, and reports its fault if it fails. It changes nothing.
#[inline]
pub(crate) fn attempt(
    tick: &mut Tick<'_>,
    call: &Call<'_>,
    transaction: &mut Transaction,
) -> Option<ScriptValue> {
    if !tick.budget.has_steps() {
        return None;
    }
    let result = tick.scripts.call(tick.world, call, transaction);
    tick.budget.spend_steps(transaction.steps);
    if !tick.budget.has_steps() {
        let spent = match transaction.steps {
            u64::MAX => "too long".into(),
            _ => format!("more than {} steps", tick.world.limits.script_steps_per_tick),
        };
        misbehaved(
            tick,
            call,
            format!("scripts took {spent} in one tick, so the rest are skipped"),
        );
    }
    match result {
        Ok(value) if !call.formula || matches!(value, ScriptValue::Number(_)) => {
            return Some(value);
        }
        Ok(_) => misbehaved(
            tick,
            call,
            format!("`{}` must return a number", call.function.name(tick.rules)),
        ),
        Err(fault) => {
            report_fault(tick, call.actor, &fault);
            let bytes = 100 + fault.message.len() + fault.traceback.len();
            charge(tick, call, Work::Text(bytes as u64));
        }
    }
    None
}

/// Keeps a call's draws and state, unless memory is short. Returns whether its commands may follow.
#[inline]
pub(crate) fn commit(tick: &mut Tick<'_>, call: &Call<'_>, transaction: &mut Transaction) -> bool {
    if !tick.world.memory.admit(transaction) {
        let most = tick.world.limits.script_memory;
        let what = "state, payloads, published values and events";
        misbehaved(tick, call, format!("scripts' {what} come to more than {most} bytes"));
        return false;
    }
    match call.side {
        Some(team) => perception::note_noticed(tick.world, team, &transaction.noticed),
        None if transaction.has_drawn(tick.world, call) => tick.world.chance.note_draw(call),
        None => {}
    }
    tick.world.brains.memories.keep_all(&mut transaction.memories);
    tick.world.memory.store(transaction);
    true
}

/// Counts work that a call has made, which is blamed on its function. Returns whether the tick may go on.
#[inline(always)]
pub(crate) fn charge(tick: &mut Tick<'_>, call: &Call<'_>, work: Work) -> bool {
    if tick.budget.can_afford(work) {
        return resources::work(tick, work, &call.cause);
    }
    overcharge(tick, call, work)
}

#[cold]
fn overcharge(tick: &mut Tick<'_>, call: &Call<'_>, work: Work) -> bool {
    tick.budget.enter_script(call.function.clone(), call.actor);
    let goes_on = resources::work(tick, work, &call.cause);
    tick.budget.leave_script();
    goes_on
}

/// Reports a fault that the engine found in what a script did.
#[cold]
pub(crate) fn misbehaved(tick: &mut Tick<'_>, call: &Call<'_>, message: String) {
    let origin = tick.scripts.locate(&call.function);
    report_fault(tick, call.actor, &Fault { origin, message, ..Fault::default() });
}

#[cold]
pub(crate) fn report_fault(tick: &mut Tick<'_>, about: Option<UnitId>, fault: &Fault) {
    // Scripts hear of faults, so a path that differed by machine could reach the hash.
    let portable = |text| tick.rules.names.portable(text);
    emit!(
        tick,
        about,
        Fault {
            pack: fault.origin.pack.clone(),
            file: portable(&fault.origin.file).into(),
            line: fault.origin.line,
            message: fault.message.as_str().into(),
            traceback: Vec::from_iter(fault.traceback.lines().map(portable)).join("\n").into(),
        }
    );
}
