//! Turns what went wrong in the VM into a message and a place in a pack's script.

use std::fmt;

use super::budget::{Budget, Stop};
use super::guest::GUEST;
use super::library;
use super::program::{Program, Source};
use super::trace::{self, Frame};

/// A script may raise an error of any size, and the message ends up in events and logs.
const MAX_MESSAGE_BYTES: usize = 2000;

/// A script that failed to compile, load or run. The text is the same in every process.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct ScriptError {
    /// The pack of the innermost script frame. Empty if no script was running.
    pub pack: String,
    /// The [`Source::file`] of that frame. Empty if no script was running.
    pub file: String,
    /// Counted from 1.
    pub line: Option<u32>,
    /// What went wrong, without the place.
    pub message: String,
    /// One script frame a line, innermost first.
    pub traceback: String,
    /// Memory or time ran out, which another machine may not repeat.
    pub machine_dependent: bool,
}

pub(super) const WRITE_TO_FROZEN: &str = "attempt to modify a readonly table";

impl ScriptError {
    pub(crate) fn is_write_to_frozen(&self) -> bool {
        self.message.starts_with(WRITE_TO_FROZEN)
    }

    pub(crate) fn at(source: &Source, line: Option<u32>, message: impl Into<String>) -> Self {
        Self { message: message.into(), ..Self::default() }.or_at(source, line)
    }

    /// Gives the error a place if it has none.
    pub(super) fn or_at(self, source: &Source, line: Option<u32>) -> Self {
        if !self.file.is_empty() {
            return self;
        }
        Self { pack: source.pack.clone(), file: source.file.clone(), line, ..self }
    }
}

impl fmt::Display for ScriptError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(out, "{}:{line}: {}", self.file, self.message),
            None if self.file.is_empty() => out.write_str(&self.message),
            None => write!(out, "{}: {}", self.file, self.message),
        }
    }
}

impl std::error::Error for ScriptError {}

/// What is left of an mlua error without its wrappers.
#[derive(Default)]
pub(super) struct Cause<'a> {
    pub message: String,
    pub out_of_memory: bool,
    traceback: &'a str,
    /// The failure of a required module, which has its own place.
    explained: Option<&'a ScriptError>,
}

impl<'a> Cause<'a> {
    pub fn of(error: &'a mlua::Error) -> Self {
        use mlua::Error;
        let plain = |message: String| Self { message, ..Self::default() };
        match error {
            Error::CallbackError { traceback, cause } => {
                let inner = Self::of(cause);
                if inner.traceback.is_empty() { Self { traceback, ..inner } } else { inner }
            }
            Error::WithContext { cause, .. } => Self::of(cause),
            Error::RuntimeError(text) => {
                let (message, traceback) =
                    text.rsplit_once("\nstack traceback:").unwrap_or((text, ""));
                Self { traceback, ..plain(without_address(message).to_owned()) }
            }
            Error::MemoryError(_) => Self { out_of_memory: true, ..Self::default() },
            Error::BadArgument { to, pos, cause, .. } => {
                let inner = Self::of(cause);
                let name = to.as_deref().and_then(|path| path.rsplit(['.', ':']).next());
                let to = name.map(|name| format!(" to `{name}`")).unwrap_or_default();
                Self { message: format!("bad argument #{pos}{to}: {}", inner.message), ..inner }
            }
            Error::FromLuaConversionError { from, to, .. } => {
                let from = if *from == "integer" { "number" } else { from };
                plain(format!("expected {}, got {from}", lua_name(to)))
            }
            Error::UserDataTypeMismatch => plain("got the wrong kind of object".to_owned()),
            other => match other.downcast_ref::<ScriptError>() {
                Some(error) => Self { explained: Some(error), ..plain(error.message.clone()) },
                None => plain(other.to_string()),
            },
        }
    }
}

/// What a modder calls the type that mlua names.
fn lua_name(rust_type: &str) -> &'static str {
    match rust_type.to_ascii_lowercase().as_str() {
        "i8" | "i16" | "i32" | "i64" | "isize" | "u8" | "u16" | "u32" | "u64" | "usize" => {
            "a whole number in range"
        }
        "f32" | "f64" => "a number",
        "string" | "str" | "&str" | "borrowedstr" | "luastring" => "a string",
        "table" | "vec" => "a table",
        "function" => "a function",
        _ => "another kind of value",
    }
}

/// mlua writes a raised table or function as `table: ` and an address, in the C library's style.
fn without_address(message: &str) -> &str {
    let is_address = |text: &str| {
        let digits = text.trim_start_matches("0x");
        (text.starts_with("0x") || digits.len() == 16)
            && digits.bytes().all(|digit| digit.is_ascii_hexdigit())
    };
    match message.rsplit_once(": ") {
        Some((kind, rest)) if is_address(rest) && !kind.contains(':') => kind,
        _ => message,
    }
}

/// Explains the error that ended the budget's current run.
pub(super) fn explain(program: &Program, budget: &Budget, error: &mlua::Error) -> ScriptError {
    let cause = Cause::of(error);
    if let Some(explained) = cause.explained {
        return explained.clone();
    }
    let (stop, mut frames) = match budget.stopped() {
        Some((stop, frames)) => (Some(stop), frames),
        None => (cause.out_of_memory.then_some(Stop::Memory), Vec::new()),
    };
    if frames.is_empty() {
        frames = trace::parse(cause.traceback);
    }
    let in_scripts: Vec<(&Source, &Frame)> = frames
        .iter()
        .filter_map(|frame| Some((&program.modules()[program.chunk(&frame.chunk)?].source, frame)))
        .collect();
    let lines: Vec<String> = in_scripts
        .iter()
        .map(|(source, frame)| match &frame.function {
            Some(name) => format!("{}:{}: in function '{name}'", source.file, frame.line),
            None => format!("{}:{}", source.file, frame.line),
        })
        .collect();
    let mut message =
        stop.map_or_else(|| tidy(program, &cause.message), |stop| budget.describe(stop));
    if let Some((source, frame)) = in_scripts.first()
        && let Some(module) = program.find(&source.pack, &source.module)
        && ["index nil", "a nil value", "got nil", "on nil", "and nil"]
            .iter()
            .any(|it| message.contains(it))
        && let Some(absence) = program.modules()[module].code.absence_at(frame.line)
    {
        message = format!("{message}, and {absence}");
    }
    let error = ScriptError {
        message,
        traceback: lines.join("\n"),
        machine_dependent: stop.is_some_and(|stop| stop != Stop::Steps),
        ..ScriptError::default()
    };
    // A player can mend only their own file.
    match in_scripts.iter().find(|(source, _)| source.pack == GUEST).or(in_scripts.first()) {
        Some((source, frame)) => error.or_at(source, Some(frame.line)),
        None => error,
    }
}

fn tidy(program: &Program, message: &str) -> String {
    let message = match trace::split_place(message) {
        Some((chunk, _, rest)) if chunk == library::CHUNK || program.chunk(chunk).is_some() => rest,
        _ => message,
    };
    match message {
        WRITE_TO_FROZEN => format!(
            "{message}: a module's tables are frozen once it has loaded, so keep what changes in \
             `ctx.state`, and give a class its fields outside any function"
        ),
        "table" | "function" | "nil" => format!("a {message} was raised as an error"),
        _ => message[..message.floor_char_boundary(MAX_MESSAGE_BYTES)].to_owned(),
    }
}
