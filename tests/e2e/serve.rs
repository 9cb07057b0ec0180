//! The match server, over real sockets on loopback.

mod access;
mod admins;
mod bundles;
mod characters;
mod dialects;
mod limits;
mod players;
pub mod support;
