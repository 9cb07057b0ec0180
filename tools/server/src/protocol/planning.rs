//! What a client with a person at it sends, so as to show that person's orders before they are played.

use quarrel_host::internal::Way;
use schemars::JsonSchema;
use serde::Deserialize;

use super::OrderRequest;

/// Orders that are checked at once and then held by the server, and what goes with those.
#[derive(Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Planning {
    Intend {
        /// The answer repeats it.
        id: Option<u32>,
        orders: Vec<OrderRequest>,
        way: Option<Way>,
    },
    Check {
        id: Option<u32>,
        order: Box<OrderRequest>,
    },
    Withdraw {
        held: u32,
    },
    Command {
        unit: Option<String>,
    },
    Rematch,
}

/// The `type` of each. A test keeps them in step.
pub(super) const PLANNING: [&str; 5] = ["intend", "check", "withdraw", "command", "rematch"];
