//! The stats that a team or the whole match has, and that units read and spend as their own.

use std::collections::BTreeMap;

use quarrel_rules::{Fixed, Holder, Id, Refill, Rules, Stat};
use serde::{Deserialize, Serialize};

use super::{NO_TEAM, TeamId, Teams};
use crate::units::{bounded, refresh};
use crate::world::Survivors;
use crate::{Cause, Tick, Unit, World};

/// What the scenario and play have made of one holder's stats.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SharedStats {
    /// For a pool, its maximum.
    pub bases: BTreeMap<Id<Stat>, Fixed>,
    pub pools: BTreeMap<Id<Stat>, Fixed>,
}

impl Teams {
    /// Those of the match are with [`NO_TEAM`].
    pub fn stats(&self, team: TeamId) -> &SharedStats {
        &self[team].stats
    }

    pub(crate) fn stats_mut(&mut self, team: TeamId) -> &mut SharedStats {
        &mut self.list[team.index()].stats
    }

    pub(crate) fn prune_stats(&mut self, survivors: &Survivors<'_>) {
        for stats in self.list.iter_mut().flat_map(|it| [&mut it.stats.bases, &mut it.stats.pools])
        {
            stats.retain(|&stat, _| survivors.has(stat));
        }
    }
}

impl World {
    /// A stat as a unit has it: its own after modifiers, or its team's, or the match's. For a pool, its
    /// current value.
    #[inline(always)]
    pub fn stat(&self, unit: &Unit, stat: Id<Stat>) -> Fixed {
        if self.is_shared(stat) { value(self, unit.team, stat) } else { unit.stat(stat) }
    }

    /// Like [`World::stat`], but a pool gives its maximum, if it has one.
    #[inline]
    pub fn max(&self, unit: &Unit, stat: Id<Stat>) -> Option<Fixed> {
        if self.is_shared(stat) { most(self, unit.team, stat) } else { Some(unit.max(stat)) }
    }

    #[inline(always)]
    fn is_shared(&self, stat: Id<Stat>) -> bool {
        !self.rules.shared.is_empty() && self.rules[stat].is_shared()
    }
}

fn holder(rules: &Rules, team: TeamId, stat: Id<Stat>) -> TeamId {
    if rules[stat].of == Holder::Match { NO_TEAM } else { team }
}

/// A stat before its bounds. For a pool, its maximum, or 0 if it has none but its `max`.
pub fn base(world: &World, team: TeamId, stat: Id<Stat>) -> Fixed {
    let stats = world.teams.stats(holder(&world.rules, team, stat));
    stats.bases.get(&stat).copied().unwrap_or(world.rules[stat].default)
}

/// A pool's maximum, if it has one. For any other stat, its value.
pub fn most(world: &World, team: TeamId, stat: Id<Stat>) -> Option<Fixed> {
    let (def, base) = (&world.rules[stat], base(world, team, stat));
    let is_set = world.teams.stats(holder(&world.rules, team, stat)).bases.contains_key(&stat);
    if !def.pool || is_set || base > Fixed::ZERO { Some(bounded(def, base)) } else { def.max }
}

/// For a pool, its current value.
#[inline(never)]
pub fn value(world: &World, team: TeamId, stat: Id<Stat>) -> Fixed {
    let (def, most) = (&world.rules[stat], most(world, team, stat).unwrap_or(Fixed::MAX));
    if !def.pool {
        return most;
    }
    let stored = world.teams.stats(holder(&world.rules, team, stat)).pools.get(&stat).copied();
    let start = || def.start.as_ref().map(|start| start.of_unit(|it| base(world, team, it)));
    stored.or_else(start).unwrap_or_default().min(most).max(Fixed::ZERO)
}

/// Gives a team what its scenario starts it with.
pub(crate) fn start_with(world: &mut World, team: TeamId, stat: Id<Stat>, amount: Fixed) {
    let stats = world.teams.stats_mut(team);
    if world.rules[stat].pool { &mut stats.pools } else { &mut stats.bases }.insert(stat, amount);
}

/// Adds to a pool, within its bounds, and returns the real change.
pub(crate) fn add_to_pool(
    tick: &mut Tick<'_>,
    team: TeamId,
    stat: Id<Stat>,
    change: Fixed,
    cause: &Cause,
) -> Fixed {
    let (world, team) = (&mut *tick.world, holder(tick.rules, team, stat));
    let before = value(world, team, stat);
    let after =
        (before + change).min(most(world, team, stat).unwrap_or(Fixed::MAX)).max(Fixed::ZERO);
    if after != before {
        world.teams.stats_mut(team).pools.insert(stat, after);
        tell_units(tick, team, stat, cause);
    }
    after - before
}

/// Sets a stat, or a pool's maximum.
pub(crate) fn set_base(
    tick: &mut Tick<'_>,
    team: TeamId,
    stat: Id<Stat>,
    base: Fixed,
    cause: &Cause,
) {
    let team = holder(tick.rules, team, stat);
    let held = tick.rules[stat].pool.then(|| value(tick.world, team, stat));
    let stats = tick.world.teams.stats_mut(team);
    stats.bases.insert(stat, base);
    stats.pools.extend(held.map(|held| (stat, held.min(base))));
    tell_units(tick, team, stat, cause);
}

/// Units keep a copy of each shared stat that their modifiers may read.
fn tell_units(tick: &mut Tick<'_>, team: TeamId, stat: Id<Stat>, cause: &Cause) {
    if tick.rules.feeds_others[stat.index()] {
        let world = &*tick.world;
        let reads_it = |&id: &_| holder(tick.rules, world[id].team, stat) == team;
        for id in Vec::from_iter(world.units.living().filter(reads_it)) {
            tick.nested(cause, |tick| refresh::all(tick, id, cause));
        }
    }
}

/// Adds each pool's `regen`, for each team that is in and for the match.
#[inline]
pub(crate) fn regenerate(tick: &mut Tick<'_>) {
    for &stat in &tick.rules.shared {
        let Some(regen) = &tick.rules[stat].regen else { continue };
        for team in holders(tick.world, stat, None) {
            let gain = regen.of_unit(|it| {
                if tick.rules[it].is_shared() { value(tick.world, team, it) } else { Fixed::ZERO }
            });
            add_to_pool(tick, team, stat, gain, &Cause::default());
        }
    }
}

/// Fills the pools of one team as its turn starts, or of all. Those of the match are filled each round.
pub(crate) fn refill(tick: &mut Tick<'_>, only: Option<TeamId>, starts_round: bool) {
    for &stat in tick.rules.shared.iter().filter(|&&it| tick.rules[it].refill == Some(Refill::Turn))
    {
        for team in
            holders(tick.world, stat, only).into_iter().filter(|&it| it != NO_TEAM || starts_round)
        {
            let room = most(tick.world, team, stat).unwrap_or_default();
            add_to_pool(tick, team, stat, room, &Cause::default());
        }
    }
}

fn holders(world: &World, stat: Id<Stat>, only: Option<TeamId>) -> Vec<TeamId> {
    match (world.rules[stat].of, only) {
        (Holder::Match, _) => vec![NO_TEAM],
        (_, Some(team)) => vec![team],
        (_, None) => world.teams.ids().filter(|&team| world.teams[team].is_in()).collect(),
    }
}
