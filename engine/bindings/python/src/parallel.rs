//! Stepping many matches at once.

use std::sync::{Arc, Mutex, PoisonError};

use pyo3::prelude::*;
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::errors::{Result, failed};
use crate::game::Match;

/// As much as a main thread has.
const STACK_BYTES: usize = 8 << 20;

#[pyfunction]
pub fn step_all(py: Python<'_>, matches: Vec<Py<Match>>) -> Result<Vec<Option<String>>> {
    let pool = pool()?;
    py.detach(|| pool.install(|| matches.par_iter().map(|it| it.get().play_tick()).collect()))
}

/// A forked process has none of its parent's threads, so each process makes a pool of its own.
fn pool() -> Result<Arc<ThreadPool>> {
    static POOL: Mutex<Option<(u32, Arc<ThreadPool>)>> = Mutex::new(None);
    let (mut kept, process) =
        (POOL.lock().unwrap_or_else(PoisonError::into_inner), std::process::id());
    if let Some((_, pool)) = kept.as_ref().filter(|(owner, _)| *owner == process) {
        return Ok(pool.clone());
    }
    let pool = Arc::new(ThreadPoolBuilder::new().stack_size(STACK_BYTES).build().map_err(failed)?);
    // Dropping the parent's would signal threads that are not there.
    std::mem::forget(kept.replace((process, pool.clone())));
    Ok(pool)
}
