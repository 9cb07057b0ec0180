//! Gives callbacks, which capture nothing, a borrow of what their caller knows.

/// Declares `lend` and `borrowed`, which hand a value with borrows in it to the callbacks that run
/// meanwhile on the same thread. The type must be covariant in its lifetime.
macro_rules! lending {
    ($ty:ident) => {
        thread_local!(static LENT: std::cell::Cell<*const ()> = const {
            std::cell::Cell::new(std::ptr::null())
        });

        /// Lets [`borrowed`] reach a value while `run` runs.
        #[inline]
        pub fn lend<R>(value: &$ty<'_>, run: impl FnOnce() -> R) -> R {
            struct Restore(*const ());
            impl Drop for Restore {
                #[inline]
                fn drop(&mut self) {
                    LENT.set(self.0);
                }
            }
            let _restore = Restore(LENT.replace(std::ptr::from_ref(value).cast()));
            run()
        }

        /// What the innermost [`lend`] was given, if one is running.
        #[inline(always)]
        #[allow(unsafe_code)]
        pub fn borrowed<R>(body: impl FnOnce(Option<&$ty<'_>>) -> R) -> R {
            fn _is_covariant<'short>(long: $ty<'static>) -> $ty<'short> {
                long
            }
            // SAFETY: the pointer is null, or the `lend` that set it is still running below.
            body(unsafe { LENT.get().cast::<$ty<'_>>().as_ref() })
        }
    };
}
pub(crate) use lending;
