//! Units copy their brains from their types, and so must be told of a change.

use std::collections::BTreeSet;

use quarrel_rules::{Brain, Id};

use crate::world::World;

/// Gives each unit that had its type's brain the brain that its type has now.
pub(super) fn follow(old: &World, new: &mut World) {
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
