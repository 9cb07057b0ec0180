//! Looks for mistakes in content: checks run on every load, and lints only on request.

pub mod checks;
pub mod lints;
