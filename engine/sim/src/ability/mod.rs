//! Whether an order would be carried out, and the way from there to its delivery.
//!
//! ```text
//! order -> route -> check -> pay -> wind up -> check again -> channel -> deliver
//! ```

pub mod cadence;
pub(crate) mod channel;
mod check;
pub(crate) mod conditions;
mod context;
pub(crate) mod cost;
pub(crate) mod numbers;
pub mod preview;
pub(crate) mod reach;
mod refusal;
mod targeting;
#[cfg(test)]
mod tests;
pub(crate) mod turret;
pub(crate) mod usage;
pub(crate) mod veto;
pub(crate) mod windup;

use quarrel_rules::{Fixed, Ticks};

pub(crate) use self::cadence::{Clocks, LastUse};
pub use self::cadence::{ready_in, ready_in_turns, shown_wait};
pub use self::channel::Channelling;
pub(crate) use self::channel::Channels;
pub(crate) use self::check::{
    CheckOptions, check_aim, check_hooks, check_order, check_user, is_vetoed,
};
pub use self::check::{can_reach, can_reach_from, can_use, hindrance, range_of, route};
pub(crate) use self::context::LaunchAmount;
pub use self::context::{Cause, UseContext};
pub use self::refusal::*;
pub(crate) use self::targeting::{finds_nobody, has_target};
pub use self::veto::{CheckHooks, Grounds};
pub use self::windup::Windup;

/// A wait in whole ticks. Part of a tick takes a whole one.
pub(crate) fn whole_ticks(wait: Fixed) -> Ticks {
    Fixed::whole(wait.ceil()).count()
}
