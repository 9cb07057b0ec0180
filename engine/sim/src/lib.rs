//! The world, the scheduler and the mechanics. Internal to Quarrel: games embed `quarrel-host`.
//!
//! It knows no Lua, TOML, file, socket or clock, and iterates over nothing unordered.
//!
//! A [`World`] is a set of stores, each with private fields and a folder of its own. A question is a
//! function over `&World`, in the module that owns it. A mechanic is functions over `Tick`, which
//! adds to the world the events, the scripts and the budget of the tick that is being played.
//!
//! | Question | Owner |
//! |---|---|
//! | Who may act now? | [`turns`] |
//! | Can this unit go there? Is this line clear? Who is near? | [`space`] |
//! | How do these two stand to each other? | [`teams`] |
//! | What does this team know? | [`perception`] |
//! | Would this order be carried out? | [`ability`] |
//! | Who goes first? | [`tick`] |

pub mod ability;
pub mod brains;
pub mod delivery;
pub mod effects;
pub mod events;
pub mod orders;
pub mod perception;
pub mod scripts;
pub mod space;
pub mod teams;
pub mod terrain;
#[cfg(test)]
mod testing;
pub mod tick;
pub mod travel;
pub mod turns;
pub mod units;
pub mod why;
pub mod world;

pub use ability::{Cause, Refusal, UseContext};
pub use effects::{Action, Move, Report, Spawn};
pub use events::{Event, EventData, EventKind, Subscription};
pub use orders::{Args, Batch, Order, Target};
pub use scripts::{
    Call, Callee, Command, Fault, NULL, Owner, ScriptTable, ScriptValue, Scripts, StateKey,
    Transaction,
};
pub use teams::TeamId;
pub use tick::Rng;
pub(crate) use tick::Tick;
pub use units::{Unit, UnitId};
pub use why::{Provenance, Step, Written};
pub use world::World;

/// Leaves a field out of snapshots while it has its default, so that adding one changes no hash.
fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
