//! The engine's errors, as Python's exceptions.

use pyo3::exceptions::{PyOSError, PyValueError};
use pyo3::prelude::*;
use quarrel_host::Error;
use quarrel_host::internal::OutputError;

use crate::json;

mod raised {
    pyo3::import_exception!(quarrel._errors, Error);
}

/// Why a call has failed. It can be made without the interpreter.
pub enum Failure {
    Engine(Error),
    Python(PyErr),
}

pub type Result<T> = std::result::Result<T, Failure>;

pub fn bad_value(message: impl std::fmt::Display) -> Failure {
    PyValueError::new_err(message.to_string()).into()
}

pub fn failed(message: impl std::fmt::Display) -> Failure {
    raised::Error::new_err(message.to_string()).into()
}

pub fn cannot_write(message: impl std::fmt::Display) -> Failure {
    PyOSError::new_err(message.to_string()).into()
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Engine(error)
    }
}

impl From<PyErr> for Failure {
    fn from(error: PyErr) -> Self {
        Self::Python(error)
    }
}

impl From<OutputError> for Failure {
    fn from(error: OutputError) -> Self {
        cannot_write(error)
    }
}

impl From<Failure> for PyErr {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Python(error) => error,
            Failure::Engine(ref error @ Error::Content(ref found)) => Python::attach(|py| {
                let made = py.import("quarrel._errors").and_then(|module| {
                    module.call_method1("content_error", (error.to_string(), json(found)))
                });
                made.map_or_else(|error| error, Self::from_value)
            }),
            Failure::Engine(Error::Unknown(message)) => bad_value(message).into(),
            Failure::Engine(error) => failed(error).into(),
        }
    }
}
