//! Orders from outside the match, by name.

use super::Event;
use quarrel_sim::events::{Extra, NamedData, NamedEvent};
use std::sync::Arc;

use quarrel_rules::{Arg, Fixed, Kind, Position, nearest};
use quarrel_sim::world::Renames;
use quarrel_sim::{ScriptValue, Target, UnitId, World};
use quarrel_space::Point;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::Error;

/// Tells a unit to use an ability. It serialises as a scenario's `[[order]]` does, without `tick`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Order {
    #[serde(default, skip_serializing_if = "String::is_empty")]
    unit: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    units: Option<Vec<String>>,
    #[serde(rename = "use")]
    ability: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    target: Option<Aim>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    dir: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    path: Option<Vec<[f64; 2]>>,
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    args: Map<String, Value>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    repeat: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    queue: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
enum Aim {
    Unit(String),
    Position([f64; 2]),
}

impl Order {
    /// An order for one tick, with no target.
    pub fn new(unit: impl Into<String>, ability: impl Into<String>) -> Self {
        Self { unit: unit.into(), ability: ability.into(), ..Self::default() }
    }

    /// An order for a group. One that walks to a place spreads out there.
    pub fn group(
        units: impl IntoIterator<Item = impl Into<String>>,
        ability: impl Into<String>,
    ) -> Self {
        Self { units: Some(units.into_iter().map(Into::into).collect()), ..Self::new("", ability) }
    }

    /// The name of the unit that it is for, or of the first of its group.
    pub fn unit(&self) -> &str {
        self.units.iter().flatten().next().unwrap_or(&self.unit)
    }

    /// The names of all the units that it is for.
    pub fn units(&self) -> &[String] {
        self.units.as_deref().unwrap_or(std::slice::from_ref(&self.unit))
    }

    /// Aims it at a unit.
    pub fn at_unit(self, name: impl Into<String>) -> Self {
        Self { target: Some(Aim::Unit(name.into())), ..self }
    }

    /// Aims it at a position. On a grid, both numbers are whole.
    pub fn at(self, position: [f64; 2]) -> Self {
        Self { target: Some(Aim::Position(position)), ..self }
    }

    /// Aims it in a direction: `N`, `NE` and so on.
    pub fn toward(self, dir: impl Into<String>) -> Self {
        Self { dir: Some(dir.into()), ..self }
    }

    /// Lists each cell to enter. The order stands until the last is reached.
    pub fn along(self, path: impl IntoIterator<Item = [f64; 2]>) -> Self {
        Self { path: Some(path.into_iter().collect()), ..self }
    }

    /// Gives one of the ability's `params`: a number or a word.
    pub fn with(mut self, name: impl Into<String>, value: impl Into<Value>) -> Self {
        self.args.insert(name.into(), value.into());
        self
    }

    /// Makes it stand until it is replaced.
    pub fn standing(self) -> Self {
        Self { repeat: true, ..self }
    }

    /// Makes it wait until the unit's earlier orders are over, and then until it can be carried out.
    pub fn queued(self) -> Self {
        Self { queue: true, ..self }
    }

    /// Leaves out the units that `keeps` does not accept, and returns whether any is left.
    pub(crate) fn retain_units(&mut self, keeps: impl Fn(&str) -> bool) -> bool {
        let Some(units) = &mut self.units else { return keeps(&self.unit) };
        units.retain(|name| keeps(name));
        !units.is_empty()
    }

    /// The unit that it is aimed at.
    pub(crate) fn target_unit(&self) -> Option<&str> {
        match &self.target {
            Some(Aim::Unit(name)) => Some(name),
            _ => None,
        }
    }

    /// The inverse of [`resolve`](Self::resolve).
    pub(crate) fn of(world: &World, order: &quarrel_sim::Order) -> Self {
        let ability = &**world.rules.name(order.ability);
        let bare = match order.others {
            Some(_) => Self::group(order.units().map(|id| world.name_of(id).to_string()), ability),
            None => Self::new(&*world.name_of(order.unit), ability),
        };
        let aimed = match order.target {
            Target::None if order.path.is_empty() => bare,
            Target::None => {
                bare.along(order.path.iter().map(|&cell| world.space.coordinates(cell)))
            }
            Target::Unit(id) => bare.at_unit(&*world.name_of(id)),
            Target::Point(at) => bare.at(world.space.coordinates(at)),
            Target::Dir(dir) => bare.toward(dir.name()),
        };
        let args = order.args.iter().flat_map(|args| args.iter());
        let args =
            args.map(|(name, arg)| (name.to_string(), ScriptValue::from(arg).to_json(world)));
        Self { args: args.collect(), repeat: order.repeat, queue: order.queue, ..aimed }
    }

    /// Each order of a batch, as it will be taken on the next tick.
    pub(crate) fn all_of(world: &World, batch: &quarrel_sim::Batch) -> Vec<Self> {
        batch.orders(world).map(|order| Self::of(world, &order)).collect()
    }

    /// With the name that its ability goes by now, if the old one has gone.
    pub(crate) fn renamed(self, world: &World, renames: &Renames) -> Self {
        let is_meant = |old: &str| {
            old == self.ability || old.split_once(':').is_some_and(|(_, bare)| bare == self.ability)
        };
        let new = renames.iter().find(|((kind, old), _)| *kind == Kind::Ability && is_meant(old));
        match new.filter(|_| self.resolve(world).is_err()) {
            Some((_, new)) => Self { ability: new.to_string(), ..self },
            None => self,
        }
    }

    /// The `refused` event that one of its units gets, if the match has forgotten that or its target.
    pub(super) fn refusal_if_forgotten(&self, world: &World, unit: &str) -> Option<Event> {
        let mut units = [unit].into_iter().chain(self.target_unit());
        let exists = |name: &str| world.unit_named(name).is_some() || world.has_forgotten(name);
        (world.units.forgotten() > 0
            && units.clone().all(exists)
            && units.any(|it| world.has_forgotten(it)))
        .then(|| {
            let data = NamedData::Refused {
                unit: unit.into(),
                ability: self.ability.as_str().into(),
                reason: "dead".into(),
                item: Extra::Absent,
                unseen: Extra::Absent,
                why: Extra::Absent,
            };
            Event::from_named(NamedEvent::new(world.tick().saturating_add(1), data))
        })
    }

    pub(crate) fn resolve(&self, world: &World) -> Result<quarrel_sim::Order, Error> {
        if self.units.as_ref().is_some_and(|units| units.is_empty() || !self.unit.is_empty()) {
            return Err(Error::Unknown(
                "an order has `unit`, or at least one name in `units`".into(),
            ));
        }
        let unit = unit_named(world, self.unit())?;
        let others = self.units.as_ref().map(|units| {
            units[1..].iter().map(|name| unit_named(world, name)).collect::<Result<Vec<_>, _>>()
        });
        let names = &world.rules.names;
        let ability = (names.resolve(&self.ability, Some(names.label(world[unit].kind).pack)))
            .or_else(|_| names.resolve(&self.ability, None))
            .map_err(|error| Error::Unknown(error.message(Kind::Ability, &self.ability)))?;
        let target = match (&self.target, &self.dir, &self.path) {
            (None, None, _) => Target::None,
            (Some(Aim::Unit(name)), None, None) => Target::Unit(unit_named(world, name)?),
            (Some(Aim::Position(position)), None, None) => Target::Point(point(world, position)?),
            (None, Some(dir), None) => Target::Dir(dir.parse().map_err(Error::Unknown)?),
            _ => {
                return Err(Error::Unknown(
                    "an order has one of `target`, `dir` and `path`".into(),
                ));
            }
        };
        let args =
            self.args.iter().map(|(name, value)| Ok((name.as_str().into(), arg(name, value)?)));
        let args: Vec<_> = args.collect::<Result<_, Error>>()?;
        Ok(quarrel_sim::Order {
            queue: self.queue,
            others: others.transpose()?.map(Arc::new),
            path: self
                .path
                .iter()
                .flatten()
                .map(|position| point(world, position))
                .collect::<Result<_, _>>()?,
            args: (!args.is_empty()).then(|| Arc::new(args)),
            repeat: self.repeat || self.path.is_some(),
            ..quarrel_sim::Order::new(unit, ability, target)
        })
    }
}

pub(crate) fn unit_named(world: &World, name: &str) -> Result<UnitId, Error> {
    world.unit_named(name).ok_or_else(|| {
        let names = world.units.everyone().filter_map(|id| world[id].extras().name.as_deref());
        let help = nearest(name, names).map(|near| format!("; did you mean `{near}`?"));
        Error::Unknown(format!("no unit is named `{name}`{}", help.unwrap_or_default()))
    })
}

pub(crate) fn point(world: &World, written: &[f64; 2]) -> Result<Point, Error> {
    let position = Position(written.map(|along| Fixed::from_f64(along).unwrap_or(Fixed::MAX)));
    position
        .point(world.rules.game.space)
        .map_err(|problem| Error::Unknown(format!("{written:?}: {problem}")))
}

fn arg(name: &str, value: &Value) -> Result<Arg, Error> {
    let number = || value.as_f64().and_then(Fixed::from_f64).map(Arg::Number);
    let arg = value.as_str().map(|word| Arg::Text(word.into())).or_else(number);
    arg.ok_or_else(|| Error::Unknown(format!("the argument `{name}` must be a number or a word")))
}
