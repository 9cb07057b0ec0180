//! What a pack says about the people and bots that play it on a server.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::{Function, Id};

/// The `[rules.dialect]` table: messages of the pack's own, for players on a server. Each function
/// sees what a brain would on the coming tick.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Dialect {
    /// Returns fields to add to the first message.
    pub hello: Option<Id<Function>>,
    /// Returns the list of messages to send after a tick, given its `ctx.events`.
    pub observe: Option<Id<Function>>,
    /// Gives the orders that `ctx.message` stands for. It may return a reason to refuse it, or a
    /// table to add to the next `ctx.events`.
    pub read: Option<Id<Function>>,
    /// Players get the server's own messages too.
    #[serde(default)]
    pub frames: bool,
}

/// A part of a unit that a saved character keeps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum SavedPart {
    /// What it carries, and what it has equipped.
    Items,
    /// Its style.
    Style,
    /// The ability that it has selected.
    Selection,
}
