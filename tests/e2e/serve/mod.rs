//! The match server, over real sockets on loopback.

mod access;
mod admins;
mod assets;
mod bundles;
mod dialects;
mod http;
mod limits;
mod notices;
mod planning;
mod players;
mod previews;
mod recordings;
mod saved;
mod seeds;
mod sharing;
pub mod support;
mod turns;
mod viewports;
mod workbench;
