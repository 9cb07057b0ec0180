//! Listing what a unit can be ordered to do: each of its abilities, at each place in its reach.

use quarrel_rules::{Ability, Adjusted, Fixed, Id, Reach, Steady, UnitType};
use quarrel_space::Point;

use super::Aim;
use crate::World;
use crate::ability::reach;
use crate::units::DerivedStats;

/// No place further away than this is listed.
pub const FARTHEST: Fixed = Fixed::whole(32);

/// What the actions of one ability depend on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Span {
    ability: Id<Ability>,
    least: Fixed,
    most: Fixed,
}

impl Span {
    /// An ability's reach for a unit, by its stats and adjustments.
    pub fn of(world: &World, derived: &DerivedStats, id: Id<Ability>) -> Self {
        let ability = &world.rules[id];
        let read = |limit: fn(&Reach) -> &Option<Steady>| {
            Some(limit(ability.reach.as_ref()?).as_ref()?.of_unit(|stat| derived.stat(stat)))
        };
        let adjusted =
            |range| derived.adjust(&world.rules, Adjusted::Range, &ability.about.tags, range);
        let most = read(|reach| &reach.range).map_or(Fixed::ONE, adjusted).min(FARTHEST);
        Self { ability: id, least: read(|reach| &reach.min_range).unwrap_or_default(), most }
    }

    /// The cells in reach, row by row. An ability that steps or has no cells to aim at gets the
    /// directions, and one that is aimed at nothing gets no aim.
    pub fn actions(self, world: &World) -> impl Iterator<Item = (Id<Ability>, Aim)> + use<> {
        self.aims(world).into_iter().map(move |aim| (self.ability, aim))
    }

    fn aims(self, world: &World) -> Vec<Aim> {
        let ability = &world.rules[self.ability];
        if let Some(reach) = ability.reach.as_ref().filter(|_| !ability.plan.steps)
            && let Some(cells) =
                world.space.offsets_between(reach::metric_of(world, reach), self.least, self.most)
        {
            let allowed =
                cells.into_iter().filter(|&it| reach.own_position || it != Point::default());
            allowed.map(Aim::Offset).collect()
        } else if ability.reach.is_some()
            || ability.plan.steps
            || ability.delivery.needs_direction()
        {
            world.space.dirs().iter().copied().map(Aim::Dir).collect()
        } else {
            vec![Aim::None]
        }
    }
}

/// The actions of a unit that has nothing but its type, ability by ability.
pub fn of_type(world: &World, kind: Id<UnitType>) -> Vec<(Id<Ability>, Aim)> {
    list(world, &DerivedStats::of_type(&world.rules, kind))
}

/// The actions of a unit as it is now, with what its items, style and statuses give.
pub fn list(world: &World, derived: &DerivedStats) -> Vec<(Id<Ability>, Aim)> {
    derived.abilities().iter().flat_map(|&id| Span::of(world, derived, id).actions(world)).collect()
}
