//! What scripts can ask and do.
//!
//! Each function and member is declared once, under `topics`. The bindings, the editor's stubs and
//! the reference all come from those declarations.
//!
//! Two rules keep the VM a mere cache. Whatever outlives a call is frozen or opaque, and no charge
//! depends on whether something was cached.

pub mod checks;
mod copies;
mod declare;
mod describe;
mod env;
mod input;
mod natives;
mod objects;
mod output;
mod perception;
mod plain;
mod positions;
pub mod readings;
mod rereading;
mod runtime;
mod stand_ins;
pub mod tactics;
mod texts;
mod topics;
mod words;

pub use describe::{reference, stubs};
pub(crate) use env::{ActiveCall, Env, Environment};
use mlua::{Error, Result};
pub(crate) use natives::{add_natives, in_update, outside_update};
pub(crate) use output::Pushed;
use quarrel_rules::nearest;
pub(crate) use runtime::Runtime;

use crate::sandbox::raw::{Cursor, Stack, Table, Value};

/// Stops the script with a message.
#[cold]
fn fail<T>(message: impl std::fmt::Display) -> Result<T> {
    Err(Error::runtime(message))
}

/// Stops the script because `word` is none of the `known`.
#[cold]
fn unknown<'a, T>(what: &str, word: &str, known: impl IntoIterator<Item = &'a str>) -> Result<T> {
    match nearest(word, known) {
        Some(meant) => fail(format!("{what} `{}`; did you mean `{meant}`?", excerpt(word))),
        None => fail(format!("{what} `{}`", excerpt(word))),
    }
}

/// As much of a script's text as a message needs.
fn excerpt(text: &str) -> &str {
    &text[..text.floor_char_boundary(100)]
}

/// Says what an error is about.
#[cold]
fn within(place: impl std::fmt::Display, error: Error) -> Error {
    match error {
        Error::RuntimeError(message) => Error::runtime(format!("{place}: {message}")),
        other => other,
    }
}
