//! Carrying out what a script has asked for.

use crate::teams::{Pact, shared};
use crate::tick::resources::{self, Held, Work};
use quarrel_space::Point;

use super::{Published, invoke};
use crate::effects::timers::{self, Task};
use crate::events::{emit, emit_custom};
use crate::tick::budget;
use crate::units::life;
use crate::{Call, Callee, Cause, Command, Report, ScriptValue, Tick, UseContext, effects};

/// What a `tick` hook has asked of its projectile or area.
#[derive(Clone, Copy)]
pub(crate) enum Steering {
    Toward(Point),
    Finish,
}

/// Carries out one command of `call`, or returns it if it is for the caller to carry out.
pub(crate) fn obey(
    tick: &mut Tick<'_>,
    command: Command,
    call: &Call<'_>,
    acting: &Cause,
) -> Option<Steering> {
    tick.nested(acting, |tick| carry_out(tick, command, call, acting.deeper())).flatten()
}

fn carry_out(
    tick: &mut Tick<'_>,
    command: Command,
    call: &Call<'_>,
    cause: Cause,
) -> Option<Steering> {
    match command {
        Command::Act { unit, action, then } => {
            let report = effects::act(tick, unit, action, &cause);
            return call_back(
                tick,
                then?,
                &Call { target: Some(unit), cause, ..call.clone() },
                report,
            );
        }
        Command::Spawn { spawn, then } => {
            let report = life::spawn(tick, &spawn, &cause);
            return call_back(tick, then?, &Call { cause, ..call.clone() }, report);
        }
        Command::SetTerrain { at, terrain, then } => {
            let report = crate::terrain::set(tick, at, terrain, &cause);
            return call_back(tick, then?, &Call { cause, ..call.clone() }, report);
        }
        Command::Steer(to) => return Some(Steering::Toward(to)),
        Command::Finish => return Some(Steering::Finish),
        Command::Order(order) => {
            if budget::has_capacity(
                tick,
                Held::Order(order.size()),
                tick.world.orders.waiting().len(),
                &cause,
            ) {
                tick.world.orders.add_waiting(order);
            }
        }
        Command::After { wait, function, payload } => {
            let Call { target, other, state, source, owner, .. } = *call;
            let (from, aim) = (call.from.unwrap_or_default(), call.at.unwrap_or_default());
            let args = call.args.clone();
            let context =
                UseContext { cause, target, other, from, aim, args, ..UseContext::default() };
            timers::start(
                tick,
                wait,
                context,
                Task::Script { function, payload, state, source, owner },
            );
        }
        Command::Emit { name, fields } => {
            resources::work(tick, Work::Text(fields.bytes()), &cause).then_some(())?;
            let fields = fields.named().map(|(key, value)| (key.clone(), value.clone()));
            emit_custom(tick, call.actor, &name, fields);
        }
        Command::Log(message) => {
            resources::work(tick, Work::Text(message.len() as u64), &cause).then_some(())?;
            emit!(tick, call.actor, Log { unit: call.actor, message });
        }
        Command::Publish { name, value: ScriptValue::Nil, .. } => tick.world.memory.withdraw(&name),
        Command::Publish { name, value, audience, about } => {
            let count = tick.world.memory.published().len();
            if budget::has_capacity(tick, Held::Published, count, &cause) {
                tick.world.memory.publish(name, Published { value, audience, about });
            }
        }
        Command::Reveal { unit, to, ticks } => {
            let until = tick.world.tick().saturating_add(ticks).saturating_sub(1);
            tick.world.perception.reveal(unit, to, until);
            tick.world.perception.drop_caches();
        }
        Command::AddToTeam { team, stat, change } if tick.rules[stat].pool => {
            shared::add_to_pool(tick, team, stat, change, &cause);
        }
        Command::AddToTeam { team, stat, change } => {
            shared::set_base(
                tick,
                team,
                stat,
                shared::base(tick.world, team, stat) + change,
                &cause,
            );
        }
        Command::Ally { team, alliance } => {
            resources::work(tick, Work::Look(tick.world.teams.slots() as u64), &cause);
            tick.world.set_pact(team, Pact { alliance, ..tick.world.teams.pact(team).clone() });
        }
        Command::EndTurn => _ = crate::turns::request_end(tick.world),
        Command::End { winner } => tick.world.progress.declare_winner(winner),
    }
    None
}

/// Tells a script how something that it asked for turned out.
fn call_back(
    tick: &mut Tick<'_>,
    function: Callee,
    call: &Call<'_>,
    report: Report,
) -> Option<Steering> {
    let fields = [("outcome", report.outcome.name().into())];
    let (amount, other) = (Some(report.amount), report.other);
    let call = Call { function, amount, other, fields: &fields, formula: false, ..*call };
    invoke::for_answer(tick, &call, call.cause)?.steering
}
