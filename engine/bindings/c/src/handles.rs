//! Everything that C holds. A handle is a key of one table and is never followed as a pointer, so a
//! freed or a wrong one is an error.

use std::any::{Any, type_name};
use std::collections::BTreeMap;
use std::ptr;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::pointers::{null, required};
use crate::status::QuarrelStatus::{QuarrelBadHandle, QuarrelInternal};
use crate::status::{Failure, Outcome, QuarrelStatus, call};
use crate::thread;

type Table = BTreeMap<usize, Arc<dyn Any + Send + Sync>>;

fn table() -> MutexGuard<'static, Table> {
    static TABLE: Mutex<Table> = Mutex::new(BTreeMap::new());
    TABLE.lock().unwrap_or_else(PoisonError::into_inner)
}

fn kind<T>() -> &'static str {
    type_name::<T>().rsplit("::").next().unwrap_or_default()
}

fn stale<T>() -> Failure {
    QuarrelBadHandle.because(format!("this {} has been freed, or never was one", kind::<T>()))
}

/// The body of a function that gives a new handle.
pub fn make<T: Send + 'static>(
    out: Option<&mut *mut T>,
    work: impl FnOnce() -> Outcome<T>,
) -> QuarrelStatus {
    make_optional(out, || work().map(Some))
}

/// Like [`make`], where NULL is a result too.
pub fn make_optional<T: Send + 'static>(
    out: Option<&mut *mut T>,
    work: impl FnOnce() -> Outcome<Option<T>>,
) -> QuarrelStatus {
    // Odd, so that none equals the address of a frame.
    static NEXT: AtomicUsize = AtomicUsize::new(1);
    call(|| {
        let out = required(out, "out")?;
        *out = ptr::null_mut();
        if let Some(made) = work()? {
            *out = ptr::without_provenance_mut(NEXT.fetch_add(2, Relaxed));
            keep(out.addr(), made);
        }
        Ok(())
    })
}

pub fn keep<T: Send + 'static>(key: usize, value: T) {
    table().insert(key, Arc::new(Mutex::new(value)));
}

fn find<T: Send + 'static>(table: &Table, key: usize) -> Option<Arc<Mutex<T>>> {
    table.get(&key)?.clone().downcast().ok()
}

/// Lends out what a handle stands for, once no other call has it.
pub fn with<T: Send + 'static, R>(
    handle: *const T,
    work: impl FnOnce(&mut T) -> Outcome<R>,
) -> Outcome<R> {
    if handle.is_null() {
        return Err(null(&kind::<T>().replace("Quarrel", "").to_lowercase()));
    }
    let found = find::<T>(&table(), handle.addr()).ok_or_else(stale::<T>)?;
    let broken = |_| format!("a bug has broken this {}, so it can only be freed", kind::<T>());
    let mut value = found.lock().map_err(|error| QuarrelInternal.because(broken(error)))?;
    work(&mut value)
}

/// Like [`with`], for work that runs scripts or goes through their state, and so may nest deeply.
pub fn with_deep<T: Send + 'static, R: Send>(
    handle: *const T,
    work: impl FnOnce(&mut T) -> Outcome<R> + Send,
) -> Outcome<R> {
    with(handle, |value| thread::deep(|| work(value)))
}

/// The body of a `_free` function. `finish` is left out for a handle that a bug has broken.
pub fn free_after<T: Send + 'static>(
    key: usize,
    finish: impl FnOnce(&mut T) -> Outcome,
) -> QuarrelStatus {
    call(|| {
        if key == 0 {
            return Ok(());
        }
        let mut table = table();
        let found = find::<T>(&table, key).ok_or_else(stale::<T>)?;
        table.remove(&key);
        drop(table);
        found.lock().map_or(Ok(()), |mut value| finish(&mut value))
    })
}

pub fn free<T: Send + 'static>(handle: *const T) -> QuarrelStatus {
    free_after::<T>(handle.addr(), |_| Ok(()))
}
