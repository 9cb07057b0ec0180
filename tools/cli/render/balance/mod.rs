//! The forms of a balance report.

mod chart;
pub mod csv;
pub mod html;
pub mod tables;
