//! The living units as columns, for games that read thousands on each tick.

use quarrel_rules::{Id, Kind, Stat};
use quarrel_sim::{TeamId, UnitId, World, perception};

use crate::Error;

/// A row for each living unit, in the order that they entered.
/// [`Match::read_units`](crate::Match::read_units) fills it, and it keeps its memory between ticks.
#[derive(Clone, Debug, Default)]
pub struct UnitTable {
    ids: Vec<UnitId>,
    indices: Vec<u32>,
    positions: Vec<[f64; 2]>,
    teams: Vec<Option<u32>>,
    types: Vec<u32>,
    stats: Vec<(String, Vec<f64>)>,
}

impl UnitTable {
    /// An empty table, with a column for each of these stats.
    pub fn with_stats(stats: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self {
            stats: stats.into_iter().map(|name| (name.into(), Vec::new())).collect(),
            ..Self::default()
        }
    }

    /// Each unit's index, which a [`Batch`](crate::Batch) orders it by.
    pub fn indices(&self) -> &[u32] {
        &self.indices
    }

    /// Where each is.
    pub fn positions(&self) -> &[[f64; 2]] {
        &self.positions
    }

    /// The team that each fights for, by its place in [`Match::teams`](crate::Match::teams).
    pub fn teams(&self) -> &[Option<u32>] {
        &self.teams
    }

    /// Each one's type, by its place in [`Content::unit_types`](crate::Content::unit_types).
    pub fn types(&self) -> &[u32] {
        &self.types
    }

    /// The column of a stat, if the table was made with it. A pool shows its current value, and a
    /// stat that the reading team may not know is NaN.
    pub fn stat(&self, name: &str) -> Option<&[f64]> {
        self.stats.iter().find(|(own, _)| own == name).map(|(_, column)| &column[..])
    }

    /// Fills it with every unit, or those that a team sees. On an error it is left as it was.
    pub(in crate::game) fn fill(
        &mut self,
        world: &World,
        team: Option<TeamId>,
    ) -> Result<(), Error> {
        fn refill<T>(column: &mut Vec<T>, values: impl Iterator<Item = T>) {
            column.clear();
            column.extend(values);
        }
        let look_up = |(name, _): &(String, _)| {
            world
                .rules
                .names
                .resolve(name, None)
                .map_err(|error| Error::Unknown(error.message(Kind::Stat, name)))
        };
        let stats: Vec<Id<Stat>> = self.stats.iter().map(look_up).collect::<Result<_, _>>()?;
        let seen = world
            .units
            .living()
            .filter(|&id| team.is_none_or(|team| perception::sees_unit(world, team, id)));
        refill(&mut self.ids, seen);
        let ids = || self.ids.iter().copied();
        refill(&mut self.indices, ids().map(|id| world.units.entry(id)));
        refill(&mut self.positions, ids().map(|id| world.space.coordinates(world[id].at)));
        refill(&mut self.teams, ids().map(|id| world.teams.place(world[id].team)));
        refill(&mut self.types, ids().map(|id| world[id].kind.index() as u32));
        for (stat, (_, column)) in stats.into_iter().zip(&mut self.stats) {
            let is_known =
                |id| team.is_none_or(|team| perception::knows_stat(world, team, id, stat));
            refill(
                column,
                ids().map(|id| {
                    if is_known(id) { world.stat(&world[id], stat).to_f64() } else { f64::NAN }
                }),
            );
        }
        Ok(())
    }
}
