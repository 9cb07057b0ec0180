//! The groups of flags that several commands share, each with what it does.

pub mod loading;
pub mod play;
pub mod real_time;
pub mod recording;
pub mod rerun;
pub mod setup;
