//! What a match has copied from its rules, and so must be told of: brains, and the deadlines of
//! homing shots and delayed effects.

use std::collections::BTreeSet;
use std::mem::take;

use quarrel_rules::{Brain, Delivery, Id};

use super::rescale::{Fitter, number};
use crate::world::{Task, Timer, World};

/// Gives each unit that had its type's brain the brain that its type has now.
pub(super) fn brains(old: &World, new: &mut World) {
    let rules = new.rules.clone();
    let (mut dropped, mut taken) = (BTreeSet::new(), BTreeSet::new());
    for id in old.living() {
        let (was, unit) = (&old[id], &mut new[id]);
        if was.brain == old.rules[was.kind].brain {
            let own = &rules[unit.kind];
            let before = std::mem::replace(&mut unit.brain, own.brain);
            dropped.extend(before.filter(|_| before != own.brain).map(|it| (was.home_team(), it)));
        }
        taken.extend(unit.brain.filter(|&brain| rules[brain].team).map(|it| (was.home_team(), it)));
    }
    for (index, team) in new.state.teams.iter_mut().enumerate() {
        let stays = |brain: &Id<Brain>| {
            let pair = (Id::new(index), *brain);
            rules[*brain].team && (!dropped.contains(&pair) || taken.contains(&pair))
        };
        team.brains.retain(stays);
    }
    for (team, brain) in taken {
        let brains = &mut new.state.teams[team.index()].brains;
        if !brains.contains(&brain) {
            brains.push(brain);
        }
    }
}

impl Fitter<'_> {
    pub(super) fn homing(&mut self, new: &mut World) {
        let old = self.old;
        for (((lands, serial), shot), was) in
            take(&mut new.state.homing).into_iter().zip(old.state.homing.values())
        {
            let [before, after] = [(old, was), (&*new, &shot)].map(|(world, shot)| {
                number(world, &shot.scope, None, |ability| match &ability.delivery {
                    Delivery::Homing(homing) => Some(&homing.delay),
                    _ => None,
                })
            });
            let lands = self.deadline(|| format!("shot {serial}"), lands, before.zip(after));
            new.state.homing.insert((lands, serial), shot);
        }
    }

    /// A script's timer keeps its tick, since a script chose its length.
    pub(super) fn timers(&mut self, new: &mut World) {
        let old = self.old;
        let delay = |world: &World, timer: &Timer| match timer.task {
            Task::Effect(id) => world.peek(world.rules.effect(id).delay.as_ref()?, &timer.scope),
            Task::Script { .. } => None,
        };
        for (((due, serial), timer), was) in
            take(&mut new.state.timers).into_iter().zip(old.state.timers.values())
        {
            let delays = delay(old, was).zip(delay(new, &timer));
            let due = self.deadline(|| format!("timer {serial}"), due, delays);
            new.state.timers.insert((due, serial), timer);
        }
    }
}
