//! What a script is to suppose while it answers for a forecast.

use std::cell::{Cell, RefCell};

use quarrel_rules::Fixed;

use crate::{Unit, UnitId};

/// Where units are supposed to stand, and how the draws of one call are to fall.
#[derive(Debug, Default)]
pub struct Premise<'a> {
    /// That of the forecast whose script has asked for this one.
    pub(crate) outer: Option<&'a Premise<'a>>,
    /// A unit as it would be somewhere else.
    pub(crate) stand_in: Option<(UnitId, Box<Unit>)>,
    pub dice: LoadedDice,
}

impl Premise<'_> {
    /// What stands in for a unit, if it is supposed to be somewhere else.
    pub fn stand_in(&self, id: UnitId) -> Option<&Unit> {
        match &self.stand_in {
            Some((own, unit)) if *own == id => Some(unit),
            _ => self.outer?.stand_in(id),
        }
    }

    /// Whether a script that runs under it may ask questions which run further scripts.
    pub fn allows_nesting(&self) -> bool {
        self.outer.is_none()
    }
}

/// Stands in for chance. Each draw falls at one of its two ends, and calling again tries each way that they can fall.
#[derive(Debug, Default)]
pub struct LoadedDice {
    /// Whether each draw of this call falls high.
    falls: RefCell<Vec<bool>>,
    drawn: Cell<usize>,
    /// How likely this call's way is, once it has drawn.
    weight: Cell<Option<Fixed>>,
    /// A draw had numbers between its ends.
    has_skipped: Cell<bool>,
}

impl LoadedDice {
    pub fn chance(&self, chance: Fixed) -> bool {
        if chance <= Fixed::ZERO || chance >= Fixed::ONE {
            return chance >= Fixed::ONE;
        }
        let (mut falls, place) =
            (self.falls.borrow_mut(), self.drawn.replace(self.drawn.get() + 1));
        if falls.len() == place {
            falls.push(false);
        }
        self.weight
            .set(Some(self.weight() * if falls[place] { chance } else { Fixed::ONE - chance }));
        falls[place]
    }

    pub fn between(&self, low: i64, high: i64) -> i64 {
        self.has_skipped.set(self.has_skipped.get() || high.abs_diff(low) > 1);
        if high > low && self.chance(Fixed::from_millionths(500_000)) { high } else { low }
    }

    pub(crate) fn weight(&self) -> Fixed {
        self.weight.get().unwrap_or(Fixed::ONE)
    }

    pub(crate) fn has_skipped(&self) -> bool {
        self.has_skipped.get()
    }

    pub(crate) fn reset(&self) {
        self.falls.borrow_mut().clear();
        self.next_way();
    }

    /// Makes ready for another call. Returns whether there is a way that has not been tried.
    pub(crate) fn next_way(&self) -> bool {
        let mut falls = self.falls.borrow_mut();
        self.drawn.set(0);
        self.weight.set(None);
        while falls.pop_if(|is_high| *is_high).is_some() {}
        falls.last_mut().map(|is_high| *is_high = true).is_some()
    }
}
