//! End-to-end tests: they run the built binary, or the library over the shipped content.

mod archery;
mod arena;
mod armoury;
mod chance;
mod command;
mod extremes;
mod guide;
mod new;
mod packs;
mod programs;
mod reload;
mod reload_disabled;
mod reload_plane;
mod reload_shipped;
mod reload_watch;
mod replay;
mod replay_damage;
mod replay_formats;
mod replay_resume;
mod replay_support;
mod runes;
mod shipped;
mod support;
mod vehicle_matches;
mod vehicles;
mod why;
