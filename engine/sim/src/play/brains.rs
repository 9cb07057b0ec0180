//! Brains: scripts that give orders, and the built-in one that picks at random.

use quarrel_rules::{Ability, Brain, Delivery, Fixed, Id, Phase, Slot};
use quarrel_space::{Dir, Point};

use super::Play;
use super::intake::{Origin, Pending};
use crate::{Call, Callee, Cause, StateKey, Target, TeamId, UnitId};

/// The random brain aims no further than this.
const FARTHEST: Fixed = Fixed::whole(32);

/// One thing that the random brain can order.
#[derive(Clone, Copy, Debug)]
pub(super) struct Choice {
    ability: Id<Ability>,
    phase: Id<Phase>,
    aim: Aim,
}

#[derive(Clone, Copy, Debug)]
enum Aim {
    Own,
    Dir(Dir),
    /// A place, as seen from `[0, 0]`.
    Offset(Point),
}

impl Play<'_> {
    #[inline]
    fn thinks_now(&self, brain: &Brain) -> bool {
        !brain.about.disabled
            && (brain.period == 1 || (self.world.tick() - 1).is_multiple_of(brain.period))
    }

    /// Calls the scripted brains that are due. They all see the same world, since orders wait.
    pub(super) fn think(&mut self) {
        let rules = self.rules;
        let scripted = || rules.definitions.brains.iter().filter(|brain| brain.lua.is_some());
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
        let Some(function) = brain.lua.filter(|_| self.thinks_now(brain)) else { return };
        let cause = Cause { source: unit, team, ..Cause::default() };
        let call = Call {
            state: Some(StateKey::Brain(team, unit, id)),
            data: Some(&brain.about.data),
            side: Some(team),
            ..Call::new(Callee::Linked(function), cause)
        };
        self.invoke(&call, cause);
        self.settle();
    }

    #[inline(always)]
    pub(super) fn pick_at_random(&mut self, id: UnitId, brain: Id<Brain>) {
        if !self.rules[brain].random || !self.thinks_now(&self.rules[brain]) {
            return;
        }
        let (kind, at) = (self.world[id].kind.index(), self.world[id].at);
        if self.scratch.choices[kind].is_none() {
            self.scratch.choices[kind] = Some(self.choices(id));
        }
        let choices = self.scratch.choices[kind].as_deref().unwrap_or_default();
        if choices.is_empty() {
            return;
        }
        let Choice { ability, phase, aim } =
            choices[self.world.state.rng.below(choices.len() as u32) as usize];
        let mut target = match aim {
            Aim::Own => Target::None,
            Aim::Dir(dir) => Target::Dir(dir),
            Aim::Offset(to) => {
                Target::Point(self.world.grid.topology().translate(at, Point::default(), to))
            }
        };
        // An ability that needs a unit is aimed at whoever stands there now. With nobody there,
        // the order is dropped before it costs a place in the shuffle.
        if let (true, Target::Point(cell)) = (self.rules[ability].plan.needs_unit, target) {
            let Some(occupant) = self.world.occupant(cell) else { return };
            target = Target::Unit(occupant);
        }
        let pending = Pending {
            unit: id,
            ability,
            target,
            args: 0,
            origin: Origin::Random,
            moved: None,
            arrivals: true,
        };
        self.scratch.queues[phase.index()].orders.push(pending);
    }

    /// What units of this one's type can order, by the type's own numbers.
    #[cold]
    fn choices(&mut self, id: UnitId) -> Vec<Choice> {
        let (rules, topology) = (self.rules, self.world.grid.topology());
        let profile = self.world.type_profile(self.world[id].kind);
        let read =
            |value: &quarrel_rules::Steady| value.of_unit(|stat| profile.stats[stat.index()]);
        let mut choices = Vec::new();
        for &ability in &profile.abilities {
            let def = &rules[ability];
            let usual =
                |slot: &&Slot| !rules[slot.name].between_turns && !rules[slot.name].about.disabled;
            let Some(slot) = def.plan.slots.iter().find(usual) else { continue };
            let mut add = |aim| choices.push(Choice { ability, phase: slot.name, aim });
            match &def.reach {
                Some(reach) if !def.plan.steps => {
                    let (metric, origin) = (self.world.metric_of(reach), Point::default());
                    let range = reach.range.as_ref().map_or(Fixed::ONE, read).min(FARTHEST);
                    let least = reach.min_range.as_ref().map_or(Fixed::ZERO, read);
                    topology
                        .disc(metric, origin, range.millionths())
                        .filter(|&to| self.world.distance(metric, origin, to) >= least)
                        .filter(|&to| reach.own_position || to != origin)
                        .for_each(|to| add(Aim::Offset(to)));
                }
                _ if def.plan.steps || matches!(def.delivery, Delivery::Projectile(_)) => {
                    topology.dirs().iter().for_each(|&dir| add(Aim::Dir(dir)));
                }
                _ => add(Aim::Own),
            }
        }
        choices
    }
}
