//! What can go wrong outside a match.

use crate::Diagnostic;

/// Why something was not done.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The content is bad. These are all of its errors and warnings, each with its file and line.
    #[error("{}", .0.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n\n"))]
    Content(Vec<Diagnostic>),
    /// A unit, ability, team or position that was asked for does not exist.
    #[error("{0}")]
    Unknown(String),
    /// Stored data is damaged, is of a newer version, or does not fit the content.
    #[error("{0}")]
    Stored(String),
    /// A match cannot be carried over to other content, for this reason.
    #[error("{0}")]
    Migration(String),
    /// Files cannot be watched, for this reason.
    #[error("{0}")]
    Watch(String),
    /// Two plays that must agree do not.
    #[error("tick {tick} played differently: {difference}")]
    #[non_exhaustive]
    Diverged {
        /// The first tick after which they differ.
        tick: u32,
        /// The first field that differs, and its two values.
        difference: String,
    },
}

impl Error {
    pub(crate) fn into_diagnostics(self) -> Vec<Diagnostic> {
        match self {
            Self::Content(found) => found,
            other => vec![Diagnostic::error(other.to_string(), None)],
        }
    }
}
