//! Combines the trees of all packs: inheritance, patches, options and settings. It also records
//! what each of those changed.

pub mod collect;
pub mod draft;
pub mod edit;
pub mod explain;
pub mod inherit;
pub mod options;
pub mod overwrites;
pub mod patch;
pub mod settings;
