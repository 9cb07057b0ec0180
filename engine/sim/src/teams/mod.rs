//! The teams, and how units stand to each other.

mod alliances;
pub mod seats;
pub mod shared;
#[cfg(test)]
mod tests;

use crate::space::{Cover, facing};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Index;

use quarrel_rules::{Brain, Filter, Id, Name, Named, Relation};
use serde::{Deserialize, Serialize};

pub use self::alliances::Pact;
pub use self::seats::Seat;
use crate::{Cause, UnitId, World};

pub type TeamId = Id<Team>;

/// The team of units that have none.
pub const NO_TEAM: TeamId = Id::new(0);

/// A side.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Team {
    name: Name,
    brains: Vec<Id<Brain>>,
    had_vital: bool,
    #[serde(skip_serializing_if = "crate::is_default")]
    pact: Pact,
    /// The stats of the match are kept with [`NO_TEAM`]'s.
    #[serde(skip_serializing_if = "crate::is_default")]
    stats: shared::SharedStats,
    /// Its own living units, whoever has converted them; and the vital ones among those.
    #[serde(skip)]
    alive: u32,
    #[serde(skip)]
    vital: u32,
}

impl Named for Team {
    const MARKER: &'static str = "$team";
}

impl Team {
    /// Whether it can still win.
    pub fn is_in(&self) -> bool {
        if self.had_vital { self.vital > 0 } else { self.alive > 0 }
    }

    /// How many of its own units are alive.
    pub fn alive(&self) -> u32 {
        self.alive
    }

    /// The brains that think for the whole team.
    pub fn brains(&self) -> &[Id<Brain>] {
        &self.brains
    }
}

/// The teams in the order that they entered, after [`NO_TEAM`].
#[derive(Clone, Debug)]
pub struct Teams {
    list: Vec<Team>,
    by_name: BTreeMap<Name, TeamId>,
    /// The match began with units of more than one alliance.
    contested: bool,
    /// The seats whose brains have stood down.
    held: BTreeSet<Seat>,
    population: usize,
    camps: alliances::Camps,
}

impl Default for Teams {
    fn default() -> Self {
        Self::restore(vec![Team::default()], false, BTreeSet::new())
    }
}

impl Teams {
    /// Teams with no living units counted yet.
    pub(crate) fn restore(list: Vec<Team>, contested: bool, held: BTreeSet<Seat>) -> Self {
        let named = list.iter().enumerate().skip(1).rev();
        let by_name = named.map(|(index, team)| (team.name.clone(), Id::new(index))).collect();
        let camps = alliances::Camps::of(&list);
        Self { list, by_name, contested, held, population: 0, camps }
    }

    pub(crate) fn stored(&self) -> &[Team] {
        &self.list
    }

    /// The team of this name, which enters the match if it is new.
    pub(crate) fn join(&mut self, name: &Name) -> TeamId {
        self.named(name).unwrap_or_else(|| {
            let id = Id::new(self.list.len());
            self.list.push(Team { name: name.clone(), ..Team::default() });
            self.by_name.insert(name.clone(), id);
            if self.has_alliances() {
                self.camps = alliances::Camps::of(&self.list);
            }
            id
        })
    }

    /// Teams that join after this do not make the match a contest.
    pub(crate) fn close_entries(&mut self) {
        self.contested = self.ids().any(|team| self.are_enemies(team, Id::new(1)));
    }

    pub(crate) fn is_contested(&self) -> bool {
        self.contested
    }

    /// Every team, without [`NO_TEAM`].
    pub fn ids(&self) -> impl ExactSizeIterator<Item = TeamId> + use<> {
        (1..self.list.len()).map(Id::new)
    }

    /// One more than the highest index of a team.
    pub(crate) fn slots(&self) -> usize {
        self.list.len()
    }

    /// `None` for [`NO_TEAM`].
    pub fn name(&self, team: TeamId) -> Option<&Name> {
        (team != NO_TEAM).then(|| &self[team].name)
    }

    /// A team's place among [`Teams::ids`], which leave out [`NO_TEAM`].
    #[inline]
    pub fn place(&self, team: TeamId) -> Option<u32> {
        (team.index() as u32).checked_sub(1)
    }

    pub fn named(&self, name: &str) -> Option<TeamId> {
        self.by_name.get(name).copied()
    }

    /// How many units are alive.
    pub fn population(&self) -> usize {
        self.population
    }

    pub(crate) fn held(&self) -> &BTreeSet<Seat> {
        &self.held
    }

    pub(crate) fn count_in(&mut self, team: TeamId, vital: bool) {
        let team = &mut self.list[team.index()];
        team.alive += 1;
        team.vital += u32::from(vital);
        team.had_vital |= vital;
        self.population += 1;
    }

    pub(crate) fn count_out(&mut self, team: TeamId, vital: bool) {
        let team = &mut self.list[team.index()];
        team.alive -= 1;
        team.vital -= u32::from(vital);
        self.population -= 1;
    }

    pub(crate) fn add_brain(&mut self, team: TeamId, brain: Id<Brain>) {
        let brains = &mut self.list[team.index()].brains;
        if !brains.contains(&brain) {
            brains.push(brain);
        }
    }

    pub(crate) fn retain_brains(&mut self, keeps: impl Fn(TeamId, Id<Brain>) -> bool) {
        for (index, team) in self.list.iter_mut().enumerate() {
            team.brains.retain(|&brain| keeps(Id::new(index), brain));
        }
    }
}

impl Index<TeamId> for Teams {
    type Output = Team;

    #[inline]
    fn index(&self, team: TeamId) -> &Team {
        &self.list[team.index()]
    }
}

/// Whether units of two teams would be enemies, were there no alliances.
#[inline(always)]
pub(crate) fn may_be_enemies(a: TeamId, b: TeamId) -> bool {
    // In a crowd the answer is as good as random, so `&` is used where `&&` would branch.
    (a != b) & (a != NO_TEAM) & (b != NO_TEAM)
}

/// Whether a unit stands in a relation to the source of `cause`.
#[inline(always)]
pub fn is_related(world: &World, relation: Relation, cause: &Cause, id: UnitId) -> bool {
    let (team, is_source) = (world[id].team, cause.source == Some(id));
    match relation {
        Relation::Any => true,
        Relation::Other => !is_source,
        Relation::Enemy => world.teams.are_enemies(team, cause.team) & !is_source,
        Relation::Team => (team == cause.team) & (team != NO_TEAM) | is_source,
        Relation::Ally => world.teams.are_allied(team, cause.team) & !is_source,
        Relation::Friend => world.teams.are_allied(team, cause.team) | is_source,
    }
}

/// Whether a unit is of the sort that `filter` asks for, as the source of `cause` sees it.
#[inline(always)]
pub fn fits(world: &World, filter: &Filter, cause: &Cause, id: UnitId) -> bool {
    fits_from(world, filter, cause, id, || cause.source.map(|source| Cover::of(world, source)))
}

/// Like [`fits`], with that source at any place.
#[inline(always)]
pub(crate) fn fits_from(
    world: &World,
    filter: &Filter,
    cause: &Cause,
    id: UnitId,
    place: impl FnOnce() -> Option<Cover>,
) -> bool {
    is_of_sort(world, filter, cause, id)
        && filter.side.is_none_or(|side| {
            place().is_some_and(|place| facing::side_of(world, id, place) == side)
        })
}

/// Like [`fits`], wherever the two stand.
#[inline(always)]
pub(crate) fn is_of_sort(world: &World, filter: &Filter, cause: &Cause, id: UnitId) -> bool {
    let tags = || world[id].derived.tags();
    let has_tags = (filter.tags.is_empty() || tags().has_all(&filter.tags))
        && (filter.without.is_empty() || !filter.without.has_any(tags()));
    has_tags & is_related(world, filter.relation, cause, id)
}

/// The living units that fight for a team.
pub fn members(world: &World, team: TeamId) -> impl Iterator<Item = UnitId> + '_ {
    world.units.living().filter(move |&id| world[id].team == team)
}
