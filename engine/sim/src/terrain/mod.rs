//! Terrain that has changed since the match began, and what each team remembers in its place.

mod change;
pub(crate) mod hits;

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use quarrel_rules::{Id, Rules, Terrain};
use quarrel_space::{Grid, Plane, Point};

pub(crate) use self::change::set;
use crate::teams::{NO_TEAM, TeamId};
use crate::world::RestoreError;
use crate::{World, perception};

/// A grid tells so many kinds of terrain apart.
const MOST_KINDS: usize = 256;

/// Under [`NO_TEAM`], the sites that differ from the scenario's map. Under any other team, what it last
/// saw in the sites that have changed since. No inner map is empty.
pub type Ledger = BTreeMap<TeamId, BTreeMap<Point, Id<Terrain>>>;

/// The changes to a match's terrain.
#[derive(Clone, Debug, Default)]
pub struct TerrainChanges {
    ledger: Ledger,
    /// How many cells the ledger lists.
    entries: usize,
    beliefs: BTreeMap<TeamId, Belief>,
    revision: u64,
}

/// The map that a team believes in. It is copied when that team first needs it, and kept in step.
#[derive(Clone, Debug, Default)]
struct Belief {
    grid: OnceLock<Arc<Grid>>,
    plane: OnceLock<Arc<Plane>>,
}

impl TerrainChanges {
    #[inline(always)]
    pub(crate) fn is_empty(&self) -> bool {
        self.ledger.is_empty()
    }

    pub fn ledger(&self) -> &Ledger {
        &self.ledger
    }

    /// A number that changes whenever the ledger does.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// What a team takes a cell for, or else what it is, if that is not simply as the map has it.
    pub(crate) fn changed(&self, team: Option<TeamId>, at: Point) -> Option<Id<Terrain>> {
        let listed = |team| self.ledger.get(&team)?.get(&at).copied();
        team.and_then(listed).or_else(|| listed(NO_TEAM))
    }

    /// The grid as a team last saw it.
    pub(crate) fn known_to<'a>(&'a self, team: TeamId, real: &'a Grid, rules: &Rules) -> &'a Grid {
        let Some((stale, belief)) = self.ledger.get(&team).zip(self.beliefs.get(&team)) else {
            return real;
        };
        belief.grid.get_or_init(|| {
            let mut grid = real.clone();
            stale.iter().for_each(|(&at, &terrain)| _ = grid.set(at, rules.geometry(terrain)));
            grid.into()
        })
    }

    /// The plane as a team last saw it.
    pub(crate) fn plane_known_to<'a>(
        &'a self,
        team: TeamId,
        real: &'a Plane,
        rules: &Rules,
    ) -> &'a Plane {
        let Some((stale, belief)) = self.ledger.get(&team).zip(self.beliefs.get(&team)) else {
            return real;
        };
        belief.plane.get_or_init(|| {
            let mut plane = real.clone();
            stale.iter().for_each(|(&site, &terrain)| _ = plane.set(site, rules.geometry(terrain)));
            plane.into()
        })
    }

    /// Writes one entry of the ledger, and leaves the maps as they are. A drawing of a recording calls
    /// this, and is [settled](crate::units::pose::settle) afterwards.
    pub fn put(&mut self, team: TeamId, at: Point, terrain: Option<Id<Terrain>>) {
        let cells = self.ledger.entry(team).or_default();
        let old = match terrain {
            Some(terrain) => cells.insert(at, terrain),
            None => cells.remove(&at),
        };
        if cells.is_empty() {
            self.ledger.remove(&team);
        } else {
            self.beliefs.entry(team).or_default();
        }
        self.entries = self.entries + usize::from(terrain.is_some()) - usize::from(old.is_some());
        self.revision += u64::from(old != terrain);
    }

    /// A team has seen what a cell now is.
    fn learn(&mut self, team: TeamId, at: Point, real: quarrel_space::Terrain) {
        self.put(team, at, None);
        let Some(belief) = self.beliefs.get_mut(&team) else { return };
        if let Some(grid) = belief.grid.get_mut() {
            Arc::make_mut(grid).set(at, real);
        }
        if let Some(plane) = belief.plane.get_mut() {
            Arc::make_mut(plane).set(at, real);
        }
    }
}

/// The sites that differ from the scenario's map, as far as a team knows.
pub fn differences(world: &World, team: Option<TeamId>) -> BTreeMap<Point, Id<Terrain>> {
    let listed = [Some(NO_TEAM), team].into_iter().filter_map(|it| world.terrain.ledger.get(&it?));
    let mut cells = BTreeMap::from_iter(listed.flatten().map(|(&at, &terrain)| (at, terrain)));
    cells.retain(|&at, terrain| world.original_terrain(at) != Some(*terrain));
    cells
}

/// Lays a snapshot's changes over the scenario's map, less those that a reload has left outside it.
pub(crate) fn restore(world: &mut World, ledger: &Ledger) -> Result<(), RestoreError> {
    if !ledger.is_empty() && world.rules.definitions.terrains.len() > MOST_KINDS {
        return Err(RestoreError(format!(
            "terrain has changed, so there can be at most {MOST_KINDS} terrains"
        )));
    }
    for (&team, cells) in ledger {
        for (&at, &terrain) in cells {
            let is_on_map = match team == NO_TEAM {
                true => world.space.set_terrain(at, world.rules.geometry(terrain)),
                false => world.original_terrain(at).is_some(),
            };
            if is_on_map {
                world.terrain.put(team, at, Some(terrain));
            }
        }
    }
    Ok(())
}

/// Has each team learn of the changed cells that it now sees.
#[inline]
pub(crate) fn look_again(world: &mut World) {
    if world.terrain.is_empty() {
        return;
    }
    for team in Vec::from_iter(world.terrain.ledger.keys().copied().filter(|&team| team != NO_TEAM))
    {
        for at in perception::seen_among(world, team, &world.terrain.ledger[&team]) {
            if let Some(real) = world.chart(None).terrain_of(at) {
                world.terrain.learn(team, at, world.rules.geometry(real));
            }
        }
    }
}
