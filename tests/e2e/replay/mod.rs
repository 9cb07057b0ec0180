//! Replays and saves.

mod damage;
mod endings;
mod old;
mod packing;
mod recording;
mod resume;
mod search;
mod size;
pub mod support;
