//! Updating players' programs, which share neither steps nor chance with any other script.

use std::collections::BTreeSet;

use quarrel_rules::{Brain, Id};

use super::Play;
use crate::{Call, Callee, Cause, Command, Owner, Rng, StateKey, Transaction, UnitId};

impl Play<'_> {
    pub(super) fn update_program(&mut self, brain: Id<Brain>, unit: UnitId) {
        let (rules, team) = (self.rules, self.world[unit].team);
        let cause = Cause { source: Some(unit), team, ..Cause::default() };
        let call = Call {
            state: Some(StateKey::Brain(team, Some(unit), brain)),
            side: Some(team),
            program: Some(brain),
            ..Call::new(Callee::Named(rules.name(brain).clone()), cause)
                .of(Some(Owner::Brain(brain)), rules)
        };
        let state = &self.world.state;
        let rng = state.streams.get(&unit).cloned();
        let rng = rng.unwrap_or_else(|| Rng::stream(state.stream_seed, unit.index() as u64));
        let mut update = Transaction { rng, commands: Vec::new(), states: Vec::new(), steps: 0 };
        if let Err(fault) = self.scripts.call(self.world, &call, &mut update) {
            self.fault(Some(unit), &fault);
            return self.settle();
        }
        self.world.state.streams.insert(unit, update.rng);
        self.store(update.states);
        if !rules.game.programs.are_brains() {
            keep_last_orders(&mut update.commands);
        }
        update.commands.into_iter().for_each(|command| self.obey(command, &call, &cause));
        self.settle();
    }
}

/// Drops each order that a later one repeats, for the same unit and ability.
fn keep_last_orders(commands: &mut Vec<Command>) {
    /// Among so few, comparing every pair is the quick way to find that none repeats.
    const FEW: usize = 12;
    let key = |command: &Command| match command {
        Command::Order(order) => Some((order.unit, order.ability)),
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
