//! Why the server will not do something.

use std::fmt::Display;

use quarrel_host::Error;
use schemars::JsonSchema;
use serde::Serialize;

/// The sort of a problem. `docs/embedder/protocol.md` explains each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ErrorCode {
    Forbidden,
    BadMessage,
    Unknown,
    Late,
    BadTimestamp,
    Refused,
    BadContent,
    TokenNeeded,
    Malformed,
    TooLarge,
    TooFast,
    TooSlow,
    Replaced,
    Unavailable,
    Closed,
    Protocol,
}

impl ErrorCode {
    /// As the protocol writes it, for logs and metrics.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Forbidden => "forbidden",
            Self::BadMessage => "bad_message",
            Self::Unknown => "unknown",
            Self::Late => "late",
            Self::BadTimestamp => "bad_timestamp",
            Self::Refused => "refused",
            Self::BadContent => "bad_content",
            Self::TokenNeeded => "token_needed",
            Self::Malformed => "malformed",
            Self::TooLarge => "too_large",
            Self::TooFast => "too_fast",
            Self::TooSlow => "too_slow",
            Self::Replaced => "replaced",
            Self::Unavailable => "unavailable",
            Self::Closed => "closed",
            Self::Protocol => "protocol",
        }
    }
}

/// A code from the protocol, and a sentence for people.
#[derive(Clone, Debug, Serialize, JsonSchema, thiserror::Error)]
#[error("{message}")]
pub struct Problem {
    pub code: ErrorCode,
    pub message: String,
}

impl Problem {
    pub(crate) fn new(code: ErrorCode, message: impl Display) -> Self {
        Self { code, message: message.to_string() }
    }

    pub(crate) fn refused(message: impl Display) -> Self {
        Self::new(ErrorCode::Refused, message)
    }

    pub(crate) fn forbidden(message: impl Display) -> Self {
        Self::new(ErrorCode::Forbidden, message)
    }

    pub(crate) fn unknown(message: impl Display) -> Self {
        Self::new(ErrorCode::Unknown, message)
    }

    pub(crate) fn bad_message(message: impl Display) -> Self {
        Self::new(ErrorCode::BadMessage, message)
    }
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        match error {
            Error::Unknown(_) => Self::unknown(error),
            Error::Content(_) => Self::new(ErrorCode::BadContent, error),
            _ => Self::refused(error),
        }
    }
}

impl From<std::io::Error> for Problem {
    fn from(error: std::io::Error) -> Self {
        Self::refused(error)
    }
}
