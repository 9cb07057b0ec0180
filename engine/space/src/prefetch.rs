//! Asking the processor for memory before it is needed.

/// Starts to fetch what lies at an address, which need not be valid.
///
/// A large match outgrows the cache, and a pass over its units then spent over half of its time
/// waiting for each in turn. A plain read would wait too.
#[inline(always)]
pub fn prefetch<T>(address: *const T) {
    #[cfg(all(target_arch = "x86_64", target_feature = "sse"))]
    #[allow(unsafe_code)]
    // SAFETY: the target has SSE. The instruction is a hint, which neither faults nor gives a value.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(address.cast());
    }
    let _ = address;
}
