//! What content can say: definitions, numbers and ids. Immutable once linked.
//!
//! Each definition is declared once, here. Its doc comments are written for the modder, who reads
//! them in the editor and in the reference. This crate is internal to Quarrel: games embed
//! `quarrel-host`.
//!
//! # How definitions are read
//!
//! The loader's deserializer gives four serde calls a meaning of its own:
//!
//! - A newtype struct named as in [`Kind::marker`], [`FUNCTION_MARKER`] or [`TAG_MARKER`] is a name
//!   in the file, which the loader resolves to a `u32` index.
//! - A struct field named `*` takes the keys that the other fields leave. Unlike serde's `flatten`,
//!   this keeps each value's file and line.
//! - A newtype struct named [`EITHER_MARKER`] asks whether the value is a short or a long form.
//! - An enum is a bare word, a table with a `type` key, or a table with one key.

mod abilities;
mod art;
mod bearer;
mod clients;
mod game;
mod hooks;
mod id;
mod limits;
mod link;
mod names;
mod numbers;
mod plane;
mod programs;
#[cfg(test)]
mod reference;
mod scenario;
mod shapes;
mod tags;
mod terrain;
mod walking;

pub use abilities::ability::*;
pub use abilities::cadence::*;
pub use abilities::channel::*;
pub use abilities::delivery::*;
pub use abilities::effect::*;
pub use abilities::plan::*;
pub use abilities::reach::*;
pub use abilities::role::{Role, Turret};
pub use art::*;
pub use bearer::*;
pub use clients::*;
pub use game::*;
pub use hooks::*;
pub use id::*;
pub use limits::*;
pub use link::*;
pub use names::*;
pub use numbers::fixed::*;
pub use numbers::modifier::*;
pub use numbers::value::*;
pub use plane::*;
pub use programs::*;
pub use scenario::*;
pub use shapes::*;
pub use tags::*;
pub use terrain::*;
pub use walking::*;

/// Shared text, cheap to clone.
pub type Name = std::sync::Arc<str>;

/// A number of ticks. A moment is the ticks since the match began, so the first tick is 1.
pub type Ticks = u32;

/// Named entries, in the order written.
pub type Table<K, V> = indexmap::IndexMap<K, V>;

/// Free-form content, for scripts and viewers.
pub type Data = serde_json::Map<String, serde_json::Value>;
