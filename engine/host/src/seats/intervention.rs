//! Changes that come from outside between two ticks, other than orders and reloads.

use quarrel_rules::{Definition, Fixed, Holder, Id, Item, Stat};
use quarrel_sim::Subscription;
use quarrel_sim::teams::seats;
use quarrel_sim::tick::{self, Host};
use quarrel_sim::units::characters::{self, Arrival};
use quarrel_sim::units::follow_type;
use quarrel_sim::{Action, Scripts, UnitId, World};
use serde::{Deserialize, Serialize};

use super::{Character, Seat};
use crate::game::order::unit_named;
use crate::{Content, Error, Match};

/// One such change. Replays store it.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Intervention {
    /// Takes a seat from its brains, or gives it back.
    Hold { seat: String, held: bool },
    /// Hands over items, or takes them.
    Give { unit: String, item: String, count: i64 },
    /// Sets a base stat, or a pool's current value.
    Set { unit: String, stat: String, value: f64 },
    /// Makes a unit the character that was saved.
    #[serde(rename = "embody")]
    LoadCharacter {
        unit: String,
        character: Character,
        /// Version 1 recordings lack it.
        #[serde(default)]
        arrival: Option<Arrival>,
    },
    /// Asks for the present turn to end.
    EndTurn,
    /// Puts back a stat's base, a pool's current value, and whether the base follows the unit's type.
    Restore { unit: String, stat: String, base: f64, value: f64, follows_type: bool },
}

impl Intervention {
    /// The change that would take this one back, if it is made next. Only `Give` and `Set` have one.
    pub fn reversal(&self, game: &Match) -> Option<Self> {
        let world = game.world();
        match self.clone() {
            Self::Give { unit, item, count } => {
                let items = &world[living(world, &unit).ok()?].extras().items;
                let held = items.get(&named::<Item>(world, &item).ok()?).copied().unwrap_or(0);
                Some(Self::Give { unit, item, count: -count.max(-i64::from(held)) })
            }
            Self::Set { unit, stat, .. } => {
                let (own, id) = (&world[living(world, &unit).ok()?], named(world, &stat).ok()?);
                let [base, value] = [own.base(&world.rules, id), world.stat(own, id)];
                Some(match world.rules[id].of {
                    Holder::Unit => {
                        let follows_type =
                            own.extras().changes.get(&id).is_none_or(|it| it.set.is_none());
                        Self::Restore {
                            unit,
                            stat,
                            base: base.to_f64(),
                            value: value.to_f64(),
                            follows_type,
                        }
                    }
                    _ => Self::Set { unit, stat, value: value.to_f64() },
                })
            }
            _ => None,
        }
    }

    /// Makes the change, and returns its events.
    pub(crate) fn apply(
        &self,
        content: &Content,
        world: &mut World,
        scripts: &mut dyn Scripts,
    ) -> Result<Vec<quarrel_sim::Event>, Error> {
        let (unit, actions) = match self {
            Self::Hold { seat, held } => {
                seats::hold(world, Seat::in_world(world, seat)?.0, *held);
                return Ok(Vec::new());
            }
            Self::EndTurn => {
                quarrel_sim::turns::request_end(world);
                return Ok(Vec::new());
            }
            Self::Give { unit, item, count } => {
                let id = named::<Item>(world, item)?;
                if *count > 0 && world.rules[id].grants.about.disabled {
                    return Err(Error::Unknown(format!("`{item}` is disabled")));
                }
                (living(world, unit)?, vec![Action::Items { item: id, change: *count }])
            }
            Self::Set { unit, stat, value } => {
                let (unit, stat) = (living(world, unit)?, named::<Stat>(world, stat)?);
                (unit, set(world, unit, stat, number(*value)?))
            }
            Self::Restore { unit, stat, base, value, .. } => {
                let (unit, stat) = (living(world, unit)?, named::<Stat>(world, stat)?);
                let mut actions = Vec::new();
                if world.rules[stat].pool {
                    actions = set(world, unit, stat, number(*value)?);
                }
                actions.push(Action::SetStat { stat, set: Some(number(*base)?), add: Fixed::ZERO });
                (unit, actions)
            }
            Self::LoadCharacter { unit, character, arrival } => {
                let unit = living(world, unit)?;
                if let Some(arrival) = *arrival {
                    characters::mark(world, unit, arrival);
                }
                (unit, character.actions(content, world, unit))
            }
        };
        let mut events = Vec::new();
        tick::intervene(world, unit, actions, Host::new(scripts, Subscription::ALL, &mut events));
        if let Self::Restore { stat, follows_type: true, .. } = self {
            follow_type(world, unit, named(world, stat)?);
        }
        if let Self::LoadCharacter { character, .. } = self
            && world[unit].alive
        {
            // The hooks of its gear have run as that was put on, but it has their gains already.
            let actions = character.amounts(content, world, unit);
            let host = Host::new(scripts, Subscription::ALL, &mut events);
            if !actions.is_empty() {
                tick::intervene(world, unit, actions, host);
            }
        }
        Ok(events)
    }
}

fn set(world: &World, unit: UnitId, stat: Id<Stat>, value: Fixed) -> Vec<Action> {
    if !world.rules[stat].pool {
        return vec![Action::SetStat { stat, set: Some(value), add: Fixed::ZERO }];
    }
    // A pool grows to hold what it is set to.
    let growth = (value - world[unit].max(stat)).max(Fixed::ZERO);
    vec![
        Action::SetStat { stat, set: None, add: growth },
        Action::Pool { stat, change: value - world.stat(&world[unit], stat) },
    ]
}

fn number(value: f64) -> Result<Fixed, Error> {
    Fixed::from_f64(value).ok_or_else(|| Error::Unknown(format!("{value} is not a number")))
}

fn living(world: &World, name: &str) -> Result<UnitId, Error> {
    let alive = Some(unit_named(world, name)?).filter(|&id| world[id].alive);
    alive.ok_or_else(|| Error::Unknown(format!("`{name}` is dead")))
}

fn named<T: Definition>(world: &World, name: &str) -> Result<Id<T>, Error> {
    let found = world.rules.names.resolve(name, None);
    found.map_err(|error| Error::Unknown(error.message(T::KIND, name)))
}
