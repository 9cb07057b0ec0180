//! Channels: abilities that go on for as long as their user keeps them up.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::{Effects, Fixed, Id, Stat, Status, Steady, Table, Value};

/// Makes an ability last. Its reach, its requirement and these conditions are checked again on
/// every tick, and its own `effects` land only if it runs its whole `duration`. A unit keeps up one
/// channel at a time, and ordering the same one again changes nothing.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Channel {
    /// How many ticks it takes, the first included. Without one, it goes on until it is broken.
    pub duration: Option<Value>,
    /// What happens on each of its ticks, or at each `interval`.
    #[serde(default)]
    pub effects: Effects,
    /// Ticks between runs of these `effects`. 1 by default.
    pub interval: Option<Steady>,
    /// What happens when it ends, whether finished or broken. If another channel is replacing it, any
    /// channel that these effects begin ends at once, without its own `finally`.
    #[serde(default)]
    pub finally: Effects,
    /// What each tick takes from the user's pools. It breaks with `cannot_pay` when that is not there.
    #[serde(default)]
    pub upkeep: Table<Id<Stat>, Steady>,
    /// Only one unit at a time can claim a target. A second is refused with `taken`.
    #[serde(default)]
    pub claims: bool,
    /// The user must be slower than this, in metres or cells a second. Else `moving`.
    pub below_speed: Option<Fixed>,
    /// A status that the user has while it lasts.
    pub status: Option<Id<Status>>,
}
