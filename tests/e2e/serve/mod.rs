//! The match server, over real sockets on loopback.

mod access;
mod admins;
mod assets;
mod bundles;
mod characters;
mod database;
mod dialects;
mod guild;
mod http;
mod limits;
mod model;
mod notices;
mod planning;
mod players;
mod previews;
mod progress;
mod recordings;
mod seeds;
pub mod support;
mod turns;
mod viewports;
mod workbench;
