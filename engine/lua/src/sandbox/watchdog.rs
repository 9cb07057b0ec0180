//! One thread that tells every VM that time is passing, so that no call has to read a clock.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::Duration;
use std::{io, process, thread};

use super::budget::Meter;

/// A run is charged this much for each beat that falls within it.
pub(super) const BEAT: Duration = Duration::from_millis(100);

/// The thread runs for as long as this list has anything in it.
fn watched() -> MutexGuard<'static, Vec<Weak<Meter>>> {
    static WATCHED: Mutex<Vec<Weak<Meter>>> = Mutex::new(Vec::new());
    WATCHED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Gives a meter each beat until it is dropped.
pub(super) fn watch(meter: &Arc<Meter>) -> io::Result<()> {
    // A process that has been forked, as Python's workers are, has the list but not the thread.
    static STARTED_IN: AtomicU32 = AtomicU32::new(0);
    let mut meters = watched();
    if meters.is_empty() || STARTED_IN.load(Relaxed) != process::id() {
        thread::Builder::new()
            .name("lua-watchdog".into())
            .stack_size(64 << 10)
            .spawn(send_beats)?;
        STARTED_IN.store(process::id(), Relaxed);
    }
    meters.push(Arc::downgrade(meter));
    Ok(())
}

fn send_beats() {
    loop {
        thread::sleep(BEAT);
        let mut meters = watched();
        meters.retain(|meter| meter.upgrade().inspect(|meter| meter.beat()).is_some());
        if meters.is_empty() {
            return;
        }
    }
}
