//! Reading the caller's pointers, and filling its buffers. `name` is the argument's, for messages.

use std::ffi::{CStr, c_char};
use std::{ptr, slice};

use crate::status::QuarrelStatus::{QuarrelBadArgument, QuarrelShortBuffer};
use crate::status::{Failure, Outcome};

pub fn null(name: &str) -> Failure {
    QuarrelBadArgument.because(format!("`{name}` is NULL"))
}

/// Where a result is to go.
pub fn required<'a, T>(out: Option<&'a mut T>, name: &str) -> Outcome<&'a mut T> {
    out.ok_or_else(|| null(name))
}

pub unsafe fn text<'a>(pointer: *const c_char, name: &str) -> Outcome<&'a str> {
    unsafe { optional_text(pointer, name) }?.ok_or_else(|| null(name))
}

pub unsafe fn optional_text<'a>(pointer: *const c_char, name: &str) -> Outcome<Option<&'a str>> {
    if pointer.is_null() {
        return Ok(None);
    }
    // SAFETY: it is not null, so by the crate's contract it leads to a NUL.
    let text = unsafe { CStr::from_ptr(pointer) }.to_str();
    text.map(Some).map_err(|error| QuarrelBadArgument.because(format!("`{name}`: {error}")))
}

pub unsafe fn array<'a, T>(pointer: *const T, count: usize, name: &str) -> Outcome<&'a [T]> {
    if count == 0 {
        return Ok(&[]);
    }
    if pointer.is_null() {
        return Err(null(name));
    }
    // A negative `int` arrives as such a count.
    if count > isize::MAX as usize / size_of::<T>() {
        return Err(QuarrelBadArgument.because(format!("`{name}` cannot have {count} items")));
    }
    // SAFETY: it is not null, so by the crate's contract it leads to that many items.
    Ok(unsafe { slice::from_raw_parts(pointer, count) })
}

/// The caller's room for a result of unknown length.
pub struct Buffer<'a, T> {
    start: *mut T,
    capacity: usize,
    count: Option<&'a mut usize>,
}

impl<'a, T: Copy> Buffer<'a, T> {
    pub unsafe fn new(
        start: *mut T,
        capacity: usize,
        count: Option<&'a mut usize>,
    ) -> Outcome<Self> {
        if start.is_null() && capacity > 0 {
            return Err(null("buffer"));
        }
        Ok(Self { start, capacity, count })
    }

    pub fn fill(self, items: &[T]) -> Outcome {
        self.fill_counting(items, items.len())
    }

    fn fill_counting(self, items: &[T], counted: usize) -> Outcome {
        if let Some(count) = self.count {
            *count = counted;
        }
        let (needed, capacity) = (items.len(), self.capacity);
        if needed > capacity {
            let message = format!("the buffer has room for {capacity}, and needs {needed}");
            return Err(QuarrelShortBuffer.because(message));
        }
        if needed > 0 {
            // SAFETY: `new` was promised room for `capacity` items, and `items` are the library's own.
            unsafe { ptr::copy_nonoverlapping(items.as_ptr(), self.start, needed) };
        }
        Ok(())
    }
}

impl Buffer<'_, c_char> {
    pub fn fill_text(self, text: &str) -> Outcome {
        let ended = Vec::from_iter(text.bytes().chain([0]).map(|byte| byte as c_char));
        self.fill_counting(&ended, text.len())
    }
}
