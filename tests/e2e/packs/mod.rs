//! Reading, checking, curating and shipping packs.

mod bundles;
mod lints;
pub mod rule_packs;
mod saved_files;
