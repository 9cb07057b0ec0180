//! Updating players' programs, which share neither steps nor chance with any other script.

use std::collections::BTreeSet;

use quarrel_rules::{Brain, Id};

use crate::orders::Batch;
use crate::scripts::invoke;
use crate::{Call, Callee, Cause, Command, Fault, Owner, StateKey, Tick, Transaction, UnitId};

pub(super) fn update(tick: &mut Tick<'_>, brain: Id<Brain>, unit: UnitId, orders: &mut Batch) {
    let (rules, team) = (tick.rules, tick.world[unit].team);
    let cause = Cause { source: Some(unit), team, ..Cause::default() };
    let call = Call {
        state: Some(StateKey::Brain(team, Some(unit), brain)),
        side: Some(team),
        program: Some(brain),
        ..Call::new(Callee::Named(rules.name(brain).clone()), cause)
            .of(Some(Owner::Brain(brain)), rules)
    };
    let mut update = Transaction::new(tick.world.memory.stream(unit, tick.world.units.lot(unit)));
    match tick.scripts.call(tick.world, &call, &mut update) {
        Err(fault) => invoke::report_fault(tick, Some(unit), &fault),
        Ok(_) if !tick.world.memory.admits_update(team, &update) => {
            let most = tick.world.limits.script_memory;
            let message = format!("this team's programs keep more than {most} bytes");
            let origin = rules.names.label(brain).origin.clone();
            invoke::report_fault(tick, Some(unit), &Fault { origin, message, ..Fault::default() });
        }
        Ok(_) => {
            if let Some(rng) = update.rng.take() {
                tick.world.memory.set_stream(unit, rng);
            }
            tick.world.memory.store(&mut update);
            crate::perception::note_noticed(tick.world, team, &update.noticed);
            tick.world.brains.memories.keep_all(&mut update.memories);
            if !rules.game.programs.are_brains() {
                keep_last_orders(&mut update.commands);
            }
            super::obey(tick, &call, &mut update.commands, orders);
        }
    }
    tick.settle();
}

/// Drops each order that a later one repeats, for the same unit and ability.
fn keep_last_orders(commands: &mut Vec<Command>) {
    /// Among so few, comparing every pair is the quick way to find that none repeats.
    const FEW: usize = 12;
    let key = |command: &Command| match command {
        Command::Order(order) if !order.queue && order.others.is_none() => {
            Some((order.unit, order.ability))
        }
        _ => None,
    };
    let repeats = |at: usize| commands[..at].iter().any(|it| key(it) == key(&commands[at]));
    if commands.len() <= FEW && !(1..commands.len()).any(repeats) {
        return;
    }
    let mut seen = BTreeSet::new();
    commands.reverse();
    commands.retain(|command| key(command).is_none_or(|key| seen.insert(key)));
    commands.reverse();
}
