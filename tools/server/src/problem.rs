//! Why the server will not do something.

use std::fmt::Display;

use quarrel_host::Error;
use serde_json::{Value, json};

/// A code from the protocol, and a sentence for people.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Problem {
    pub code: &'static str,
    pub message: String,
}

impl Problem {
    pub(crate) fn new(code: &'static str, message: impl Display) -> Self {
        Self { code, message: message.to_string() }
    }

    pub(crate) fn refused(message: impl Display) -> Self {
        Self::new("refused", message)
    }

    pub(crate) fn forbidden(message: impl Display) -> Self {
        Self::new("forbidden", message)
    }

    pub(crate) fn unknown(message: impl Display) -> Self {
        Self::new("unknown", message)
    }

    pub(crate) fn bad_message(message: impl Display) -> Self {
        Self::new("bad_message", message)
    }

    pub(crate) fn to_json(&self) -> Value {
        json!({ "type": "error", "code": self.code, "message": self.message })
    }
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        match error {
            Error::Unknown(_) => Self::unknown(error),
            Error::Content(_) => Self::new("bad_content", error),
            _ => Self::refused(error),
        }
    }
}

impl From<std::io::Error> for Problem {
    fn from(error: std::io::Error) -> Self {
        Self::refused(error)
    }
}
