//! A unit's orders in a view, and what each ability is to a player who commands an army.

use std::collections::BTreeMap;

use quarrel_rules::{Id, Role, Rules};
use quarrel_sim::orders::listing::{self, ListedOrder};
use quarrel_sim::{Target, UnitId, World};
use schemars::JsonSchema;
use serde::Serialize;

/// An order that is under way, or waits in a unit's queue.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
#[schemars(rename = "ListedOrder")]
pub struct OrderView {
    /// The name of its ability.
    #[serde(rename = "use")]
    pub ability: String,
    /// What it is aimed at. For one of a group, a position is the unit's own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target: Option<TargetView>,
    /// What `cancel` takes as its argument `order`, if it was queued.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<u32>,
    /// If it is winding up, the tick on which it began to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub starts: Option<u32>,
    /// The tick on which that wind-up is due.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ends: Option<u32>,
}

/// What an order is aimed at.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(untagged)]
#[schemars(inline)]
pub enum TargetView {
    /// The name of a unit, which may be out of sight by now.
    Unit(String),
    /// A position.
    Position([f64; 2]),
}

impl OrderView {
    pub(in crate::game) fn all_of(world: &World, id: UnitId) -> Vec<Self> {
        let view = |ListedOrder { ability, target, number, windup }| Self {
            ability: world.rules.name(ability).to_string(),
            target: match target {
                Target::Unit(id) => Some(TargetView::Unit(world.name_of(id).to_string())),
                Target::Point(at) => Some(TargetView::Position(world.space.coordinates(at))),
                Target::None | Target::Dir(_) => None,
            },
            id: number,
            starts: windup.map(|(starts, _)| starts),
            ends: windup.map(|(_, ends)| ends),
        };
        listing::of(world, id).into_iter().map(view).collect()
    }
}

/// What an ability is to a player who commands an army.
#[derive(Serialize, JsonSchema)]
pub(crate) struct AbilityRole<'a> {
    role: Role,
    /// The type of unit that it builds, produces or deploys as.
    #[serde(skip_serializing_if = "Option::is_none")]
    unit: Option<&'a str>,
}

impl<'a> AbilityRole<'a> {
    /// By name, for the abilities that have one.
    pub fn all(rules: &'a Rules) -> BTreeMap<&'a str, Self> {
        let roles =
            rules.definitions.abilities.iter().enumerate().filter_map(|(index, ability)| {
                let (role, unit) = ability.role()?;
                let name = rules.name(Id::<quarrel_rules::Ability>::new(index));
                Some((&**name, Self { role, unit: unit.map(|kind| &**rules.name(kind)) }))
            });
        roles.collect()
    }
}
