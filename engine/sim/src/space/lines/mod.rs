//! Straight lines: what stops sight, shots and rays.

pub(super) mod angles;
pub(super) mod chart;
pub(super) mod course;
pub(super) mod flight;
pub(super) mod rays;
pub(super) mod screens;
