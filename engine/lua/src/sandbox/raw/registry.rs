//! References to values that a VM holds on to between calls.

use std::ffi::c_int;
use std::num::NonZeroU64;

use mlua::{IntoLua, Lua, Result, ffi};

use super::Stack;
use super::layout::{self, Slot};
use super::vm::vm_id;

/// A value in the registry of one VM. Using it with another VM panics.
///
/// Dropping it leaves the value there until the VM ends. To let the value go sooner, pass the
/// reference to [`Stack::take_ref`] or [`Sandbox::release`](crate::sandbox::Sandbox::release).
pub struct RegistryRef {
    index: c_int,
    vm: NonZeroU64,
    /// A copy of what the registry holds.
    value: Slot,
}

// SAFETY: what `value` points to is only reached through `value_in`, under the lock of its VM.
unsafe impl Send for RegistryRef {}

impl RegistryRef {
    /// Stores a value in the VM of a sandbox.
    pub fn new(lua: &Lua, value: impl IntoLua) -> Result<Self> {
        let mut made = None;
        // SAFETY: `exec_raw` locks the VM and protects the closure.
        unsafe { lua.exec_raw::<()>(value, |state| made = Some(Stack::new(state).ref_top())) }?;
        Ok(made.expect("the closure has run"))
    }

    /// # Safety
    /// `state` must be in a protected call, and its stack must not be empty.
    #[inline]
    pub(super) unsafe fn of_top(state: *mut ffi::lua_State) -> Self {
        // SAFETY: the caller's promise.
        unsafe {
            let value = layout::slot(state, layout::height(state));
            Self { vm: vm_id(state), index: ffi::lua_ref(state, -1), value }
        }
    }

    /// Its value, which the registry of `state` holds.
    ///
    /// # Safety
    /// `state` must be alive and locked.
    #[inline(always)]
    pub(super) unsafe fn value_in(&self, state: *mut ffi::lua_State) -> Slot {
        // SAFETY: the caller's promise.
        assert!(self.vm == unsafe { vm_id(state) }, "this reference belongs to another VM");
        self.value
    }

    /// # Safety
    /// `state` must be alive and locked. It need not be in a protected call.
    #[inline]
    pub(super) unsafe fn release(self, state: *mut ffi::lua_State) {
        // SAFETY: the entry exists, since only this value could have released it. Writing to it
        // allocates nothing, and so raises no error.
        unsafe {
            self.value_in(state);
            ffi::lua_unref(state, self.index);
        }
    }
}
