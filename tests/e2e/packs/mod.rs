//! Reading, checking, curating and shipping packs.

pub mod art;
mod bundles;
mod lints;
mod lua_habits;
pub mod rule_packs;
mod saved_files;
