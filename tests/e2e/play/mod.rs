//! How matches play, whatever the game.

mod batches;
mod brains;
mod budget;
mod chance;
mod dead;
mod edges;
mod events;
mod extremes;
mod forecasts;
#[cfg(target_os = "linux")]
mod limits;
mod mechanics;
mod orders;
mod passengers;
mod programs;
mod shapes;
mod terrain;
mod travel;
mod turns;
mod walking;
