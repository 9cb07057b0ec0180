//! What a call has learnt of the match, for as long as that is only a few numbers.

use std::cell::{Cell, RefCell};

use quarrel_rules::{Fixed, Id, Stat};
use quarrel_sim::{Call, World};

/// A call that reads more numbers is not worth following.
const MOST: usize = 24;

/// A number that a call can read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reading {
    SourceStat(Id<Stat>),
    TargetStat(Id<Stat>),
    Amount,
}

impl Reading {
    /// What a call would get, if it is no brain's and supposes nothing.
    #[inline]
    pub fn value(self, world: &World, call: &Call<'_>) -> Option<Fixed> {
        match self {
            Self::SourceStat(stat) => Some(world.stat(&world[call.source?], stat)),
            Self::TargetStat(stat) => Some(world.stat(&world[call.target?], stat)),
            Self::Amount => call.amount,
        }
    }
}

#[derive(Default)]
pub struct Readings {
    /// They are being noted, and the call has learnt and done nothing else.
    are_all: Cell<bool>,
    numbers: RefCell<Vec<(Reading, Fixed)>>,
}

impl Readings {
    /// Notes those of the next call.
    #[inline]
    pub fn begin(&self) {
        self.numbers.borrow_mut().clear();
        self.are_all.set(true);
    }

    #[inline]
    pub(super) fn note(&self, reading: Reading, value: Fixed) {
        if self.are_all.get() {
            let numbers = &mut *self.numbers.borrow_mut();
            numbers.push((reading, value));
            self.are_all.set(numbers.len() <= MOST);
        }
    }

    /// Notes that the call has reached the match in any other way.
    #[inline(always)]
    pub(super) fn note_other(&self) {
        self.are_all.set(false);
    }

    /// Lends them in the order that they were read, if they were all that the call had to go on.
    #[inline]
    pub fn finish(&self, keep: impl FnOnce(&[(Reading, Fixed)])) {
        if self.are_all.take() {
            keep(&self.numbers.borrow());
        }
    }
}
