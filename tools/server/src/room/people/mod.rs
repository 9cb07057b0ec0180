//! Who is in a room: connections, seats, and the characters and orders that they hold.

pub(super) mod client;
pub(super) mod clients;
pub(super) mod connections;
pub(super) mod party;
pub(super) mod planning;
pub(super) mod saving;
pub(super) mod seats;
pub(super) mod turns;
