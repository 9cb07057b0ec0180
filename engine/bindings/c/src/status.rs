//! Error codes and their messages. Nothing unwinds past [`call`].

use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};

use quarrel_host::Error;
use quarrel_host::internal::OutputError;

/// How a call went. Later releases may add codes.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(clippy::enum_variant_names, reason = "C has one namespace for all constants")]
pub enum QuarrelStatus {
    /// It was done.
    QuarrelOk = 0,
    /// A pointer is NULL, text is not UTF-8, or an argument is malformed.
    QuarrelBadArgument = 1,
    /// A handle has been freed, or is of another kind.
    QuarrelBadHandle = 2,
    /// The result does not fit in the buffer.
    QuarrelShortBuffer = 3,
    /// Packs do not load. The message has each diagnostic, with its file and line.
    QuarrelBadContent = 4,
    /// A unit, an index, an ability, a team, a position, a tick or a field does not exist.
    QuarrelNotFound = 5,
    /// A snapshot, a save or a replay cannot be read or written.
    QuarrelStorage = 6,
    /// The match cannot be carried over to that content.
    QuarrelCannotReload = 7,
    /// The content's files cannot be watched.
    QuarrelCannotWatch = 8,
    /// A replay does not play as it was recorded.
    QuarrelDiverged = 9,
    /// A bug in Quarrel, or no thread could be started. After a bug, the handle can only be freed.
    QuarrelInternal = 10,
}

pub struct Failure {
    status: QuarrelStatus,
    message: String,
}

pub type Outcome<T = ()> = Result<T, Failure>;

impl QuarrelStatus {
    pub(crate) fn because(self, message: impl ToString) -> Failure {
        Failure { status: self, message: message.to_string() }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let status = match error {
            Error::Content(_) => QuarrelStatus::QuarrelBadContent,
            Error::Unknown(_) => QuarrelStatus::QuarrelNotFound,
            Error::Stored(_) => QuarrelStatus::QuarrelStorage,
            Error::Migration(_) => QuarrelStatus::QuarrelCannotReload,
            Error::Watch(_) => QuarrelStatus::QuarrelCannotWatch,
            Error::Diverged { .. } => QuarrelStatus::QuarrelDiverged,
            _ => QuarrelStatus::QuarrelInternal,
        };
        status.because(error)
    }
}

impl From<OutputError> for Failure {
    fn from(error: OutputError) -> Self {
        QuarrelStatus::QuarrelStorage.because(error)
    }
}

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
}

/// The body of every exported function that can fail.
pub fn call(work: impl FnOnce() -> Outcome) -> QuarrelStatus {
    // A handle that was in use during a panic is poisoned, so nothing sees it half changed.
    let Failure { status, message } = match catch_unwind(AssertUnwindSafe(work)) {
        Ok(Ok(())) => return QuarrelStatus::QuarrelOk,
        Ok(Err(failure)) => failure,
        Err(panic) => {
            let text = panic.downcast_ref::<String>().map(String::as_str);
            let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("a panic");
            QuarrelStatus::QuarrelInternal.because(format!("a bug in Quarrel: {text}"))
        }
    };
    let message = CString::new(message.replace('\0', "\\0")).unwrap_or_default();
    // A thread that is ending may have lost its locals already.
    _ = LAST_ERROR.try_with(|last| last.replace(message));
    status
}

/// Why this thread's last failed call failed, or "" if none has. The text is the library's, and lasts
/// until another call fails on this thread.
#[unsafe(no_mangle)]
pub extern "C" fn quarrel_last_error() -> *const c_char {
    LAST_ERROR.try_with(|last| last.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

/// The library's version, such as "0.1.0". The text lasts for good.
#[unsafe(no_mangle)]
pub extern "C" fn quarrel_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}
