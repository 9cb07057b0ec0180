//! Turning matches and results into text, HTML, CSV and XML.

pub mod balance;
pub mod board;
pub mod columns;
pub mod diff;
pub mod junit;
pub mod narration;
pub mod profile;
mod raster;
pub mod screen;
