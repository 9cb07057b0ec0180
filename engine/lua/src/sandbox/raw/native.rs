//! Lua functions that are written in Rust.
//!
//! Their bodies capture nothing. Each reads its arguments before its body runs, and lends them to
//! it: no method of the stack can pop them, by invariant 2 of the parent module.

use std::cell::Cell;
use std::ffi::{CStr, c_int};

use mlua::{Function, IntoLua, Lua, Result, ffi};

use super::{Stack, Value, layout};

/// Few calls have more.
const USUAL_ARGUMENTS: usize = 6;

/// A function whose `body` is given `datum` and the first `N` arguments, and returns how many
/// results it has pushed.
pub fn native<const N: usize, F>(
    lua: &Lua,
    name: &'static CStr,
    datum: impl IntoLua,
    body: F,
) -> Result<Function>
where
    F: Fn(Stack<'_>, Value<'_>, [Value<'_>; N]) -> Result<usize> + Copy + Send + 'static,
{
    const { assert!(N <= ffi::LUA_MINSTACK as usize) };
    make(lua, name, datum, move |stack| {
        let mut arguments = [Value::Nil; N];
        for (slot, argument) in (1..).zip(&mut arguments) {
            // SAFETY: the slot holds an argument, or is read as nil.
            *argument = unsafe { stack.read(slot) };
        }
        // SAFETY: this function is the one that is running.
        body(stack, unsafe { read_datum(stack) }, arguments)
    })
}

/// Like [`native`], but `body` is given all of the arguments.
pub fn native_variadic<F>(
    lua: &Lua,
    name: &'static CStr,
    datum: impl IntoLua,
    body: F,
) -> Result<Function>
where
    F: Fn(Stack<'_>, Value<'_>, &[Value<'_>]) -> Result<usize> + Copy + Send + 'static,
{
    make(lua, name, datum, move |stack| {
        // SAFETY: each slot holds an argument.
        let given = (1..stack.top() + 1).map(|slot| unsafe { stack.read(slot) });
        let (mut few, many): (_, Vec<_>);
        let arguments = if given.len() <= USUAL_ARGUMENTS {
            few = [Value::Nil; USUAL_ARGUMENTS];
            let count = given.len();
            few.iter_mut().zip(given).for_each(|(place, argument)| *place = argument);
            &few[..count]
        } else {
            many = given.collect();
            &many
        };
        // SAFETY: this function is the one that is running.
        body(stack, unsafe { read_datum(stack) }, arguments)
    })
}

/// The `__index` of objects, whose `body` is given the object's number and the key. It is quicker
/// than [`native`], and reading a stat is what scripts do most.
pub fn native_index<F>(lua: &Lua, body: F) -> Result<Function>
where
    F: Fn(Stack<'_>, u64, Value<'_>) -> Result<usize> + Copy + Send + 'static,
{
    make(lua, c"__index", 0, move |stack| {
        // SAFETY: both slots hold arguments, or are read as nil.
        let (Value::Object(object), key) = (unsafe { (stack.read(1), stack.read(2)) }) else {
            unreachable!("no script can reach an object's metatable")
        };
        body(stack, object, key)
    })
}

/// # Safety
/// A function from [`make`] must be running, and the result must not outlive that call.
#[inline]
unsafe fn read_datum(stack: Stack<'_>) -> Value<'_> {
    // SAFETY: such a function has one upvalue. The copy is pushed before the body runs, so the body
    // cannot pop it.
    unsafe {
        let datum = layout::first_upvalue(stack.state);
        if datum.kind == ffi::LUA_TNUMBER {
            return Value::Number(datum.number());
        }
        stack.push_and_read(datum)
    }
}

fn make<F>(lua: &Lua, name: &'static CStr, datum: impl IntoLua, _body: F) -> Result<Function>
where
    F: Fn(Stack<'_>) -> Result<usize> + Copy + Send + 'static,
{
    unsafe extern "C-unwind" fn run<F>(state: *mut ffi::lua_State) -> c_int
    where
        F: Fn(Stack<'_>) -> Result<usize> + Copy,
    {
        const { assert!(size_of::<F>() == 0, "a native function cannot capture anything") };
        // SAFETY: Lua runs only in protected calls, under the lock. `F` is `Copy`, has no bytes,
        // and `make` was given one.
        let (stack, body) = unsafe { (Stack::new(state), std::mem::zeroed::<F>()) };
        match without_caught_panics(|| body(stack)) {
            Ok(results) => {
                // The slot below the first holds the function itself, so one value is always there.
                assert!(results <= 1 || results <= stack.height() as usize, "too few results");
                results as c_int
            }
            Err(error) => stack.raise(error),
        }
    }
    // SAFETY: `exec_raw` protects the closure, and its stack holds just the datum.
    unsafe {
        lua.exec_raw(datum, |state| {
            ffi::lua_pushcclosurek(state, run::<F>, name.as_ptr(), 1, None);
        })
    }
}

/// Runs Rust code that Luau has called, and panics if that code has caught a panic from a function
/// further in. Luau does not notice a panic passing through it, so it still believes that the inner
/// functions are running, and returning to it would corrupt it.
#[inline(always)]
pub(super) fn without_caught_panics<R>(body: impl FnOnce() -> R) -> R {
    thread_local!(static PANICS: Cell<usize> = const { Cell::new(0) });

    struct CountOnPanic;
    impl Drop for CountOnPanic {
        #[cold]
        fn drop(&mut self) {
            // A Lua error unwinds too, and Luau recovers from that.
            if std::thread::panicking() {
                PANICS.set(PANICS.get().wrapping_add(1));
            }
        }
    }

    let (before, guard) = (PANICS.get(), CountOnPanic);
    let result = body();
    assert!(PANICS.get() == before, "a panic was caught inside the VM");
    std::mem::forget(guard);
    result
}
