//! Balance studies, whole or in shares.

use std::num::NonZero;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use pyo3::prelude::*;
use quarrel_analysis::balance::{Plan, PlayError, Report, Ruleset, Shard, Study, merge_texts};
use serde::Deserialize;

use crate::content::Content;
use crate::errors::{Result, bad_value, failed};
use crate::json;

/// How often Python is asked about Ctrl-C.
const PATIENCE: Duration = Duration::from_millis(50);

#[derive(Deserialize)]
struct Request {
    scenario: String,
    seeds: (u64, u64),
    ticks: Option<u32>,
    swept: Option<String>,
    /// Its number from 1, and how many there are.
    share: Option<(u32, u32)>,
    threads: Option<NonZero<usize>>,
    /// The label, value and arguments of each content. The first is the base.
    variants: Vec<(String, Option<f64>, Vec<String>)>,
}

/// Returns the report, as `quarrel balance --json` prints it.
#[pyfunction]
pub fn play_study(py: Python<'_>, request: &str, contents: Vec<Py<Content>>) -> Result<String> {
    let Request { scenario, seeds, ticks, swept, share, threads, variants } =
        serde_json::from_str(request).map_err(bad_value)?;
    let shard = share.and_then(|(index, count)| Shard::new(index, count));
    let plan = Plan { scenario, seeds: seeds.0..seeds.1, ticks, swept, shard, threads };
    let ruleset = |((label, value, arguments), content): (_, &Py<Content>)| Ruleset {
        label,
        value,
        arguments,
        content: content.get().0.clone(),
    };
    let rulesets = Vec::from_iter(variants.into_iter().zip(&contents).map(ruleset));
    let (base, variants) = rulesets.split_first().ok_or_else(|| bad_value("there is no base"))?;
    let played = until_interrupted(py, |go_on| {
        Study::play_while(&plan, base, variants, || {}, || go_on.load(Relaxed))
    });
    match played? {
        Ok(study) => Ok(json(&Report::of(&study))),
        Err(PlayError::Match(error)) => Err(error.into()),
        Err(PlayError::Threads(error)) => Err(failed(error)),
    }
}

#[pyfunction]
pub fn merge_shares(shares: Vec<String>) -> Result<String> {
    Ok(json(&Report::of(&merge_texts(shares).map_err(failed)?)))
}

/// Does work on another thread, and has it stop if a signal's handler raises an exception.
fn until_interrupted<T: Send>(
    py: Python<'_>,
    work: impl FnOnce(&AtomicBool) -> T + Send,
) -> Result<T> {
    let go_on = &AtomicBool::new(true);
    py.detach(|| {
        std::thread::scope(|scope| {
            let (sender, receiver) = channel();
            scope.spawn(move || _ = sender.send(work(go_on)));
            loop {
                match receiver.recv_timeout(PATIENCE) {
                    Ok(done) => return Ok(done),
                    Err(RecvTimeoutError::Disconnected) => return Err(failed("the study failed")),
                    Err(RecvTimeoutError::Timeout) => Python::attach(|py| py.check_signals())
                        .inspect_err(|_| go_on.store(false, Relaxed))?,
                }
            }
        })
    })
}
