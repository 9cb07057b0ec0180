//! The teams and the turn, as a recording stores them. Each struct is a list of its fields.

use std::collections::BTreeMap;

use quarrel_rules::{Fixed, Id, Name, Stat, Ticks};
use quarrel_sim::teams::{NO_TEAM, Pact, shared::SharedStats};
use quarrel_sim::turns::Turn;
use quarrel_sim::units::pose;
use quarrel_sim::{TeamId, World};
use serde::{Deserialize, Serialize};

use super::change::{Change, id_of};

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct StoredTeam {
    alliance: Option<Name>,
    keeps_sight: bool,
    bases: BTreeMap<Name, Fixed>,
    pools: BTreeMap<Name, Fixed>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct StoredTurn {
    team: Option<Name>,
    unit: Option<Name>,
    round: u32,
    number: u32,
    started_on: Ticks,
    is_over: bool,
}

impl StoredTeam {
    fn of(world: &World, team: TeamId) -> Self {
        let named = |stats: &BTreeMap<Id<Stat>, Fixed>| {
            stats.iter().map(|(&stat, &value)| (world.rules.name(stat).clone(), value)).collect()
        };
        let (Pact { alliance, keeps_sight }, stats) =
            (world.teams.pact(team).clone(), world.teams.stats(team));
        Self { alliance, keeps_sight, bases: named(&stats.bases), pools: named(&stats.pools) }
    }

    /// `None` if it names a stat that there is not.
    pub fn apply(self, world: &mut World, team: TeamId) -> Option<()> {
        let [bases, pools] = [self.bases, self.pools].map(|stats| {
            stats
                .iter()
                .map(|(name, &value)| Some((id_of(world, name)?, value)))
                .collect::<Option<_>>()
        });
        let pact = Pact { alliance: self.alliance, keeps_sight: self.keeps_sight };
        pose::set_team(world, team, pact, SharedStats { bases: bases?, pools: pools? });
        Some(())
    }
}

impl StoredTurn {
    fn of(world: &World) -> Option<Self> {
        let &Turn { team, unit, round, number, started_on, is_over, .. } = world.turns.latest()?;
        let (team, unit) = (world.teams.name(team).cloned(), unit.map(|id| world.name_of(id)));
        Some(Self { team, unit, round, number, started_on, is_over })
    }

    pub fn to_turn(&self, world: &World) -> Option<Turn> {
        let &Self { round, number, started_on, is_over, .. } = self;
        let team = world.teams.named(self.team.as_ref()?)?;
        let unit = self.unit.as_ref().and_then(|name| world.unit_named(name));
        Some(Turn { team, unit, round, number, started_on, ending_since: None, is_over })
    }
}

/// The teams and the turn as a reader of the file has them, so far.
#[derive(Default)]
pub struct Sides {
    teams: BTreeMap<TeamId, StoredTeam>,
    turn: Option<StoredTurn>,
}

impl Sides {
    pub fn of(world: &World) -> Self {
        let mut sides = Self::default();
        sides.add_changes(world, &mut Vec::new());
        sides
    }

    pub fn add_changes(&mut self, world: &World, changes: &mut Vec<Change>) {
        if world.teams.has_alliances() || !world.rules.shared.is_empty() || !self.teams.is_empty() {
            for team in [NO_TEAM].into_iter().chain(world.teams.ids()) {
                let (now, known) =
                    (StoredTeam::of(world, team), self.teams.entry(team).or_default());
                if now != *known {
                    changes.push(Change::Side(world.teams.name(team).cloned(), now.clone()));
                    *known = now;
                }
            }
        }
        let turn = StoredTurn::of(world);
        if turn != self.turn {
            changes.push(Change::Turn(turn.clone()));
            self.turn = turn;
        }
    }
}
