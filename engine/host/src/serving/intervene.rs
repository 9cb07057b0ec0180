//! Changes that come from outside between two ticks, other than orders and reloads.

use quarrel_rules::{Definition, Fixed, Id, Item, Stat};
use quarrel_sim::{Action, UnitId, World};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Character, Seat};
use crate::door::Input;
use crate::order::unit_named;
use crate::{Error, Event, Match};

/// One such change. Replays store it.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs)]
pub enum Intervention {
    /// Takes a seat from its brains, or gives it back.
    Hold { seat: String, held: bool },
    /// Hands over items, or takes them.
    Give { unit: String, item: String, count: i64 },
    /// Sets a base stat, or a pool's current value.
    Set { unit: String, stat: String, value: f64 },
    /// Makes a unit the character that was saved.
    Embody { unit: String, character: Character },
}

impl Match {
    /// Changes the match now. Its events come with the next tick's.
    #[doc(hidden)]
    pub fn intervene(&mut self, change: Intervention) -> Result<(), Error> {
        if self.is_over() {
            return Err(Error::Unknown("the match has ended".into()));
        }
        let world = &self.world;
        let (unit, actions) = match &change {
            Intervention::Hold { seat, held } => {
                let seat = Seat::named(self, seat)?.0;
                self.world.hold(seat, *held);
                self.admit(Input::Intervention(change));
                return Ok(());
            }
            Intervention::Give { unit, item, count } => {
                let id = named::<Item>(world, item)?;
                if *count > 0 && world.rules()[id].grants.about.disabled {
                    return Err(Error::Unknown(format!("`{item}` is disabled")));
                }
                (living(world, unit)?, vec![Action::Items { item: id, change: *count }])
            }
            Intervention::Set { unit, stat, value } => {
                let (unit, stat) = (living(world, unit)?, named::<Stat>(world, stat)?);
                let value = Fixed::from_f64(*value)
                    .ok_or_else(|| Error::Unknown(format!("{value} is not a number")))?;
                (unit, set(world, unit, stat, value))
            }
            Intervention::Embody { unit, character } => {
                let unit = living(world, unit)?;
                (unit, character.actions(&self.content, world, unit))
            }
        };
        let mut events = Vec::new();
        self.world.intervene(unit, actions, &mut self.vm, &mut events);
        self.between.extend(events.iter().map(|event| Event(event.to_json(&self.world))));
        self.aside.extend(events);
        self.admit(Input::Intervention(change));
        Ok(())
    }

    /// Records an event that leaves the world as it is. It comes with the next tick's.
    #[doc(hidden)]
    pub fn note(&mut self, fields: Map<String, Value>) {
        self.repeat(Input::Notice(fields));
    }

    /// The events since the last tick, which will come with the next one's.
    #[doc(hidden)]
    pub fn pending_events(&self) -> &[Event] {
        &self.between
    }
}

fn set(world: &World, unit: UnitId, stat: Id<Stat>, value: Fixed) -> Vec<Action> {
    if !world.rules()[stat].pool {
        return vec![Action::SetStat { stat, set: Some(value), add: Fixed::ZERO }];
    }
    // A pool grows to hold what it is set to.
    let growth = (value - world[unit].max(stat)).max(Fixed::ZERO);
    vec![
        Action::SetStat { stat, set: None, add: growth },
        Action::Pool { stat, change: value - world[unit].stat(stat) },
    ]
}

fn living(world: &World, name: &str) -> Result<UnitId, Error> {
    let alive = Some(unit_named(world, name)?).filter(|&id| world[id].alive);
    alive.ok_or_else(|| Error::Unknown(format!("`{name}` is dead")))
}

fn named<T: Definition>(world: &World, name: &str) -> Result<Id<T>, Error> {
    let found = world.rules().names.resolve(name, None);
    found.map_err(|error| Error::Unknown(error.message(T::KIND, name)))
}
