//! How often an ability can be used, and what a use costs.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::{Id, Item, Name, Stat, Steady, Table, Value};

/// How often an ability can be used.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Cadence {
    /// Ticks until it is ready again. It starts ready. Fractions carry over, so 1.5 gives two uses in
    /// three ticks, but waiting saves up no uses. A cooldown's length is fixed when it starts.
    pub cooldown: Option<Value>,
    /// Uses in a turn. Each one, even the first, must charge for `floor(ticks_per_turn / per_turn)`
    /// ticks.
    pub per_turn: Option<Steady>,
    /// Uses that can be stored, each regained in one `cooldown`.
    pub charges: Option<Steady>,
    /// A longer wait after every so many uses.
    pub magazine: Option<Magazine>,
    /// One use delivers several times.
    pub burst: Option<Burst>,
    /// Abilities that give the same word here share one cooldown.
    pub timer: Option<Name>,
    /// It can be ordered any number of times in a tick.
    #[serde(default)]
    pub free: bool,
}

impl Cadence {
    /// Whether a use leaves a timer behind.
    #[inline]
    pub fn is_timed(&self) -> bool {
        self.cooldown.is_some() || self.per_turn.is_some() || self.magazine.is_some()
    }
}

/// A store of uses that is refilled all at once.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Magazine {
    /// Uses between reloads.
    pub size: Steady,
    /// Ticks to wait after the last, in place of the cooldown.
    pub reload: Value,
}

/// Several deliveries for one payment.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Burst {
    /// How many.
    pub count: Value,
    /// Ticks between them, at least 1.
    #[serde(default = "Value::one")]
    pub interval: Value,
}

/// What a use costs.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Cost {
    /// Amounts taken from pools.
    #[serde(default)]
    pub pools: Table<Id<Stat>, Steady>,
    /// Counts of carried items. Those that another item supplies are free.
    #[serde(default)]
    pub items: Table<Id<Item>, Steady>,
    /// Counts of whatever these slots hold.
    #[serde(default)]
    pub slots: Table<Name, Steady>,
}

impl Cost {
    pub fn is_free(&self) -> bool {
        self.pools.is_empty() && self.items.is_empty() && self.slots.is_empty()
    }
}
