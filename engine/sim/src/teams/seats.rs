//! Seats: the teams and units that somebody outside plays.

use serde::{Deserialize, Serialize};

use crate::{TeamId, UnitId, World};

/// What one player plays.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Seat {
    Team(TeamId),
    /// With the units that it spawns.
    Unit(UnitId),
}

impl Seat {
    /// The team whose sight it shares.
    pub fn team(self, world: &World) -> TeamId {
        match self {
            Self::Team(team) => team,
            Self::Unit(id) => world[id].home_team(),
        }
    }

    /// Whether its brains have stood down for somebody outside.
    pub fn is_held(self, world: &World) -> bool {
        world.teams.held.contains(&self)
    }

    /// Whether it may order a unit.
    pub fn plays(self, world: &World, id: UnitId) -> bool {
        world[id].team == self.team(world)
            && match self {
                Self::Team(_) => true,
                Self::Unit(own) => own == id || own == world.units.owner_of(id),
            }
    }
}

/// Whether a unit's brains have stood down for somebody outside.
#[inline]
pub fn is_held(world: &World, id: UnitId) -> bool {
    let held = &world.teams.held;
    let is_taken = |seat: Seat| held.contains(&seat) && seat.plays(world, id);
    // Seats of teams come before those of units, so the last tells whether there is any of those.
    held.last().is_some_and(|last| {
        held.contains(&Seat::Team(world[id].team))
            || matches!(last, Seat::Unit(_))
                && [id, world.units.owner_of(id)].map(Seat::Unit).into_iter().any(is_taken)
    })
}

/// Takes a seat from its brains, or gives it back. What its last player left standing ends.
pub fn hold(world: &mut World, seat: Seat, held: bool) {
    let seats = &mut world.teams.held;
    let changed = if held { seats.insert(seat) } else { seats.remove(&seat) };
    if changed {
        for id in Vec::from_iter(world.units.living().filter(|&id| seat.plays(world, id))) {
            world.units.retain_standing(id, |_| false);
            crate::orders::ongoing::agenda::clear(world, id);
            crate::travel::halt(world, id);
        }
    }
}
