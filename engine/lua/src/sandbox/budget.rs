//! Counts the steps and the time of a call, and stops it at a limit.

use std::num::NonZeroU64;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use mlua::Lua;

use super::program::Source;
use super::tally::{LineCosts, Spent};
use super::trace::{self, Frame};
use super::watchdog::{self, BEAT};

/// The runs of one round may together take this many times as long as one.
const RUNS_IN_A_ROUND: u32 = 4;

/// A checkpoint that the very next step reaches. It is set after a stop or a beat of the watchdog.
const DUE: u64 = 0;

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
    /// The watchdog, for the time of the whole round.
    Overtime,
}

/// A cheap handle to the step count of one sandbox.
#[derive(Clone)]
pub struct Budget(Arc<Meter>);

/// Only the thread that runs the VM counts, so plain loads and stores are enough. If a store
/// overwrites the checkpoint that the watchdog has just set, the next beat sets it again.
pub(crate) struct Meter {
    /// Tells the VM that this counts for from every other, past or present.
    pub(super) vm_id: NonZeroU64,
    limits: Limits,
    used: AtomicU64,
    /// The count at which the limits are next looked at.
    checkpoint: AtomicU64,
    /// The checkpoint that a run starts with.
    first: u64,
    /// The watchdog's beats since the limits were last looked at.
    beats: AtomicU32,
    account: Mutex<TimeAccount>,
    /// Set only while profiling. It makes every step a checkpoint, so that the fast path never has
    /// to test for it.
    tally: OnceLock<Mutex<LineCosts>>,
}

/// The time that has been charged, and why the run was stopped. Most runs reach no checkpoint, and
/// leave this untouched.
#[derive(Default)]
struct TimeAccount {
    run: Duration,
    round: Duration,
    /// Time that went on the tally, and that later beats are not charged for.
    excused: Duration,
    stop: Option<Stop>,
    stopped_at: Vec<Frame>,
}

impl Meter {
    /// Counts one step, unless it is the one that reaches the checkpoint.
    #[inline]
    pub(super) fn try_count_step(&self) -> bool {
        let used = self.used.load(Relaxed).saturating_add(1);
        let passes = used < self.checkpoint.load(Relaxed);
        if passes {
            self.used.store(used, Relaxed);
        }
        passes
    }

    /// Called by the watchdog's thread, whether or not anything is running.
    pub fn beat(&self) {
        self.beats.fetch_add(1, Relaxed);
        self.checkpoint.store(DUE, Relaxed);
    }

    /// Whether the run has been stopped, or must be by now. It counts no step.
    #[inline]
    pub(super) fn must_stop(&self) -> bool {
        self.checkpoint.load(Relaxed) == DUE && self.check_limits().is_some()
    }

    /// Charges for the latest beats, and looks at the limits.
    fn check_limits(&self) -> Option<Stop> {
        let (account, passed) = (&mut *self.account(), BEAT * self.beats.swap(0, Relaxed));
        let charged = passed.saturating_sub(account.excused);
        account.excused -= passed - charged;
        account.run += charged;
        account.round += charged;
        account.stop = account.stop.or(if self.used.load(Relaxed) > self.limits.steps {
            Some(Stop::Steps)
        } else if account.run > self.limits.watchdog {
            Some(Stop::Watchdog)
        } else {
            self.is_overtime(account).then_some(Stop::Overtime)
        });
        // `reset` skips its slow path when the checkpoint is still `first`. This run has changed the
        // account, so use a different checkpoint, which makes the next `reset` clear it.
        self.set_checkpoint(if account.stop.is_some() { DUE } else { self.first - 1 });
        account.stop
    }

    fn set_checkpoint(&self, checkpoint: u64) {
        self.checkpoint.store(if self.tally.get().is_some() { DUE } else { checkpoint }, Relaxed);
    }

    fn is_overtime(&self, account: &TimeAccount) -> bool {
        account.round / RUNS_IN_A_ROUND > self.limits.watchdog
    }

    fn account(&self) -> MutexGuard<'_, TimeAccount> {
        self.account.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Budget {
    pub(crate) fn meter(&self) -> &Meter {
        &self.0
    }

    /// Fails if the watchdog's thread cannot be started.
    pub(super) fn new(limits: Limits) -> std::io::Result<Self> {
        static METERS_MADE: AtomicU64 = AtomicU64::new(0);
        let vm_id = NonZeroU64::MIN.saturating_add(METERS_MADE.fetch_add(1, Relaxed));
        let (used, beats, account, tally) = Default::default();
        let first = limits.steps.saturating_add(1);
        let checkpoint = first.into();
        let meter =
            Arc::new(Meter { vm_id, limits, used, checkpoint, first, beats, account, tally });
        watchdog::watch(&meter).map(|()| Self(meter))
    }

    /// Begins a round, such as a tick, whose runs share a limit on time.
    pub fn begin_round(&self) {
        self.0.account().round = Duration::ZERO;
    }

    /// Has every later run tallied, which must then be drained before the next.
    pub(super) fn keep_tally(&self, new: impl FnOnce() -> LineCosts) {
        self.0.tally.get_or_init(|| Mutex::new(new()));
        self.0.set_checkpoint(DUE);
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
        if used < self.0.checkpoint.load(Relaxed) { Ok(()) } else { self.reach_checkpoint() }
    }

    /// The steps that the current or last run has used, up to its limit.
    pub fn used(&self) -> u64 {
        self.0.used.load(Relaxed).min(self.0.limits.steps)
    }

    /// Whether the watchdog stopped the current or last run.
    pub fn timed_out(&self) -> bool {
        matches!(self.0.account().stop, Some(Stop::Watchdog | Stop::Overtime))
    }

    /// Counts one step of the VM. mlua gives an interrupt's error no traceback, so this keeps one.
    #[inline]
    pub(super) fn step(&self, lua: &Lua) -> mlua::Result<()> {
        self.charge(1).inspect_err(|_| {
            let mut account = self.0.account();
            if account.stopped_at.is_empty() {
                account.stopped_at = trace::capture(lua);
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
        self.0.used.store(0, Relaxed);
        if self.0.checkpoint.load(Relaxed) != self.0.first {
            self.forget_last_run();
        }
    }

    /// Also forgets the beats that fell between runs.
    #[cold]
    fn forget_last_run(&self) {
        let account = &mut *self.0.account();
        *account = TimeAccount {
            round: account.round,
            excused: account.excused,
            ..TimeAccount::default()
        };
        self.0.beats.store(0, Relaxed);
        self.0.set_checkpoint(if self.0.is_overtime(account) { DUE } else { self.0.first });
    }

    /// Stops the run for good. The first cause stands.
    pub(super) fn stop(&self, cause: Stop) -> mlua::Error {
        let cause = *self.0.account().stop.get_or_insert(cause);
        self.0.set_checkpoint(DUE);
        mlua::Error::runtime(self.describe(cause))
    }

    /// Why the run was stopped or must be by now, and where if the VM saw it.
    pub(super) fn stopped(&self) -> Option<(Stop, Vec<Frame>)> {
        Some((self.0.check_limits()?, self.0.account().stopped_at.clone()))
    }

    pub(super) fn describe(&self, cause: Stop) -> String {
        let Limits { steps, memory, watchdog } = self.0.limits;
        let millis = watchdog.as_millis();
        match cause {
            Stop::Steps => format!("the script ran past its budget of {steps} steps"),
            Stop::Memory => format!("the script ran past the memory limit of {memory} bytes"),
            Stop::Watchdog => format!("the script ran past the time limit of {millis} ms"),
            Stop::Overtime => {
                let most = millis * u128::from(RUNS_IN_A_ROUND);
                format!("scripts together ran past the time limit of {most} ms")
            }
        }
    }

    #[cold]
    fn reach_checkpoint(&self) -> mlua::Result<()> {
        if let Some(mut tally) = self.tally() {
            self.0.account().excused += tally.note(self.used(), Instant::now());
        }
        self.0.check_limits().map_or(Ok(()), |cause| Err(self.stop(cause)))
    }

    fn tally(&self) -> Option<MutexGuard<'_, LineCosts>> {
        Some(self.0.tally.get()?.lock().unwrap_or_else(PoisonError::into_inner))
    }
}
