//! What a seat is told of an event: whether it learns of it at all, and which of its fields.
//!
//! Units and places are cut by their type and not by their key, so a new event, or one of content's
//! own, keeps its secrets with no code here. A team sees what its units see as the tick ends, and
//! what those in the event saw at the time.

use super::concealment;
use crate::events::Extra;
use crate::space::Cover;
use quarrel_rules::{Audience, Fixed, HP, Id, Name, Stat};
use quarrel_space::Point;

use super::hazards::is_revealed_own;
use super::{Numbering, has_secrets, in_audience, is_revealed, sees_area, sees_from, sees_place};
use crate::teams::Seat;
use crate::{Event, EventData, ScriptTable, ScriptValue, TeamId, UnitId, World};

/// So that an event which names a whole army costs no more than its size.
const MOST_EYES: usize = 8;

pub(crate) type Cast = smallvec::SmallVec<[Presence; 2]>;

/// A unit that an event names, as it was at the time.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Presence {
    unit: UnitId,
    team: TeamId,
    at: Point,
    sight: Option<Fixed>,
    detects: Option<Fixed>,
    is_concealed: bool,
    /// It was alive, or the event is its leaving.
    is_on_map: bool,
}

impl Presence {
    fn of(world: &World, id: UnitId) -> Self {
        let unit = &world[id];
        Self {
            unit: id,
            team: unit.team,
            at: unit.at,
            sight: unit.derived.sight(),
            detects: unit.derived.detects(),
            is_concealed: unit.derived.is_concealed(),
            is_on_map: unit.alive,
        }
    }

    /// Each unit that an event names, in the order that they entered. Without fog, none is needed.
    pub fn of_all(world: &World, event: &Event) -> Cast {
        let mut cast = Cast::new();
        if world.has_fog() {
            event.each_unit(|id| cast.push(Self::of(world, id)));
            cast.sort_unstable_by_key(|it| it.unit);
            cast.dedup_by_key(|it| it.unit);
            if let EventData::Died { unit, .. } | EventData::Removed { unit } = event.data {
                cast.iter_mut().for_each(|it| it.is_on_map |= it.unit == unit);
            }
        }
        cast
    }
}

/// The fields of an event of the last tick as a seat may know them, with nil for those that it may
/// not. `None` if it does not learn of the event. `numbering` is that of its team.
pub fn retell(
    world: &World,
    seat: Seat,
    event: &Event,
    numbering: &mut Numbering,
) -> Option<Vec<(Name, ScriptValue)>> {
    let listener = Listener { world, seat, team: seat.team(world), event };
    listener.hears().then(|| listener.fields(numbering))
}

struct Listener<'a> {
    world: &'a World,
    seat: Seat,
    team: TeamId,
    event: &'a Event,
}

impl Listener<'_> {
    fn hears(&self) -> bool {
        let is_addressed = match self.event.about.zip(self.event.at) {
            _ if self.event.audience == Audience::Seen => true,
            Some((about, at)) => in_audience(self.world, self.seat, self.event.audience, about, at),
            None => self.is_announced(),
        };
        let may_know_of = match &self.event.data {
            EventData::StatChanged { unit, stat, .. } => {
                let stat = self.world.rules.names.resolve(stat, None);
                stat.is_ok_and(|stat| self.knows_stat(*unit, stat))
            }
            _ => true,
        };
        is_addressed
            && may_know_of
            && (self.is_announced() || !self.world.has_fog() || self.perceives())
    }

    /// Content has asked for it to be told to those who do not see it.
    fn is_announced(&self) -> bool {
        matches!(self.event.audience, Audience::All | Audience::Radius(_))
    }

    fn perceives(&self) -> bool {
        let knows_subject = || self.event.about.is_some_and(|about| self.knows(about));
        match &self.event.data {
            _ if self.is_own_delivery() && is_revealed_own(self.world, self.team, self.team) => {
                true
            }
            EventData::Launched { from: at, .. }
            | EventData::Bounced { at, .. }
            | EventData::Spent { at, .. }
            | EventData::AreaEnded { at, .. } => self.knows_place(*at),
            EventData::AreaStruck { at, cells, .. } => {
                self.knows_place(*at) || cells.iter().any(|&cell| self.sees(cell))
            }
            EventData::AreaAdded { at, id, .. } => self.knows_place(*at) || self.knows_area(*id),
            // That there was somebody to miss would give them away. Losing sight of a target is no news.
            EventData::Missed { target, reason, .. } if *reason != "not_visible" => {
                knows_subject() && target.map_or(*reason != "roll", |id| self.knows(id))
            }
            EventData::TerrainChanged { at, .. } => self.knows_place(*at),
            EventData::CoinToss { winner, loser, .. } => self.knows(*winner) && self.knows(*loser),
            _ if self.event.about.is_some() => knows_subject(),
            _ => self.event.cast.is_empty() || self.event.cast.iter().any(|it| self.knows(it.unit)),
        }
    }

    fn fields(&self, numbering: &mut Numbering) -> Vec<(Name, ScriptValue)> {
        let (mut fields, data) = (self.event.fields(), &self.event.data);
        let is_own = self.is_about_own();
        fields.retain(|(key, _)| is_own || &**key != "args");
        if let EventData::Refused { unseen: Extra::Present(_), .. } = data {
            fields.retain(|(key, _)| &**key != "unseen");
            for (_, reason) in fields.iter_mut().filter(|(key, _)| &**key == "reason") {
                *reason = ScriptValue::Text("not_visible".into());
            }
        }
        if let Some(cells) = self.event.expected_cells.as_ref().filter(|_| is_own) {
            let list = cells.iter().map(|&cell| ScriptValue::Point(cell)).collect();
            let expected = ScriptValue::from(ScriptTable::new(list, Vec::new()));
            for (_, value) in fields.iter_mut().filter(|(key, _)| &**key == "cells") {
                *value = expected.clone();
            }
        }
        let is_contents = matches!(data, EventData::Custom { .. } | EventData::Ended { .. });
        if self.world.has_fog() && !(is_contents && self.is_announced()) {
            let shows_places = self.shows_all_places();
            for (_, value) in &mut fields {
                *value = self.cut(value, shows_places).unwrap_or_default();
            }
        }
        let secret = self.secret_numbers();
        let renumbers = !is_contents && has_secrets(self.world);
        for (key, value) in &mut fields {
            match (&**key, &*value) {
                ("use" | "id", &ScriptValue::Number(serial)) if renumbers => {
                    *value = numbering.of(serial as u64).into();
                }
                (key, _) if secret.contains(&key) => *value = ScriptValue::Nil,
                _ => {}
            }
        }
        fields
    }

    /// The keys of the numbers that would tell it a stat which it may not read, or a past that it did not see.
    fn secret_numbers(&self) -> &'static [&'static str] {
        match self.event.data {
            EventData::Damage { target, .. } | EventData::Healed { target, .. }
                if self.knows_stat(target, HP) =>
            {
                &[]
            }
            EventData::Missed { source, target, .. }
                if !source.into_iter().chain(target).all(|id| self.knows_all_of(id)) =>
            {
                &["chance"]
            }
            // A stretch may have begun while the unit was hidden.
            EventData::Moved { unit, reason: crate::events::MoveReason::Travel, .. }
                if self.world.has_fog()
                    && !self.world.teams.share_sight(self.world[unit].team, self.team) =>
            {
                &["from"]
            }
            EventData::Damage { hp, .. } if hp > Fixed::ZERO => &["hp"],
            // These amounts may be all that there was, or all that there was room for.
            EventData::Damage { .. } | EventData::Healed { .. } => &["hp", "amount"],
            _ => &[],
        }
    }

    /// `None` for a unit or a place that it does not know. A table loses those.
    fn cut(&self, value: &ScriptValue, shows_places: bool) -> Option<ScriptValue> {
        let is_known = match *value {
            ScriptValue::Unit(id) => {
                self.knows(id) || self.is_announced() && self.event.about == Some(id)
            }
            ScriptValue::Point(at) => shows_places || self.knows_place(at),
            ScriptValue::Position(x, y) => {
                shows_places
                    || self.world.space.nearest_point([x, y]).is_some_and(|at| self.knows_place(at))
            }
            ScriptValue::Table(ref table) => {
                let cut = |value| self.cut(value, shows_places);
                let list = table.list.iter().filter_map(cut).collect();
                let fields =
                    table.fields.iter().filter_map(|(key, value)| cut(key).zip(cut(value)));
                return Some(ScriptTable::from_sorted(list, fields.collect()).into());
            }
            _ => true,
        };
        is_known.then(|| value.clone())
    }

    /// Whether its places say nothing of what is hidden, because the team or content chose them.
    fn shows_all_places(&self) -> bool {
        match self.event.data {
            _ if self.is_announced() => true,
            EventData::Custom { .. } => self.event.cast.iter().all(|it| it.team == self.team),
            EventData::AreaAdded { id, .. } => self.knows_area(id),
            EventData::Used { target: Some(target), .. } if !self.knows(target) => false,
            // Where an area strikes is no news to those who have placed it and can see it.
            EventData::AreaStruck { at, .. } if self.is_about_own() && self.sees(at) => true,
            _ if self.is_own_delivery() => is_revealed_own(self.world, self.team, self.team),
            _ => self.is_about_own(),
        }
    }

    fn is_about_own(&self) -> bool {
        self.event.about.is_some_and(|id| self.presence(id).team == self.team)
    }

    fn is_own_delivery(&self) -> bool {
        use EventData::{AreaAdded, AreaEnded, AreaStruck, Bounced, Launched, Spent};
        let is_delivery = matches!(
            self.event.data,
            Launched { .. }
                | Bounced { .. }
                | Spent { .. }
                | AreaAdded { .. }
                | AreaStruck { .. }
                | AreaEnded { .. }
        );
        is_delivery && self.is_about_own()
    }

    fn presence(&self, id: UnitId) -> Presence {
        let place = self.event.cast.binary_search_by_key(&id, |it| it.unit);
        place.map_or_else(|_| Presence::of(self.world, id), |place| self.event.cast[place])
    }

    fn knows(&self, id: UnitId) -> bool {
        let Presence { team, at, is_on_map, is_concealed, .. } = self.presence(id);
        self.world.teams.share_sight(team, self.team)
            || is_revealed(self.world, self.team, id)
            || match is_on_map {
                false => super::sees_unit(self.world, self.team, id),
                true if self.world[id].at == at
                    && concealment::has_found(self.world, self.team, id) =>
                {
                    true
                }
                true if concealment::is_enclosed(self.world, id, at) => false,
                true if is_concealed && !self.world.teams.are_allied(team, self.team) => {
                    self.any_cell(id, at, |cell| self.detects(cell))
                }
                true => self.any_cell(id, at, |cell| self.sees(cell)),
            }
    }

    /// Whether any cell that a unit covered at a place passes a test.
    fn any_cell(&self, id: UnitId, at: Point, test: impl FnMut(Cover) -> bool) -> bool {
        Cover::of(self.world, id).moved_to(at).any_part(&self.world.space, test)
    }

    fn knows_stat(&self, id: UnitId, stat: Id<Stat>) -> bool {
        match self.world.rules[stat].audience {
            Audience::Seen => !self.world.has_fog() || self.knows(id),
            audience => in_audience(self.world, self.seat, audience, id, self.presence(id).at),
        }
    }

    /// Whether it can read each stat that a unit has for itself.
    fn knows_all_of(&self, id: UnitId) -> bool {
        let mut stats = self.world.rules.definitions.stats.iter().enumerate();
        stats.all(|(index, stat)| stat.is_shared() || self.knows_stat(id, Id::new(index)))
    }

    fn knows_area(&self, serial: u64) -> bool {
        let area = self.world.areas.get(serial);
        area.is_some_and(|area| sees_area(self.world, self.team, area))
    }

    /// A place that it sees, or where the event's subject is if it knows that unit.
    fn knows_place(&self, place: Point) -> bool {
        let sees_site = |site| super::sees_site(self.world, self.team, site);
        self.sees(place)
            || matches!(self.event.data, EventData::TerrainChanged { .. })
                && self.world.chart(None).site_at(place).is_some_and(sees_site)
            || self.event.about.is_some_and(|id| self.presence(id).at == place && self.knows(id))
    }

    fn sees(&self, place: impl Into<Cover>) -> bool {
        let place = place.into();
        self.eyes().any(|it| {
            self.any_cell(it.unit, it.at, |eye| sees_from(self.world, eye, it.sight, place))
        }) || sees_place(self.world, self.team, place)
    }

    fn detects(&self, place: Cover) -> bool {
        self.eyes().any(|it| {
            self.any_cell(it.unit, it.at, |eye| {
                concealment::detects_from(self.world, eye, it.detects, place)
            })
        }) || concealment::detects(self.world, self.team, place)
    }

    /// The units in the event that it sees through.
    fn eyes(&self) -> impl Iterator<Item = &Presence> {
        let first = self.event.cast.iter().take(MOST_EYES);
        first.filter(|it| self.world.teams.share_sight(it.team, self.team) && it.is_on_map)
    }
}
