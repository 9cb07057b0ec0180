//! How a command ends, and what it says on the way.

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use quarrel_host::Error;
use quarrel_host::internal::OutputError;

/// Why a command exits with 1.
pub enum Failure {
    /// The command has already said why.
    Reported,
    Engine(Error),
    Io(io::Error),
}

impl Failure {
    /// Whether the reader has had all that it wants, as with `| head`.
    pub fn is_closed_pipe(&self) -> bool {
        matches!(self, Self::Io(error) if error.kind() == ErrorKind::BrokenPipe)
    }
}

pub type Outcome = Result<(), Failure>;

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Engine(error)
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

impl From<OutputError> for Failure {
    fn from(error: OutputError) -> Self {
        Self::Io(error.into())
    }
}

pub fn exit_code(outcome: Outcome) -> u8 {
    match outcome {
        Ok(()) => return 0,
        Err(failure) if failure.is_closed_pipe() => return 0,
        Err(Failure::Reported) => {}
        Err(Failure::Engine(error)) => report(&error),
        Err(Failure::Io(error)) => say(format_args!("error: {error}")),
    }
    1
}

/// Ends the process as clap does, for bad usage that it cannot see.
pub fn usage_error(message: impl Display) -> ! {
    clap::Error::raw(clap::error::ErrorKind::ValueValidation, format!("{message}\n")).exit()
}

/// Names the file in an error from writing it.
pub fn cannot_write(path: &Path) -> impl Fn(io::Error) -> io::Error {
    move |error| io::Error::other(format!("cannot write {}: {error}", path.display()))
}

pub fn report(error: &Error) {
    match error {
        Error::Content(_) => say(error),
        _ => say(format_args!("error: {error}")),
    }
}

/// Writes a line to stderr. Unlike `eprintln!`, it survives a closed pipe.
pub fn say(message: impl Display) {
    _ = writeln!(io::stderr(), "{}", printable(&message.to_string()));
}

/// Content's text, with the control characters that would command a terminal made visible.
pub fn printable(text: &str) -> String {
    let safe = |c: char| !c.is_control() || c == '\n' || c == '\t';
    text.chars().map(|c| if safe(c) { c } else { char::REPLACEMENT_CHARACTER }).collect()
}
