//! A match as arrays, for players that learn: actions by number, their masks, and what each unit sees.
//!
//! Whatever is filled in for a team follows from what that team knows, and has a row for each of its
//! [`Squad`].

mod census;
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
        Ok(Self { team, units: members(game.world(), team) })
    }

    /// How many units it has.
    pub fn size(&self) -> usize {
        self.units.len()
    }
}

fn members(world: &World, team: TeamId) -> Vec<UnitId> {
    Vec::from_iter(world.units.listed_living().iter().copied().filter(|&id| world[id].team == team))
}
