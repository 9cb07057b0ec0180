//! Seats: the teams and units that somebody outside plays, and what each may know.

use quarrel_rules::{Ability, Audience, Id, Kind, Name, Stat, Term};
use quarrel_space::Point;
use serde::{Deserialize, Serialize};

use super::{Holder, TeamId, UnitId, World};
use crate::{Event, Refusal};

/// What one player plays.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Seat {
    Team(TeamId),
    /// With the units that it spawns.
    Unit(UnitId),
}

impl World {
    /// The team whose sight a seat shares.
    pub fn team_of(&self, seat: Seat) -> TeamId {
        match seat {
            Seat::Team(team) => team,
            Seat::Unit(id) => self[id].home_team(),
        }
    }

    /// Whether a seat may order a unit.
    pub fn plays(&self, seat: Seat, id: UnitId) -> bool {
        self[id].team == self.team_of(seat)
            && match seat {
                Seat::Team(_) => true,
                Seat::Unit(own) => own == id || own == self.owner_of(id),
            }
    }

    /// Whether a unit's brains have stood down for somebody outside.
    pub fn is_held(&self, id: UnitId) -> bool {
        self.state.held.iter().any(|&seat| self.plays(seat, id))
    }

    /// Takes a seat from its brains, or gives it back. What its last player left standing ends.
    pub fn hold(&mut self, seat: Seat, held: bool) {
        let changed =
            if held { self.state.held.insert(seat) } else { self.state.held.remove(&seat) };
        let units: Vec<_> = self.living().filter(|&id| changed && self.plays(seat, id)).collect();
        for id in units {
            if let Some(detail) = &mut self[id].detail {
                detail.standing.clear();
            }
        }
    }

    /// Whether a seat is in the audience of something about a unit that was at `at`. For the seat of
    /// one unit, `owner` leaves its teammates out, and a radius is counted to its own units.
    pub fn informs(&self, seat: Seat, audience: Audience, about: UnitId, at: Point) -> bool {
        match (seat, audience) {
            (Seat::Unit(_), Audience::Owner) => self.plays(seat, about),
            (Seat::Unit(_), Audience::Radius(radius)) => {
                let near =
                    |id: UnitId| self.within(self.rules.game.metric, self[id].at, at, radius);
                self.plays(seat, about) || self.living().any(|id| self.plays(seat, id) && near(id))
            }
            _ => self.in_audience(self.team_of(seat), audience, about, at),
        }
    }

    /// Whether a seat learns of an event of the tick just played.
    pub fn tells(&self, seat: Seat, event: &Event) -> bool {
        match (event.about, event.at) {
            (Some(about), Some(at)) => self.informs(seat, event.audience, about, at),
            _ => self.hears(self.team_of(seat), event),
        }
    }

    /// A copy as brains will find it on the coming tick, but for what hooks do before they think.
    pub fn foresee(&self) -> Self {
        let mut next = self.clone();
        next.state.tick = next.state.tick.saturating_add(1);
        for id in self.living().filter(|&id| self[id].detail().statuses.iter().any(|b| !b.active)) {
            let now = next.tick();
            let statuses = next[id].detail_mut().statuses.iter_mut();
            statuses.for_each(|borne| borne.active |= borne.from <= now);
            next.refresh(id);
        }
        next
    }

    /// Why a unit cannot use an ability, whatever the target and however long it waits.
    pub fn hindrance(&self, user: UnitId, ordered: Id<Ability>) -> Result<(), Refusal> {
        let id = self.route(user, ordered);
        let (unit, ability) = (&self[user], &self.rules[id]);
        Refusal::Dead.unless(unit.alive)?;
        Refusal::Disabled.unless(!ability.about.disabled)?;
        let requires = ability.requires.as_ref();
        Refusal::Requirement.unless(requires.is_none_or(|needs| self.meets(user, needs)))?;
        Refusal::InvalidState.unless(!unit.profile.blocks.has_any(&ability.about.tags))?;
        self.bill(user, ability, &self.scope(user, id, None)).map(drop)
    }

    /// Each modifier of a unit's stat, with the definition that gives it.
    pub fn modifiers_of(&self, id: UnitId, stat: Id<Stat>) -> Vec<(Kind, &Name, Term)> {
        let rules = &*self.rules;
        let modifier = |&holder: &Holder| {
            let modifier = holder.grants(rules).modifiers.get(&stat)?;
            let term = modifier.term(|stat| self.base_stat(id, stat));
            Some(match holder {
                Holder::Type(it) => (Kind::Unit, rules.name(it), term),
                Holder::Item(it) => (Kind::Item, rules.name(it), term),
                Holder::Style(it) => (Kind::Style, rules.name(it), term),
                Holder::Status(it, _) => (Kind::Status, rules.name(it), term),
            })
        };
        self[id].profile.holders.iter().filter_map(modifier).collect()
    }
}
