//! What one seat is shown of a match. `perception` decides, and this puts its answers into names.

use quarrel_rules::{Id, Name};
use quarrel_sim::events::{EventData, Extra, NamedData, NamedEvent};
use quarrel_sim::perception::{self, Numbering};
use quarrel_sim::teams::Seat;
use quarrel_sim::{ScriptValue, World};
use serde_json::Map;

use crate::{Event, Match, View};

/// An event of the last tick, and its fields as a seat may know them.
pub(crate) struct Retold<'a> {
    pub event: &'a quarrel_sim::Event,
    pub fields: Vec<(Name, ScriptValue)>,
}

/// Whether `ended` lists the units that its hearer knows.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum FinalUnits {
    Known,
    None,
}

impl Match {
    pub(crate) fn view_for_seat(&self, seat: Seat) -> View {
        let view =
            self.with_numbering(seat, |numbering| View::of(self.world(), Some((seat, numbering))));
        self.with_drawn(view, Some(seat.team(self.world())))
    }

    pub(crate) fn events_for_seat(&self, seat: Seat, units: FinalUnits) -> Vec<Event> {
        if let Some(events) = self.drawn_events(seat) {
            return events;
        }
        let world = self.world();
        let named = |Retold { event, fields }| {
            if let EventData::Ended { .. } = event.data {
                return ending(world, seat, event, units);
            }
            let mut all = Map::with_capacity(fields.len() + 2);
            all.insert("tick".into(), event.tick.into());
            all.insert("event".into(), event.data.name().into());
            for (key, value) in fields {
                all.entry(&*key).or_insert_with(|| value.to_json(world));
            }
            Event::from_fields(all)
        };
        self.retold_to(seat).into_iter().map(named).collect()
    }

    pub(crate) fn retold_to(&self, seat: Seat) -> Vec<Retold<'_>> {
        self.with_numbering(seat, |numbering| {
            let retell = |event| {
                Some(Retold {
                    event,
                    fields: perception::retell(self.world(), seat, event, numbering)?,
                })
            };
            self.last_events().iter().filter_map(retell).collect()
        })
    }

    /// The world as a seat's brains would find it on the next tick, and the VM to ask about it.
    pub(crate) fn foresee_for(&mut self, seat: Seat) -> (&World, &mut quarrel_lua::Vm) {
        let (tick, team) = (self.tick(), seat.team(self.world()));
        let mut numberings = self.feed.numberings();
        let (numbering, (world, vm)) =
            (numberings.entry(team).or_default(), self.simulation.foresee());
        numbering.age(tick);
        perception::share_numbering(world, team, numbering);
        (world, vm)
    }

    /// Lends out the numbers by which a seat's team knows uses, shots and areas.
    pub(crate) fn with_numbering<R>(
        &self,
        seat: Seat,
        work: impl FnOnce(&mut Numbering) -> R,
    ) -> R {
        let mut numberings = self.feed.numberings();
        let numbering = numberings.entry(seat.team(self.world())).or_default();
        numbering.age(self.tick());
        work(numbering)
    }
}

fn ending(world: &World, seat: Seat, event: &quarrel_sim::Event, wanted: FinalUnits) -> Event {
    let mut named = NamedEvent::of(event, world);
    if let NamedData::Ended { units: Extra::Present(units), .. } = &mut named.data {
        let team = seat.team(world);
        units.retain(|name, unit| {
            let known = world.unit_named(name).filter(|&id| perception::sees_unit(world, team, id));
            let Some(id) = known else { return false };
            let mut stats = (0..).map(Id::new);
            unit.stats.retain(|_, _| {
                stats.next().is_some_and(|it| perception::knows_stat(world, team, id, it))
            });
            if world[id].team != team {
                unit.items.clear();
            }
            true
        });
    }
    if let NamedData::Ended { teams: Extra::Present(teams), .. } = &mut named.data {
        let is_known =
            |team, stat| perception::knows_team_stat(world, seat.team(world), team, stat);
        **teams = quarrel_sim::events::final_teams(world, is_known);
    }
    let mut fields = named.to_fields();
    if wanted == FinalUnits::None {
        fields.shift_remove("units");
    }
    // A guess at what was hidden could be checked against the hash.
    if perception::has_secrets(world) {
        fields.insert("hash".into(), serde_json::Value::Null);
    }
    Event::from_fields(fields)
}
