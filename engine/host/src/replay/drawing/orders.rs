//! A unit's orders, as a recording lists them. This is a stored format.

use quarrel_rules::{Name, Ticks};
use quarrel_sim::orders::listing::ListedOrder;
use quarrel_sim::{Target, World};
use quarrel_space::Point;
use serde::{Deserialize, Serialize};

use super::change::{UnitChange, id_of};

#[derive(Serialize, Deserialize)]
pub struct StoredOrder {
    ability: Name,
    unit: Option<Name>,
    at: Option<Point>,
    number: Option<u32>,
    windup: Option<(Ticks, Ticks)>,
}

impl StoredOrder {
    fn of(world: &World, order: &ListedOrder) -> Self {
        let (unit, at) = match order.target {
            Target::Unit(id) => (Some(world.name_of(id)), None),
            Target::Point(at) => (None, Some(at)),
            Target::None | Target::Dir(_) => (None, None),
        };
        let ability = world.rules.name(order.ability).clone();
        Self { ability, unit, at, number: order.number, windup: order.windup }
    }

    /// `None` if it names something that the match does not have.
    pub fn resolve(self, world: &World) -> Option<ListedOrder> {
        let target = match self.unit {
            Some(name) => Target::Unit(world.unit_named(&name)?),
            None => self.at.map_or(Target::None, Target::Point),
        };
        let ability = id_of(world, &self.ability)?;
        Some(ListedOrder { ability, target, number: self.number, windup: self.windup })
    }
}

/// The change from one list to another. Most lose their first order, or gain a last.
pub fn difference(world: &World, old: &[ListedOrder], new: &[ListedOrder]) -> Option<UnitChange> {
    if old == new {
        return None;
    }
    let over = old.iter().position(|order| Some(order) == new.first()).unwrap_or(0);
    let kept = old[over..].iter().zip(new).take_while(|(old, new)| old == new).count();
    let added = new[kept..].iter().map(|order| StoredOrder::of(world, order));
    Some(UnitChange::Orders(over, kept, added.collect()))
}
