//! Keeps the host program's locale from scripts.
//!
//! Luau reads and writes numbers, and tells letters, through the C library. In a program that has called
//! `setlocale`, `1.5` might not compile, and `string.upper` might differ from one machine to the next.

#![allow(unsafe_code, reason = "the C library's locale has no safe interface")]

use std::marker::PhantomData;

/// While it lives, this thread has the locale "C". Other threads keep theirs.
#[must_use]
pub struct PlainLocale {
    former: platform::Former,
    thread: PhantomData<*const ()>,
}

impl PlainLocale {
    pub fn enter() -> Self {
        Self { former: platform::enter(), thread: PhantomData }
    }
}

impl Drop for PlainLocale {
    fn drop(&mut self) {
        platform::leave(&self.former);
    }
}

#[cfg(unix)]
mod platform {
    use std::ptr::null_mut;
    use std::sync::LazyLock;

    pub type Former = libc::locale_t;

    struct Shared(libc::locale_t);

    // SAFETY: the locale is never changed or freed, and any number of threads may use one.
    unsafe impl Send for Shared {}
    unsafe impl Sync for Shared {}

    pub fn enter() -> Former {
        // SAFETY: with no base, every category that the mask leaves out is that of "C" too.
        static PLAIN: LazyLock<Shared> = LazyLock::new(|| {
            Shared(unsafe { libc::newlocale(libc::LC_NUMERIC_MASK, c"C".as_ptr(), null_mut()) })
        });
        // SAFETY: it is a valid locale, or null, which changes nothing.
        unsafe { libc::uselocale(PLAIN.0) }
    }

    pub fn leave(former: &Former) {
        // SAFETY: this thread had that locale when the guard was made.
        unsafe { libc::uselocale(*former) };
    }
}

#[cfg(windows)]
mod platform {
    use std::ffi::{CStr, CString, c_int};

    use libc::{LC_ALL, setlocale};

    const PER_THREAD: c_int = 1;

    unsafe extern "C" {
        safe fn _configthreadlocale(mode: c_int) -> c_int;
    }

    /// The thread's mode and its locale's name, unless nothing was changed.
    pub type Former = Option<(c_int, CString)>;

    pub fn enter() -> Former {
        // SAFETY: with no name it only asks, and its answer is copied before the next call.
        let name = unsafe { CStr::from_ptr(setlocale(LC_ALL, std::ptr::null())) };
        let name = (name != c"C").then(|| name.to_owned())?;
        // The old msvcrt.dll has no locale for one thread.
        let mode = Some(_configthreadlocale(PER_THREAD)).filter(|&mode| mode != -1)?;
        // SAFETY: it now changes only this thread.
        unsafe { setlocale(LC_ALL, c"C".as_ptr()) };
        Some((mode, name))
    }

    pub fn leave(former: &Former) {
        if let Some((mode, name)) = former {
            // SAFETY: it still changes only this thread.
            unsafe { setlocale(LC_ALL, name.as_ptr()) };
            _configthreadlocale(*mode);
        }
    }
}
