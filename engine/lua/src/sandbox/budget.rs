//! Counts the steps of a call, and stops it at a limit.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use mlua::Lua;

use super::program::Source;
use super::tally::{Spent, Tally};
use super::trace::{self, Frame};

/// Most hooks end sooner, and never read the clock. One step can compare two huge strings, so a
/// much longer interval would leave the watchdog late by minutes.
const STEPS_BETWEEN_CLOCK_READS: u64 = 256;

/// The checkpoint of a stopped call, which every further step reaches.
const STOPPED: u64 = 0;

/// What scripts may use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// Steps for one run. A step is a call, a return, a turn of a loop, or charged library work.
    pub steps: u64,
    /// Bytes for the whole VM.
    pub memory: usize,
    /// Wall-clock time for one run: the last resort against work that no step counts.
    pub watchdog: Duration,
}

impl Default for Limits {
    fn default() -> Self {
        Self { steps: 1_000_000, memory: 256 << 20, watchdog: Duration::from_secs(5) }
    }
}

/// The limit that stopped a call.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stop {
    Steps,
    Memory,
    Watchdog,
}

/// A cheap handle to the step count of one sandbox.
#[derive(Clone)]
pub struct Budget(Arc<Meter>);

/// Only the thread that runs the VM counts, so plain loads and stores are enough.
pub(super) struct Meter {
    limits: Limits,
    used: AtomicU64,
    /// The count at which the limits are next looked at.
    checkpoint: AtomicU64,
    /// The checkpoint that a run starts with.
    first: AtomicU64,
    long_call: Mutex<LongCall>,
    /// With one, every step is a checkpoint. So without one, no step asks whether there is.
    tally: OnceLock<Mutex<Tally>>,
}

/// Untouched until a call reaches its first checkpoint.
#[derive(Default)]
struct LongCall {
    started: Option<Instant>,
    stop: Option<Stop>,
    stopped_at: Vec<Frame>,
}

impl Meter {
    /// Counts one step, unless it is the one that reaches the checkpoint.
    #[inline]
    pub(super) fn pass(&self) -> bool {
        let used = self.used.load(Relaxed).saturating_add(1);
        let passes = used < self.checkpoint.load(Relaxed);
        if passes {
            self.used.store(used, Relaxed);
        }
        passes
    }
}

impl Budget {
    pub(super) fn meter(&self) -> &Meter {
        &self.0
    }

    pub(super) fn new(limits: Limits) -> Self {
        let (used, checkpoint, first, long_call, tally) = Default::default();
        let budget = Self(Arc::new(Meter { limits, used, checkpoint, first, long_call, tally }));
        budget.0.first.store(budget.checkpoint_after(0), Relaxed);
        budget.reset();
        budget
    }

    /// Has every later run tallied, which must then be drained before the next.
    pub(super) fn keep_tally(&self, new: impl FnOnce() -> Tally) {
        self.0.tally.get_or_init(|| Mutex::new(new()));
        self.0.first.store(self.checkpoint_after(0), Relaxed);
    }

    /// Hands over what each line took of the last run, if that was tallied.
    pub(crate) fn drain_lines(&self, each: impl FnMut(&Source, u32, Spent)) {
        if let Some(mut tally) = self.tally() {
            tally.drain(each);
        }
    }

    pub(super) fn limits(&self) -> &Limits {
        &self.0.limits
    }

    /// Charges the current run. Once this fails, so does every later step of that run.
    #[inline]
    pub fn charge(&self, steps: u64) -> mlua::Result<()> {
        let used = self.0.used.load(Relaxed).saturating_add(steps);
        self.0.used.store(used, Relaxed);
        if used < self.0.checkpoint.load(Relaxed) { Ok(()) } else { self.reach_checkpoint(used) }
    }

    /// The steps that the current or last run has used, up to its limit.
    pub fn used(&self) -> u64 {
        self.0.used.load(Relaxed).min(self.0.limits.steps)
    }

    /// Whether the watchdog stopped the current or last run.
    pub fn timed_out(&self) -> bool {
        self.long_call().stop == Some(Stop::Watchdog)
    }

    /// Counts one step of the VM. mlua gives an interrupt's error no traceback, so this keeps one.
    #[inline]
    pub(super) fn step(&self, lua: &Lua) -> mlua::Result<()> {
        self.charge(1).inspect_err(|_| {
            let mut call = self.long_call();
            if call.stopped_at.is_empty() {
                call.stopped_at = trace::capture(lua);
            }
        })
    }

    /// Fails if the run was stopped, even if that error was caught since.
    #[inline]
    pub(super) fn check(&self) -> mlua::Result<()> {
        self.charge(0)
    }

    #[inline]
    pub(super) fn reset(&self) {
        let first = self.0.first.load(Relaxed);
        self.0.used.store(0, Relaxed);
        if self.0.checkpoint.load(Relaxed) != first {
            *self.long_call() = LongCall::default();
            self.0.checkpoint.store(first, Relaxed);
        }
    }

    /// Stops the run for good. The first cause stands.
    pub(super) fn stop(&self, cause: Stop) -> mlua::Error {
        let cause = *self.long_call().stop.get_or_insert(cause);
        self.0.checkpoint.store(STOPPED, Relaxed);
        mlua::Error::runtime(self.describe(cause))
    }

    /// Why the run was stopped, and where if the VM saw it.
    pub(super) fn stopped(&self) -> Option<(Stop, Vec<Frame>)> {
        let call = self.long_call();
        Some((call.stop?, call.stopped_at.clone()))
    }

    pub(super) fn describe(&self, cause: Stop) -> String {
        let Limits { steps, memory, watchdog } = self.0.limits;
        match cause {
            Stop::Steps => format!("the script ran past its budget of {steps} steps"),
            Stop::Memory => format!("the script ran past the memory limit of {memory} bytes"),
            Stop::Watchdog => {
                format!("the script ran past the time limit of {} ms", watchdog.as_millis())
            }
        }
    }

    #[cold]
    fn reach_checkpoint(&self, used: u64) -> mlua::Result<()> {
        let now = Instant::now();
        let tallying = self.tally().map_or(Duration::ZERO, |mut it| it.note(self.used(), now));
        if used > self.0.limits.steps || self.0.checkpoint.load(Relaxed) == STOPPED {
            return Err(self.stop(Stop::Steps));
        }
        let started = {
            let mut call = self.long_call();
            // The watchdog must not stop a call for being measured.
            let started = call.started.unwrap_or(now) + tallying;
            *call.started.insert(started)
        };
        if now.saturating_duration_since(started) > self.0.limits.watchdog {
            return Err(self.stop(Stop::Watchdog));
        }
        self.0.checkpoint.store(self.checkpoint_after(used), Relaxed);
        Ok(())
    }

    fn checkpoint_after(&self, used: u64) -> u64 {
        let stride = if self.0.tally.get().is_some() { 1 } else { STEPS_BETWEEN_CLOCK_READS };
        used.saturating_add(stride).min(self.0.limits.steps.saturating_add(1))
    }

    fn tally(&self) -> Option<MutexGuard<'_, Tally>> {
        Some(self.0.tally.get()?.lock().unwrap_or_else(PoisonError::into_inner))
    }

    fn long_call(&self) -> MutexGuard<'_, LongCall> {
        self.0.long_call.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
