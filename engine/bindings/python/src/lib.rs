//! `quarrel._native`, the compiled half of the Python package.
//!
//! The Python files beside it are the public API: they hold its signatures, defaults and documentation, and
//! pass anything nested as JSON. `_native.pyi` gives the types of what is here.

mod arrays;
mod balance;
mod content;
mod errors;
mod game;
mod parallel;
mod replay;

#[pyo3::pymodule]
mod _native {
    use std::ffi::OsString;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::balance::{merge_shares, play_study};
    #[pymodule_export]
    use crate::content::Content;
    #[pymodule_export]
    use crate::game::Match;
    #[pymodule_export]
    use crate::parallel::step_all;
    #[pymodule_export]
    use crate::replay::Replay;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
    #[pymodule_export]
    const MOST_RADIUS: u32 = quarrel_host::internal::MOST_RADIUS;
    #[pymodule_export]
    const MOST_SWEEP_VALUES: usize = quarrel_analysis::balance::MOST_SWEEP_VALUES;
    #[pymodule_export]
    const NEAREST: usize = quarrel_host::internal::NEAREST;

    #[pyfunction]
    fn run_command(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
        py.detach(|| quarrel_cli::run(arguments))
    }
}

fn json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).expect("the engine's data has only text for keys")
}
