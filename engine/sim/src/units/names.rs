//! What units are called, and the lots that follow from that.

use std::collections::BTreeMap;
use std::num::NonZeroU64;

use quarrel_rules::Name;

use super::{UnitId, Units};
use crate::World;
use crate::tick::chance::{self, Lot};

/// A drawn number has at least seven digits.
const LEAST_DRAWN: i64 = 1_000_000;

/// Indexes of the names of units.
#[derive(Clone, Debug, Default)]
pub(super) struct Names {
    given: BTreeMap<Name, UnitId>,
    drawn: BTreeMap<u64, UnitId>,
    /// By unit.
    lots: Vec<Lot>,
}

impl Units {
    /// The number after the `#` in the name of a unit that was given none.
    pub(crate) fn number(&self, id: UnitId) -> u64 {
        self[id].extras().number.map_or_else(|| u64::from(self.entry(id)) + 1, NonZeroU64::get)
    }

    /// The only unit that can have a number.
    pub(crate) fn numbered(&self, number: u64) -> Option<UnitId> {
        let counted = || self.of_entry(u32::try_from(number.checked_sub(1)?).ok()?);
        self.names.drawn.get(&number).copied().or_else(counted)
    }

    /// Whether a unit that has been forgotten may have had this number.
    pub(crate) fn may_have_had(&self, number: u64, has_fog: bool) -> bool {
        let was_given =
            (1..=self.entered()).contains(&number) || has_fog && number >= LEAST_DRAWN as u64;
        self.forgotten() > 0 && was_given && self.numbered(number).is_none()
    }

    pub(crate) fn given_name(&self, name: &str) -> Option<UnitId> {
        self.names.given.get(name).copied()
    }

    #[inline(always)]
    pub(crate) fn lot(&self, id: UnitId) -> Lot {
        self.names.lots[id.index()]
    }

    /// Enters the name of the next unit.
    pub(super) fn enrol_name(&mut self, id: UnitId) {
        let extras = self.list[id.index()].extras();
        let lot =
            extras.name.as_deref().map_or_else(|| Lot::of_number(self.number(id)), Lot::of_name);
        self.names.lots.push(lot);
        self.names.given.extend(extras.name.clone().map(|name| (name, id)));
        self.names.drawn.extend(extras.number.map(|number| (number.get(), id)));
    }
}

/// The number for a unit that another spawns. In fog, counting would tell how many had entered unseen.
pub(super) fn draw_number(world: &mut World, spawner: Option<UnitId>) -> Option<NonZeroU64> {
    let mut rng = world.has_fog().then(|| chance::roll_between(world, (spawner, None)))?;
    let mut least = LEAST_DRAWN;
    loop {
        let number = rng.between(least, 10 * least - 1) as u64;
        if world.units.numbered(number).is_none() {
            return NonZeroU64::new(number);
        }
        least = (10 * least).min(LEAST_DRAWN * LEAST_DRAWN);
    }
}

/// Gives a unit the name that a recording has for it.
pub(super) fn rename(world: &mut World, id: UnitId, name: &Name) {
    let number = name.strip_prefix(&format!("{}#", world.rules.name(world[id].kind)));
    let number =
        number.and_then(|it| it.parse::<NonZeroU64>().ok().filter(|read| read.to_string() == it));
    let units = &mut world.units;
    match number.filter(|it| it.get() >= LEAST_DRAWN as u64 && units.numbered(it.get()).is_none()) {
        Some(number) => {
            units.get_mut(id).extras_mut().number = Some(number);
            units.names.drawn.insert(number.get(), id);
        }
        None => {
            units.get_mut(id).extras_mut().name = Some(name.clone());
            units.names.given.insert(name.clone(), id);
        }
    }
}
