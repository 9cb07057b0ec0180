//! Events as outside programs see them.

use crate::TeamId;
use crate::teams::shared;
use quarrel_rules::Stat;
use quarrel_rules::{Id, Ticks};
use serde::{Serialize, Serializer};
use serde_json::{Map, Value as Json};

use super::field::Field;
use super::named_field::{Entries, FieldValue, exact};
use super::{Event, Extra, FinalUnit, NamedData, WhyStep};
use crate::{Step, UnitId, World};

/// An event with names in place of ids. It serialises as one flat object.
#[derive(Clone, Debug, PartialEq)]
pub struct NamedEvent {
    pub tick: Ticks,
    pub data: NamedData,
    /// The fields that content has given it, if any.
    more: Option<Box<Map<String, Json>>>,
}

impl NamedEvent {
    pub fn new(tick: Ticks, data: NamedData) -> Self {
        Self { tick, data, more: None }
    }

    /// It has no `why` until [`explain`](Self::explain) gives it one.
    pub fn of(event: &Event, world: &World) -> Self {
        let mut named = Self::new(event.tick, event.data.named(world));
        if !event.more.is_empty() {
            let (own, mut more) = (named.first_entries(), Map::new());
            for (key, value) in &event.more {
                if own.iter().all(|(taken, _)| *taken != &**key) {
                    more.entry(&**key).or_insert_with(|| value.to_json(world));
                }
            }
            drop(own);
            named.more = Some(more.into());
        }
        if let NamedData::Ended { hash, units, teams, .. } = &mut named.data {
            // These are large, and the world stays as it is once it has ended.
            *hash = world.hash().into();
            let all = world.units.everyone().map(|id| (world.name_of(id), final_unit(world, id)));
            *units = Extra::Present(all.collect());
            if world.teams.has_alliances() || !world.rules.shared.is_empty() {
                *teams = Extra::Present(final_teams(world, |_, _| true).into());
            }
        }
        named
    }

    /// What this release understands of an event in a recording. Other fields are left out.
    pub fn read(tick: Ticks, name: &str, stored: &Map<String, Json>) -> Self {
        let known = NamedData::read(name, stored);
        Self::new(tick, known.unwrap_or_else(|| NamedData::Other { name: name.into() }))
    }

    /// Gives a `damage`, `missed` or `refused` event its `why`.
    pub fn explain(&mut self, steps: &[Step]) {
        if let NamedData::Damage { why, .. }
        | NamedData::Refused { why, .. }
        | NamedData::Missed { why, .. } = &mut self.data
        {
            let steps = steps.iter().map(|Step { text, value, origin }| WhyStep {
                text: text.clone(),
                value: value.map(exact),
                file: origin.as_ref().map(|origin| origin.file.clone()),
                line: origin.as_ref().map(|origin| origin.line),
            });
            *why = Extra::Present(steps.collect());
        }
    }

    /// The fields that content has added, less any that the engine's own replace.
    pub fn added_fields(&self) -> impl Iterator<Item = (&String, &Json)> {
        let mut last = Entries::new();
        self.data.push_last_fields(&mut last);
        let more = self.more.iter().flat_map(|more| more.iter());
        more.filter(move |(key, _)| last.iter().all(|(taken, _)| taken != key))
    }

    /// The object that it serialises as.
    pub fn to_fields(&self) -> Map<String, Json> {
        match serde_json::to_value(self) {
            Ok(Json::Object(fields)) => fields,
            _ => unreachable!("an event is an object, with only text for keys"),
        }
    }

    /// The fields that come before content's.
    fn first_entries(&self) -> Entries<'_> {
        let mut entries = Entries::new();
        entries.push(("tick", FieldValue::Whole(self.tick.into())));
        entries.push(("event", FieldValue::Text(self.data.name())));
        self.data.push_fields(&mut entries);
        entries
    }
}

impl Serialize for NamedEvent {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut entries = self.first_entries();
        if let Some(more) = &self.more {
            entries.extend(more.iter().map(|(key, value)| (&**key, FieldValue::Json(value))));
            // Where content has used the name of one of the last fields, that takes its place.
            let mut last = Entries::new();
            self.data.push_last_fields(&mut last);
            for (key, value) in last {
                match entries.iter_mut().find(|(taken, _)| *taken == key) {
                    Some(entry) => entry.1 = value,
                    None => entries.push((key, value)),
                }
            }
        } else {
            self.data.push_last_fields(&mut entries);
        }
        serializer.collect_map(entries.iter().map(|(key, value)| (key, value)))
    }
}

fn final_unit(world: &World, id: UnitId) -> FinalUnit {
    let (rules, unit) = (&world.rules, &world[id]);
    let stats = (0..rules.definitions.stats.len()).map(Id::new);
    let items = unit.extras().items.iter();
    FinalUnit {
        alive: unit.is_in_match(),
        r#type: rules.name(unit.kind).clone(),
        team: world.teams.name(unit.team).cloned(),
        at: unit.extras().carrier.map_or(unit.at, |carrier| world[carrier].at).named(world),
        stats: stats.map(|id| (rules.name(id).clone(), exact(world.stat(unit, id)))).collect(),
        items: items.map(|(&id, &count)| (rules.name(id).clone(), count)).collect(),
    }
}

/// `ended.teams`, with the stats of each team that `is_known` accepts.
pub fn final_teams(world: &World, is_known: impl Fn(TeamId, Id<Stat>) -> bool) -> Json {
    let entry = |team| {
        let known = world.rules.shared.iter().filter(|&&stat| is_known(team, stat));
        let stats = known.map(|&it| {
            (world.rules.name(it).to_string(), exact(shared::value(world, team, it)).into())
        });
        let entry = serde_json::json!({ "alliance": world.teams.alliance(team), "stats": Map::from_iter(stats) });
        Some((world.teams.name(team)?.to_string(), entry))
    };
    Json::Object(world.teams.ids().filter_map(entry).collect())
}
