//! Nested data, for callers with a JSON parser and without one.

use std::ffi::c_char;

use serde::Serialize;
use serde_json::Value;

use crate::handles::{free, with};
use crate::pointers::{Buffer, required, text};
use crate::status::QuarrelStatus::{QuarrelBadArgument, QuarrelInternal, QuarrelNotFound};
use crate::status::{Outcome, QuarrelStatus, call};

/// Events, a view or a definition: a copy that never changes. A `path` into it is a JSON Pointer, such
/// as "/0/amount" or "/look/colour", and "" is all of it. A field that is null counts as absent.
pub struct QuarrelData(pub(crate) Value);

impl QuarrelData {
    pub(crate) fn of(value: &impl Serialize) -> Outcome<Self> {
        serde_json::to_value(value).map(Self).map_err(|error| QuarrelInternal.because(error))
    }

    fn find(&self, path: &str) -> Outcome<Option<&Value>> {
        if !path.is_empty() && !path.starts_with('/') {
            return Err(
                QuarrelBadArgument.because(format!("the path `{path}` must begin with `/`"))
            );
        }
        Ok(self.0.pointer(path).filter(|value| !value.is_null()))
    }

    fn get(&self, path: &str) -> Outcome<&Value> {
        self.find(path)?.ok_or_else(|| QuarrelNotFound.because(format!("nothing is at `{path}`")))
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn quarrel_data_free(data: *mut QuarrelData) -> QuarrelStatus {
    free(data)
}

/// The length of a list. One that is absent has 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn quarrel_data_count(
    data: *const QuarrelData,
    path: *const c_char,
    out: Option<&mut usize>,
) -> QuarrelStatus {
    call(|| {
        let path = unsafe { text(path, "path") }?;
        *required(out, "out")? = with(data, |data| match data.find(path)? {
            None => Ok(0),
            Some(Value::Array(list)) => Ok(list.len()),
            Some(_) => Err(QuarrelBadArgument.because(format!("`{path}` is no list"))),
        })?;
        Ok(())
    })
}

/// A number. True is 1, and false is 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn quarrel_data_number(
    data: *const QuarrelData,
    path: *const c_char,
    out: Option<&mut f64>,
) -> QuarrelStatus {
    call(|| {
        let path = unsafe { text(path, "path") }?;
        *required(out, "out")? = with(data, |data| {
            let value = data.get(path)?;
            let number = value.as_f64().or(value.as_bool().map(f64::from));
            number.ok_or_else(|| QuarrelBadArgument.because(format!("`{path}` is no number")))
        })?;
        Ok(())
    })
}

/// A text as it is, or anything else as JSON.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn quarrel_data_text(
    data: *const QuarrelData,
    path: *const c_char,
    buffer: *mut c_char,
    capacity: usize,
    count: Option<&mut usize>,
) -> QuarrelStatus {
    call(|| {
        let (path, buffer) =
            unsafe { (text(path, "path")?, Buffer::new(buffer, capacity, count)?) };
        with(data, |data| match data.get(path)? {
            Value::String(text) => buffer.fill_text(text),
            other => buffer.fill_text(&other.to_string()),
        })
    })
}
