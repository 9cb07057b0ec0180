//! Each unit's team and type, close together. Between two ticks, every team asks for its ids and gives
//! its actions, and this spares each of those a pass over the units themselves.

use quarrel_rules::{Id, UnitType};
use quarrel_sim::{TeamId, UnitId, World};

#[derive(Default)]
pub(super) struct Census {
    /// The index and the team of each living unit, in the order that they entered.
    living: Vec<(i32, TeamId)>,
    /// By id, for the units on the map.
    kinds: Vec<Option<Id<UnitType>>>,
    is_current: bool,
}

impl Census {
    /// For when the match may change.
    pub fn forget(&mut self) {
        self.is_current = false;
    }

    pub fn of(&mut self, world: &World) -> &Self {
        if !std::mem::replace(&mut self.is_current, true) {
            self.kinds.clear();
            self.kinds.resize(world.units.count(), None);
            self.living.clear();
            self.living.extend(world.units.listed_living().iter().map(|&id| {
                self.kinds[id.index()] = Some(world[id].kind);
                (world.units.entry(id) as i32, world[id].team)
            }));
        }
        self
    }

    /// The type of a unit, if it is on the map.
    #[inline]
    pub fn kind(&self, id: UnitId) -> Option<Id<UnitType>> {
        self.kinds[id.index()]
    }

    /// Those of a team, or of all. In a crowd teams alternate at random, so this does not branch on them.
    pub fn indices(&self, team: Option<TeamId>) -> Vec<i32> {
        let (mut found, mut count) = (vec![0; self.living.len()], 0);
        for &(index, own) in &self.living {
            found[count] = index;
            count += usize::from(team.is_none_or(|team| own == team));
        }
        found.truncate(count);
        found
    }
}
