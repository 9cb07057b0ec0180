//! Events as a recording stores most of them: runs of small numbers, which a [`Glossary`] explains.
//! This is a stored format, and `docs/formats.md` describes it.

mod glossary;
mod read;
mod write;

use serde::{Deserialize, Serialize};

pub use self::glossary::{Glossary, GlossaryWriter};
pub use self::read::{PackedEvent, RunReader};
pub(super) use self::write::{Fields, Pack};
pub use self::write::{PackedItem, Packer, RunWriter, Told};

/// No text in a glossary is longer, so a byte of a run cannot stand for much.
const LONGEST_TEXT: usize = 128;

/// How a field is stored.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Form {
    Flag,
    Count,
    Serial,
    Number,
    Word,
    Unit,
    Place,
    /// A value that is never packed, so it is stored only where it is absent.
    Other,
    Nullable(Box<Self>),
    Extra(Box<Self>),
    List(Box<Self>),
}
