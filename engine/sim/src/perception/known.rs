//! Where the enemies that a team sees stand, worked out once for all of its units.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use quarrel_space::PointTree;

use super::sees_unit;
use crate::space::{Circle, Sides, nearby};
use crate::{TeamId, World};

/// A team with fewer than one in so many of the units looks around each of its own, rather than
/// asking about each of the others.
const SMALL_SHARE: usize = 16;

/// A cache, by team, with the arrangement of units that each entry was worked out for.
#[derive(Debug, Default)]
pub(super) struct KnownEnemies(RefCell<BTreeMap<TeamId, (u64, Arc<PointTree>)>>);

impl Clone for KnownEnemies {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl KnownEnemies {
    pub fn clear(&mut self) {
        self.0.get_mut().clear();
    }
}

/// In fog, the places of the enemies that a team sees. Deaths do not renew it, so it may also hold
/// places where the team now sees none.
pub(crate) fn places_of_known_enemies(world: &World, team: TeamId) -> Option<Arc<PointTree>> {
    world.has_fog().then_some(())?;
    let (mut cache, arrangement) =
        (world.perception.known.0.borrow_mut(), world.units.rearrangements());
    if cache.get(&team).is_none_or(|(built_for, _)| *built_for != arrangement) {
        cache.insert(team, (arrangement, list(world, team).into()));
    }
    cache.get(&team).map(|(_, places)| places.clone())
}

fn list(world: &World, team: TeamId) -> PointTree {
    let mut places = Vec::new();
    let mut note = |id| {
        if world.teams.are_enemies(team, world[id].team)
            && world[id].alive
            && sees_unit(world, team, id)
        {
            places.push(world[id].at);
        }
    };
    let is_large = world.teams[team].alive() as usize * SMALL_SHARE >= world.teams.population();
    if is_large
        || world.teams.has_alliances()
        || world.rules.landscape.has_concealment
        || world.units.has_found_any()
    {
        world.units.living().for_each(note);
        return PointTree::new(places);
    }
    let metric = world.rules.game.metric;
    let everywhere = Circle { centre: Default::default(), range: None, metric };
    for member in
        nearby::units_within(world, everywhere, Sides::Only(team), |id| world[id].team == team)
    {
        let sight =
            Circle { centre: world[member].at, range: world[member].derived.sight(), metric };
        nearby::units_within(world, sight, Sides::Against(team), |_| true)
            .into_iter()
            .for_each(&mut note);
    }
    world.perception.revealed.keys().filter(|(_, to)| *to == team).for_each(|&(id, _)| note(id));
    PointTree::new(places)
}
