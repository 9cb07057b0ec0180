//! Borrowing NumPy's arrays. `_arrays.py` converts and explains whatever cannot be borrowed as it is.

use numpy::prelude::*;
use numpy::{Element, PyArray1, PyReadonlyArray1, PyReadwriteArrayDyn};
use pyo3::prelude::*;

use crate::errors::{Result, bad_value};

/// A list of whole numbers, which the caller knows by `name`.
pub struct Integers<'py>(PyReadonlyArray1<'py, i32>);

impl<'py> Integers<'py> {
    pub fn of(given: &Bound<'py, PyAny>, name: &str) -> Result<Self> {
        if let Some(borrowed) = Self::borrow(given) {
            return Ok(borrowed);
        }
        let copy = given.py().import("quarrel._arrays")?.call_method1("integers", (given, name))?;
        Self::borrow(&copy).ok_or_else(|| bad_value(format!("`{name}` cannot be read")))
    }

    fn borrow(given: &Bound<'py, PyAny>) -> Option<Self> {
        let borrowed = given.cast::<PyArray1<i32>>().ok()?.try_readonly().ok()?;
        borrowed.as_slice().is_ok().then(|| Self(borrowed))
    }

    pub fn get(&self) -> &[i32] {
        self.0.as_slice().expect("only a contiguous array is borrowed")
    }
}

/// An array that is to be filled.
pub struct Output<'py, T: Element>(PyReadwriteArrayDyn<'py, T>);

impl<'py, T: Element> Output<'py, T> {
    pub fn of(given: &Bound<'py, numpy::PyArrayDyn<T>>) -> Result<Self> {
        let borrowed = given.try_readwrite();
        borrowed.map(Self).map_err(|error| bad_value(format!("`out` cannot be written: {error}")))
    }

    /// Its items, if it has this shape. It may not, if another thread has stepped the match meanwhile.
    pub fn with_shape(&mut self, shape: &[usize]) -> Result<&mut [T]> {
        if self.0.shape() != shape || !self.0.is_c_contiguous() {
            return Err(bad_value(format!("`out` must be contiguous, with the shape {shape:?}")));
        }
        self.0.as_slice_mut().map_err(bad_value)
    }
}
