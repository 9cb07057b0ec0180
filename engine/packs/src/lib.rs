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

mod art;
mod assets;
mod bundle;
mod diagnostics;
mod graph;
mod load;
mod maps;
mod merge;
mod source;
mod syntax;
#[cfg(test)]
mod tests;
mod typed;
mod validate;

pub use art::Art;
pub use assets::{Asset, Assets, is_asset};
#[cfg(feature = "bundles")]
pub use bundle::{Bundle, SecretKey};
pub use diagnostics::{Diagnostic, Diagnostics, Severity};
pub use load::{Loaded, Script, Scripting, Site, load, load_noting};
pub use merge::explain::{Explanation, Step};
pub use merge::options::PackOption;
pub use merge::overwrites::Overwrite;
pub use merge::settings::Setting;
pub use source::catalogue::{PackInfo, catalogue};
pub use source::folder::{is_content, is_hidden};
pub use source::gather::{Gatherer, Request, gather};
pub use source::library::{Library, STD_SCRIPTS};
pub use source::lock::{check_lock, write_lock};
pub use source::path_text::path_text;
pub use source::{PackSource, ScenarioSource, Sources};
pub use syntax::tree::Op;
pub use typed::programs::PlayerSource;
pub use typed::renamed::Renamed;
pub use typed::schema::schemas;
pub use validate::lints::Mentions;
