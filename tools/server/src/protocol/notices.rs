//! What is amiss in a match or its files, for as long as it is.

use schemars::JsonSchema;
use serde::Serialize;

#[derive(Clone, Default, PartialEq, Serialize, JsonSchema)]
#[schemars(rename = "Standing")]
pub struct Notices {
    /// Why the files do not load, or why the match cannot take them.
    pub broken: Option<String>,
    /// The changes that only a new match would use.
    pub unused: Vec<String>,
    pub faults: Vec<FaultGroup>,
}

/// The faults of one line of a script.
#[derive(Clone, PartialEq, Serialize, JsonSchema)]
pub struct FaultGroup {
    pub file: String,
    pub line: u32,
    /// That of the latest.
    pub message: String,
    pub count: u64,
    pub first_tick: u32,
    pub last_tick: u32,
}
