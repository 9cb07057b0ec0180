//! The messages of `docs/embedder/protocol.md` as types. They become JSON, and come from it, only here.
//!
//! The viewer's `protocol.js` is generated from them.

mod from_client;
mod from_server;
#[cfg(test)]
mod jsdoc;
mod notices;
mod planning;
mod status;

pub use self::from_client::{
    Body, ClientMessage, Command, OrderRequest, Preview, Request, parse_viewport,
};
pub use self::from_server::{Frame, Hello, Mark, MarkKind, RoleName, ServerMessage};
pub use self::notices::{FaultGroup, Notices};
pub use self::planning::Planning;
pub use self::status::{BundleStatus, MatchListing, ScenarioListing, SeatStatus, State, Status};

pub const PROTOCOL: u32 = 1;
