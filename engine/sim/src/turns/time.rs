//! Times that count turns.
//!
//! Every wait is stored as the tick that it ends on. One that counts turns has a tick that no match
//! reaches, and that says how many are left. Each boundary of its owner's turns takes one off, and the
//! last makes it the present tick. So whatever waits for a tick can wait for turns, and is saved and
//! recorded as it is.

use quarrel_rules::{Fixed, Ticks, Value};

use super::Turn;
use crate::ability::whole_ticks;
use crate::teams::NO_TEAM;
use crate::{Cause, World};

const MOST_TURNS: u32 = 10_000;
/// The tick that stands for no turns left.
const NO_TURNS: Ticks = Ticks::MAX - 4 * MOST_TURNS;

/// How many turns a stored tick stands for, if it stands for any.
#[inline]
pub fn turns_left(deadline: Ticks) -> Option<u32> {
    deadline.checked_sub(NO_TURNS).filter(|left| (1..=2 * MOST_TURNS).contains(left))
}

/// A stored tick, unless it stands for turns.
#[inline]
pub fn as_tick(deadline: Ticks) -> Option<Ticks> {
    turns_left(deadline).is_none().then_some(deadline)
}

/// Takes a turn off a stored tick that counts them. Returns whether it was the last.
pub(crate) fn count_down(deadline: &mut Ticks, now: Ticks) -> bool {
    let left = turns_left(*deadline);
    match left {
        Some(1) => *deadline = now,
        Some(_) => *deadline -= 1,
        None => {}
    }
    left == Some(1)
}

/// A length of time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Time {
    Ticks(Fixed),
    Turns(Fixed),
}

impl Time {
    /// What a number is, that was read from this value.
    #[inline]
    pub(crate) fn of(value: &Value, number: Fixed) -> Self {
        if value.is_in_turns() { Self::Turns(number) } else { Self::Ticks(number) }
    }

    #[inline]
    pub(crate) fn number(self) -> Fixed {
        let (Self::Ticks(number) | Self::Turns(number)) = self;
        number
    }

    /// Another number of the same things.
    pub(crate) fn with_number(self, number: Fixed) -> Self {
        match self {
            Self::Ticks(_) => Self::Ticks(number),
            Self::Turns(_) => Self::Turns(number),
        }
    }

    /// In whole ticks or turns.
    #[inline]
    pub(crate) fn count(self) -> u32 {
        whole_ticks(self.number())
    }

    /// The tick to store for it, if it is one turn or more.
    #[inline]
    pub(crate) fn in_turns(self, world: &mut World) -> Option<Ticks> {
        let count =
            matches!(self, Self::Turns(_)).then(|| self.count()).filter(|&count| count > 0)?;
        world.turns.is_counting = true;
        Some(NO_TURNS + count.min(MOST_TURNS))
    }

    /// The tick to store for a wait that begins now, and takes at least so many ticks.
    #[inline]
    pub(crate) fn after(self, world: &mut World, least: Ticks) -> Ticks {
        self.in_turns(world).unwrap_or_else(|| world.tick().saturating_add(self.count().max(least)))
    }
}

/// The start or the end of a turn.
#[derive(Clone, Copy)]
pub(crate) struct Boundary {
    pub is_start: bool,
    /// `None` where everyone plays together.
    pub(super) turn: Option<Turn>,
    pub(super) starts_round: bool,
}

impl Boundary {
    /// Whether it counts toward a wait that the source of `cause` owns, and that ends as a turn starts.
    pub fn counts_start(&self, world: &World, cause: &Cause) -> bool {
        self.is_start && self.is_of(world, cause).unwrap_or(self.starts_round)
    }

    /// Likewise for something that lasts until a turn ends.
    pub fn counts_end(&self, world: &World, cause: &Cause) -> bool {
        self.is_of(world, cause).map_or(self.starts_round, |is_own| is_own && !self.is_start)
    }

    /// `None` if the owner takes no turns, so that rounds stand in for them.
    fn is_of(&self, world: &World, cause: &Cause) -> Option<bool> {
        let Some(turn) = self.turn else { return Some(true) };
        let plays = |team| team != NO_TEAM && world.teams[team].is_in();
        match turn.unit {
            None if turn.team == cause.team => Some(true),
            None => plays(cause.team).then_some(false),
            Some(unit) if cause.source == Some(unit) => Some(true),
            Some(_) => {
                cause.source.filter(|&id| world[id].alive && plays(world[id].team)).map(|_| false)
            }
        }
    }
}
