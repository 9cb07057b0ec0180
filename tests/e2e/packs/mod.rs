//! Reading, checking, curating and shipping packs.

pub mod art;
mod bundles;
mod lints;
pub mod rule_packs;
mod saved_files;
