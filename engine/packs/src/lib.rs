//! The pack loader of the Quarrel engine: text to [`Rules`](quarrel_rules::Rules).
//!
//! Loading has two steps, so that a replay can store the text and a reload can start from it:
//!
//! 1. [`gather`] finds the packs and reads them into [`Sources`]. Nothing else touches the disk.
//! 2. [`load`] parses them into trees whose nodes know where they were written, applies inheritance
//!    and patches to those trees, and then reads and checks them.
//!
//! Both go on after an error, so that one run reports all. This crate is internal to Quarrel: games
//! embed `quarrel-host`.

mod bundle;
mod catalogue;
mod checks;
mod collect;
mod diagnostic;
mod draft;
mod edit;
mod explain;
mod folder;
mod gather;
mod graph;
mod hints;
mod inherit;
mod library;
mod lints;
mod load;
mod lock;
mod manifest;
mod map;
mod misnamed;
mod nearby;
mod options;
mod order;
mod overwrites;
mod parse;
mod patch;
mod programs;
mod read;
mod renamed;
mod report;
mod scenario;
mod schedule;
mod schema;
mod scope;
mod settings;
mod sources;
mod spelling;
#[cfg(test)]
mod tests;
mod tree;

pub use bundle::{Bundle, SecretKey};
pub use catalogue::{PackInfo, catalogue};
pub use diagnostic::{Diagnostic, Diagnostics, Severity};
pub use explain::{Explanation, Step};
pub use folder::{is_content, is_hidden};
pub use gather::{Request, gather};
pub use library::Library;
pub use lints::Mentions;
pub use load::{Loaded, Script, Scripting, Site, load, load_noting};
pub use lock::{check_lock, write_lock};
pub use options::PackOption;
pub use overwrites::Overwrite;
pub use programs::PlayerSource;
pub use renamed::Renamed;
pub use schema::schemas;
pub use settings::Setting;
pub use sources::{PackSource, ScenarioSource, Sources};
pub use tree::Op;
