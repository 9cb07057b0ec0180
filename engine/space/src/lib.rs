//! Geometry for the Quarrel engine: distance, sight, sweeps and paths.
//!
//! On grids, everything that decides an outcome is integer arithmetic, so it is the same on every machine.
//! Lengths are in millionths of a cell. `x` grows to the right and `y` downward. Hexes are
//! pointy-topped and addressed by column and row, with odd rows shifted right.

mod cell_sets;
mod coin;
pub mod crowd;
mod distance;
mod grid;
mod mobility;
pub mod navigation;
mod numbers;
mod path;
mod plane;
mod point;
mod point_tree;
mod prefetch;
mod ray;
mod sight;
#[cfg(test)]
mod tests;
mod topology;
mod walking;

pub use cell_sets::{CellSets, SetMask};
pub use coin::Coin;
pub use distance::Metric;
pub use grid::{Blocks, Grid, Layer, Terrain};
pub use mobility::{Costs, Footprint, Mobility};
pub use numbers::{bits, round, rounded};
pub use path::Diagonals;
pub use plane::{Buckets, Contact, Crowd, Glide, PER_METRE, Plane, Shape, Stops, Sweep, Vec2};
pub use plane::{Figure, Hull, Listed, Pigeonhole, Rectangle, Tier, Tiers};
pub use point::{Dir, MAX_COORD, Point};
pub use point_tree::PointTree;
pub use prefetch::prefetch;
pub use ray::{Crossing, Face, Ray};
pub use topology::Topology;
pub use walking::{FlowField, Heading, Walker};
