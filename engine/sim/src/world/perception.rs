//! What each team can know. Geometry is symmetric, but each unit sees only as far as its own sight.

use quarrel_rules::{Audience, Fixed, Id, Name, Stat};
use quarrel_space::{Blocks, Point};

use super::{Sides, TeamId, UnitId, World};
use crate::{Event, Plain};

impl World {
    /// Whether one unit sees a place.
    pub fn unit_sees(&self, id: UnitId, place: Point) -> bool {
        let unit = &self[id];
        unit.profile.sight.is_none_or(|sight| {
            self.within(self.rules.game.metric, unit.at, place, sight)
                && self.clear(unit.at, place, Blocks::Sight)
        })
    }

    /// Whether any unit of a team sees a place.
    pub fn sees_place(&self, team: TeamId, place: Point) -> bool {
        let sees = |id| self.unit_sees(id, place);
        self.rules.game.sight.is_none()
            || self.any_member(team, place, self.board.longest_sight, sees)
    }

    /// Whether a unit is a team's own, in its sight, or revealed to it.
    pub fn sees_unit(&self, team: TeamId, id: UnitId) -> bool {
        self[id].team == team
            || self.state.revealed.get(&(id, team)).is_some_and(|&until| until >= self.tick())
            || self.sees_place(team, self[id].at)
    }

    /// Whether a team is in the audience of something about a unit that was at `at`.
    pub fn in_audience(&self, team: TeamId, audience: Audience, about: UnitId, at: Point) -> bool {
        self[about].team == team
            || match audience {
                Audience::Owner | Audience::Team => false,
                Audience::Seen => self.sees_unit(team, about) || self.sees_place(team, at),
                Audience::Radius(radius) => {
                    let metric = self.rules.game.metric;
                    self.any_member(team, at, radius, |id| {
                        self.within(metric, self[id].at, at, radius)
                    })
                }
                Audience::All => true,
            }
    }

    /// Whether a team can read one of a unit's stats.
    pub fn knows_stat(&self, team: TeamId, id: UnitId, stat: Id<Stat>) -> bool {
        self.in_audience(team, self.rules[stat].audience, id, self[id].at)
    }

    /// Whether a team learns of an event of the tick just played.
    pub fn hears(&self, team: TeamId, event: &Event) -> bool {
        match (event.about, event.at) {
            (Some(about), Some(at)) => self.in_audience(team, event.audience, about, at),
            _ => !matches!(event.audience, Audience::Owner | Audience::Team),
        }
    }

    /// The values that scripts have published: those for one team, or all.
    pub fn published(&self, team: Option<TeamId>) -> impl Iterator<Item = (&Name, &Plain)> {
        let shown =
            self.state.published.iter().filter(move |(_, entry)| match (team, entry.about) {
                (Some(team), Some(about)) => {
                    self.in_audience(team, entry.audience, about, self[about].at)
                }
                _ => true,
            });
        shown.map(|(name, entry)| (name, &entry.value))
    }

    /// The living units that fight for a team.
    pub fn members(&self, team: TeamId) -> impl Iterator<Item = UnitId> + '_ {
        self.living().filter(move |&id| self[id].team == team)
    }

    /// Whether `test`, which fails for any that is further off, holds for a living unit of a team.
    fn any_member(
        &self,
        team: TeamId,
        near: Point,
        range: Fixed,
        test: impl Fn(UnitId) -> bool,
    ) -> bool {
        let circle = (near, Some(range), self.rules.game.metric);
        self.any_near(circle, Sides::Only(team), |id| self[id].team == team && test(id))
    }
}
