//! The order in which a stage takes what belongs to different units.

use quarrel_rules::{Sequence, Stage};

use super::toss::Toss;
use crate::units::Units;
use crate::{UnitId, World};

/// A toss between units, unless the stage's phase is `listed`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lineup(Option<Toss>);

impl Lineup {
    pub fn of(world: &World, stage: Stage) -> Self {
        let mut phases = world.rules.schedule.iter().map(|&id| &world.rules[id]);
        let is_listed = phases.any(|it| it.stage == Some(stage) && it.order == Sequence::Listed);
        // Phases and searches number their occasions from the other end.
        Self((!is_listed).then(|| Toss::new(world, u64::MAX - stage as u64)))
    }

    /// The lowest goes first. What belongs to no unit goes before all.
    #[inline]
    pub fn rank(self, units: &Units, unit: impl Into<Option<UnitId>>) -> u32 {
        self.0.zip(unit.into()).map_or(0, |(toss, id)| toss.of_unit(units.lot(id)))
    }
}

/// Puts things in the order of the units that they belong to. One unit's own keep their order.
#[inline]
pub(crate) fn sort<T, U: Into<Option<UnitId>>>(
    world: &World,
    stage: Stage,
    things: &mut [T],
    unit_of: impl Fn(&T) -> U,
) {
    if things.len() > 1 {
        let lineup = Lineup::of(world, stage);
        things.sort_by_cached_key(|thing| lineup.rank(&world.units, unit_of(thing)));
    }
}

/// Lists units in the order that a stage takes them.
pub(crate) fn of_units(
    world: &World,
    stage: Stage,
    units: impl IntoIterator<Item = UnitId>,
) -> Vec<UnitId> {
    let mut units = Vec::from_iter(units);
    sort(world, stage, &mut units, |&id| id);
    units
}
