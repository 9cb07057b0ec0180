//! Running content on a caller's thread, which may be unfit for it.

use std::panic::resume_unwind;
use std::sync::OnceLock;
use std::thread::{self, Thread};

use crate::status::Outcome;
use crate::status::QuarrelStatus::QuarrelInternal;

/// As much as the main thread has, on which `quarrel test` tries content.
const STACK_BYTES: usize = 8 << 20;

/// Runs work that may need a large stack. A game's threads often have 1 MiB or less, so there it gets a
/// thread of its own. Switching stacks in place would mislead a garbage collector that scans the caller.
pub fn deep<R: Send>(work: impl FnOnce() -> Outcome<R> + Send) -> Outcome<R> {
    // Rust never frees its record of the main thread, which a leak checker reports unless it is in reach.
    static FIRST_CALLER: OnceLock<Thread> = OnceLock::new();
    FIRST_CALLER.get_or_init(thread::current);
    #[cfg(windows)]
    stay_loaded();
    if stacker::remaining_stack().is_some_and(|left| left >= STACK_BYTES / 2) {
        return work();
    }
    thread::scope(|scope| {
        let builder = thread::Builder::new().name("quarrel-call".into()).stack_size(STACK_BYTES);
        let failed = |error| QuarrelInternal.because(format!("cannot start a thread: {error}"));
        let worker = builder.spawn_scoped(scope, work).map_err(failed)?;
        worker.join().unwrap_or_else(|panic| resume_unwind(panic))
    })
}

/// The engine's threads outlive the last handle by a moment, so `FreeLibrary` must leave their code
/// mapped. Elsewhere, `build.rs` has the linker see to it.
#[cfg(windows)]
fn stay_loaded() {
    const PIN: u32 = 1;
    const FROM_ADDRESS: u32 = 4;
    static PINNED: std::sync::Once = std::sync::Once::new();
    #[link(name = "kernel32")]
    unsafe extern "system" {
        fn GetModuleHandleExW(flags: u32, address: *const u16, module: *mut usize) -> i32;
    }
    let address = (&raw const PINNED).cast();
    // SAFETY: the address lies in this module, and is not read.
    PINNED.call_once(|| _ = unsafe { GetModuleHandleExW(PIN | FROM_ADDRESS, address, &mut 0) });
}
