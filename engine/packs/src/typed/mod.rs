//! From merged trees to typed definitions, and from names to indices.

pub mod hints;
pub mod programs;
pub mod read;
pub mod renamed;
pub mod scenario;
pub mod schedule;
pub mod schema;
pub mod scope;
