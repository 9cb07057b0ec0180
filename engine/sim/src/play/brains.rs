//! Brains that are scripts.

use quarrel_rules::{Brain, Id};

use super::Play;
use crate::world::Seat;
use crate::{Call, Callee, Cause, Owner, StateKey, TeamId, UnitId};

impl Play<'_> {
    #[inline]
    pub(super) fn thinks_now(&self, brain: &Brain) -> bool {
        !brain.about.disabled
            && (brain.period == 1 || (self.world.tick() - 1).is_multiple_of(brain.period))
    }

    /// Calls the scripted brains that are due. They all see the same world, since orders wait.
    pub(super) fn think(&mut self) {
        let rules = self.rules;
        let scripted = || rules.definitions.brains.iter().filter(|brain| !brain.random);
        if !scripted().any(|brain| self.thinks_now(brain)) {
            return;
        }
        for team in (0..self.world.state.teams.len()).map(TeamId::new) {
            let side = &self.world.state.teams[team.index()];
            for brain in if side.is_in() { side.brains.clone() } else { Vec::new() } {
                self.call_brain(brain, team, None);
            }
        }
        for index in 0..self.world.living.len() {
            let id = self.world.living[index];
            let unit = &self.world[id];
            if let Some(brain) = unit.brain.filter(|&brain| unit.alive && !rules[brain].team) {
                self.call_brain(brain, unit.team, Some(id));
            }
        }
    }

    fn call_brain(&mut self, id: Id<Brain>, team: TeamId, unit: Option<UnitId>) {
        let brain = &self.rules[id];
        let held = &self.world.state.held;
        if unit.map_or_else(|| held.contains(&Seat::Team(team)), |unit| self.world.is_held(unit)) {
            return;
        }
        if let Some(unit) = unit.filter(|_| brain.program.is_some() && self.thinks_now(brain)) {
            return self.update_program(id, unit);
        }
        let Some(function) = brain.lua.filter(|_| self.thinks_now(brain)) else { return };
        let cause = Cause { source: unit, team, ..Cause::default() };
        let call = Call {
            state: Some(StateKey::Brain(team, unit, id)),
            side: Some(team),
            ..Call::new(Callee::Linked(function), cause)
        };
        self.invoke(&call.of(Some(Owner::Brain(id)), self.rules), cause);
        self.settle();
    }
}
