//! The units that may have changed, while a recording wants to know.

use quarrel_rules::{Fixed, HP};

use super::{Unit, UnitId};
use crate::World;

/// Whatever gives units other ids must put the default here. A recording then takes a snapshot.
#[derive(Debug, Default)]
pub(super) struct Touched(Option<Vec<UnitId>>);

/// Nobody would empty a copy's list.
impl Clone for Touched {
    fn clone(&self) -> Self {
        Self(None)
    }
}

impl Touched {
    #[inline(always)]
    pub fn note(&mut self, id: UnitId) {
        if let Some(units) = &mut self.0 {
            std::hint::cold_path();
            note_once(units, id);
        }
    }
}

#[inline(never)]
fn note_once(units: &mut Vec<UnitId>, id: UnitId) {
    if units.last() != Some(&id) {
        units.push(id);
    }
}

/// For a unit that has been changed in bulk.
#[inline(always)]
pub(crate) fn note(world: &mut World, id: UnitId) {
    world.units.touched.note(id);
}

/// Regeneration goes through units in bulk, so this notes beforehand those that it will change.
#[inline]
pub(super) fn note_the_wounded(world: &mut World) {
    if let Some(mut touched) = world.units.touched.0.take() {
        touched.extend(world.units.living().filter(|&id| regains_hp(&world[id])));
        world.units.touched.0 = Some(touched);
    }
}

pub(super) fn regains_hp(unit: &Unit) -> bool {
    unit.derived.regeneration().0 != Fixed::ZERO
        && unit.hp != Fixed::ZERO
        && unit.hp != unit.max(HP)
}

/// The units that may have changed since the last call, some of them several times. `None` unless
/// that call asked to go on, and was on this very world. Moves count only while `moved` is listened to.
pub fn take(world: &mut World, goes_on: bool) -> Option<Vec<UnitId>> {
    std::mem::replace(&mut world.units.touched.0, goes_on.then(Vec::new))
}
