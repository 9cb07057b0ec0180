//! A match as arrays, for players that learn: actions by number, their masks, and what each unit sees.
//!
//! Whatever is filled in for a team follows from what that team knows, and has a row for each of its
//! [`Squad`].

mod channels;
mod controller;
mod facts;
mod masks;
mod menus;
mod neighbours;
mod windows;

pub use quarrel_sim::orders::menu::{Among, NEAREST};
use quarrel_sim::{TeamId, UnitId, World};

pub use self::channels::Channels;
pub use self::controller::Controller;
pub use self::facts::*;
pub use self::menus::ListedAction;
pub use self::windows::MOST_RADIUS;
use crate::{Error, Match};

/// The units that fight for a team, in the order that they entered. It holds until its match changes.
pub struct Squad {
    team: TeamId,
    units: Vec<UnitId>,
}

impl Squad {
    pub fn of(game: &Match, team: &str) -> Result<Self, Error> {
        let team = game.team(team)?;
        Ok(Self { team, units: members(game.world(), team, |id| id) })
    }

    /// How many units it has.
    pub fn size(&self) -> usize {
        self.units.len()
    }
}

/// Something of each unit of a team. In a crowd teams alternate at random, so this does not branch on them.
#[inline]
fn members<T: Copy + Default>(world: &World, team: TeamId, of: impl Fn(UnitId) -> T) -> Vec<T> {
    let living = world.units.listed_living();
    let (mut found, mut count) = (vec![T::default(); living.len()], 0);
    for &id in living {
        found[count] = of(id);
        count += usize::from(world[id].team == team);
    }
    found.truncate(count);
    found
}
