//! Which teams fight, see and win together.

use std::collections::BTreeMap;

use quarrel_rules::Name;
use serde::{Deserialize, Serialize};

use super::{NO_TEAM, Team, TeamId, Teams, may_be_enemies};
use crate::World;

/// How a team stands to others.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Pact {
    /// Without one, the team is an alliance of its own name.
    pub alliance: Option<Name>,
    pub keeps_sight: bool,
}

/// For each team, the first team of its alliance. It is empty while no team names one.
#[derive(Clone, Debug)]
pub(super) struct Camps(Vec<TeamId>);

impl Camps {
    pub fn of(teams: &[Team]) -> Self {
        if teams.iter().all(|team| team.pact.alliance.is_none()) {
            return Self(Vec::new());
        }
        let mut firsts = BTreeMap::new();
        let camps = teams.iter().enumerate().skip(1).map(|(index, team)| {
            *firsts
                .entry(team.pact.alliance.as_ref().unwrap_or(&team.name))
                .or_insert(TeamId::new(index))
        });
        Self([NO_TEAM].into_iter().chain(camps).collect())
    }
}

impl Teams {
    #[inline(always)]
    pub fn has_alliances(&self) -> bool {
        !self.camps.0.is_empty()
    }

    #[inline(always)]
    fn camp(&self, team: TeamId) -> TeamId {
        self.camps.0.get(team.index()).copied().unwrap_or(team)
    }

    /// A unit with no team is nobody's enemy.
    #[inline(always)]
    pub fn are_enemies(&self, a: TeamId, b: TeamId) -> bool {
        may_be_enemies(self.camp(a), self.camp(b))
    }

    /// A team is allied with itself, and a unit with no team with nobody.
    #[inline(always)]
    pub fn are_allied(&self, a: TeamId, b: TeamId) -> bool {
        (self.camp(a) == self.camp(b)) & (a != NO_TEAM)
    }

    /// Whether each sees all that the other does.
    #[inline(always)]
    pub fn share_sight(&self, a: TeamId, b: TeamId) -> bool {
        a == b
            || self.has_alliances()
                && self.are_allied(a, b)
                && !self[a].pact.keeps_sight
                && !self[b].pact.keeps_sight
    }

    /// A team, and then those that share their sight with it.
    #[inline]
    pub fn sharing_sight(&self, team: TeamId) -> impl Iterator<Item = TeamId> {
        let others = self.ids().take(self.camps.0.len());
        [team]
            .into_iter()
            .chain(others.filter(move |&other| other != team && self.share_sight(team, other)))
    }

    /// The name under which a team wins.
    pub fn alliance(&self, team: TeamId) -> Option<&Name> {
        self[team].pact.alliance.as_ref().or(self.name(team))
    }

    /// The team of this name, or else the first of the alliance that has it.
    pub fn team_or_alliance(&self, name: &str) -> Option<TeamId> {
        self.named(name)
            .or_else(|| self.ids().find(|&it| self.alliance(it).is_some_and(|own| **own == *name)))
    }

    pub fn pact(&self, team: TeamId) -> &Pact {
        &self[team].pact
    }

    pub(crate) fn set_pacts(&mut self, pacts: impl IntoIterator<Item = (TeamId, Pact)>) {
        for (team, pact) in pacts {
            self.list[team.index()].pact = pact;
        }
        self.camps = Camps::of(&self.list);
    }
}

impl World {
    /// Changes how a team stands to others.
    pub fn set_pact(&mut self, team: TeamId, pact: Pact) {
        self.teams.set_pacts([(team, pact)]);
        self.units.note_rearranged();
    }
}
