//! End-to-end tests: they run the built binary, or the library over the shipped content.

mod commands;
mod compatibility;
mod games;
mod packs;
mod play;
mod reload;
mod replay;
mod serve;
mod simulation;
mod support;
