//! Direct use of Luau's C interface, for what a match does on every tick.
//!
//! Through mlua, each value that crosses takes a lock and a reference, each callback an unwinding
//! guard, and each table write a protected call. That was 86% of a duel's instructions. Loading and
//! sealing, which are not hot, still go through mlua. Calls of the C functions that only read or copy
//! a slot were then 7% of a match between two Lua brains, so `layout` does those in place.
//!
//! # Invariants
//!
//! Every `unsafe` block here rests on these.
//!
//! 1. A [`Stack`] is only handed to a closure that runs in a protected call, under mlua's lock on
//!    the VM. So a Lua error always has a handler, and no other thread can touch the VM. Luau raises
//!    errors as C++ exceptions, which unwind Rust frames and run their destructors.
//! 2. A method pops only slots that were pushed after it was called.
//! 3. A [`Value`] is only lent to a closure, while a slot holds it. By 2, nothing that the closure
//!    calls can pop that slot, so the bytes of a string stay alive.
//! 4. Slots are counted from the running function, which changes if a closure calls into Lua. So a
//!    method checks what a slot holds before it relies on it.
//! 5. A [`RegistryRef`] owns its entry of one VM's registry, and every use checks the VM.
//! 6. The stack grows on each push, and any slot above the top reads as nil.
//! 7. Luau's collector never moves an object. So a copy of a slot stays good for as long as the stack
//!    or the registry holds its value, and only this module can have one.
//!
//! mlua's callbacks are given no stack, since mlua aborts on a Lua error inside one. They must also
//! not catch a panic that has come out of a [`native`] function.
//!
//! # What the types forbid
//!
//! A string can be copied while it is lent, and a reference can be released once:
//!
//! ```
//! # use quarrel_lua::sandbox::raw::{RegistryRef, Stack, Value};
//! fn copy<'a>(stack: Stack<'a>) -> Option<Vec<u8>> {
//!     stack.with_top(|top| if let Value::String(text) = top { Some(text.into()) } else { None })
//! }
//! fn release(stack: Stack, reference: RegistryRef) {
//!     stack.push_ref(&reference);
//!     stack.take_ref(reference, |_| ());
//! }
//! ```
//!
//! Its bytes cannot be kept, and nor can a table:
//!
//! ```compile_fail
//! # use quarrel_lua::sandbox::raw::{Stack, Value};
//! fn keep<'a>(stack: Stack<'a>) -> Option<&'a [u8]> {
//!     stack.with_top(|top| if let Value::String(text) = top { Some(text) } else { None })
//! }
//! ```
//!
//! ```compile_fail
//! # use quarrel_lua::sandbox::raw::{Stack, Table};
//! fn keep<'a>(stack: Stack<'a>) -> Table<'a> {
//!     stack.push_table(0, 0, |table| table)
//! }
//! ```
//!
//! A reference cannot be used after it is released, or cloned:
//!
//! ```compile_fail,E0382
//! # use quarrel_lua::sandbox::raw::{RegistryRef, Stack};
//! fn release(stack: Stack, reference: RegistryRef) {
//!     stack.take_ref(reference, |_| ());
//!     stack.push_ref(&reference);
//! }
//! ```
//!
//! ```compile_fail,E0308
//! # use quarrel_lua::sandbox::raw::RegistryRef;
//! fn copy(reference: &RegistryRef) -> RegistryRef {
//!     reference.clone()
//! }
//! ```
//!
//! A stack cannot leave its protected call:
//!
//! ```compile_fail
//! # use quarrel_lua::sandbox::Sandbox;
//! fn keep(sandbox: &Sandbox) {
//!     _ = sandbox.run_raw(|stack| Ok(stack));
//! }
//! ```

#![allow(unsafe_code)]

mod layout;
mod lending;
mod native;
mod object;
mod registry;
mod stack;
mod table;
#[cfg(test)]
mod tests;
mod vm;

pub(crate) use self::lending::lending;
pub use self::native::{native, native_index, native_variadic};
pub use self::object::{new_object, object_number};
pub use self::registry::RegistryRef;
pub use self::stack::{Stack, Value};
pub use self::table::{Cursor, Table};
pub(super) use self::vm::{LockedVm, RawVm};
