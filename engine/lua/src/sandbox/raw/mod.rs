//! Direct use of Luau's C interface, for what a match does on every tick.
//!
//! Through mlua, each value that crosses takes a lock and a reference, each callback an unwinding
//! guard, and each table write a protected call. That was 86% of a duel's instructions. Loading and
//! sealing, which are not hot, still go through mlua.
//!
//! The invariants, on which every `unsafe` block here rests:
//!
//! 1. A [`Stack`] is used only inside [`Door::protect`] or a [`native`] function, so a Lua error
//!    always has a handler. Luau raises errors as C++ exceptions, which unwind Rust frames and run
//!    their destructors. No mlua callback may use one, since mlua's guard aborts on them.
//! 2. Scripts have no coroutines, so a VM has one `lua_State`, used by one thread at a time.
//! 3. This Luau grows its stack on each push, and reads up to 20 slots past the top as nil.
//! 4. The bytes of a [`Value::String`] are used only while the stack or a table holds that string.

#![allow(unsafe_code)]

mod stack;

use std::cell::Cell;
use std::ffi::{CStr, c_int};
use std::ptr;
use std::sync::OnceLock;

use mlua::{AnyUserData, Error, Function, IntoLua, Lua, Result, ffi};

pub use self::stack::{Stack, Table, Value};
use super::budget::{Budget, Meter};

/// Marks the userdata that [`Stack::push_object`] makes.
const OBJECT_TAG: c_int = 1;

/// A value that the VM holds on to, until it is released or the VM ends.
#[derive(Clone, Copy)]
pub struct Kept(c_int);

impl Kept {
    pub fn new(lua: &Lua, value: impl IntoLua) -> Result<Self> {
        let mut kept = Self(ffi::LUA_REFNIL);
        // SAFETY: `exec_raw` protects the closure, and its stack holds just the value.
        unsafe { lua.exec_raw::<()>(value, |state| kept = Stack::new(state).keep()) }?;
        Ok(kept)
    }
}

/// A Lua function that runs `body`, which returns how many results it has pushed. `body` captures
/// nothing, but can read `datum` back with [`Stack::datum`] or [`Stack::open_datum`].
pub fn native<F>(lua: &Lua, name: &'static CStr, datum: impl IntoLua, _body: F) -> Result<Function>
where
    F: Fn(Stack<'_>) -> Result<usize> + Copy + 'static,
{
    unsafe extern "C-unwind" fn run<F>(state: *mut ffi::lua_State) -> c_int
    where
        F: Fn(Stack<'_>) -> Result<usize> + Copy,
    {
        const { assert!(size_of::<F>() == 0) };
        // SAFETY: Luau calls this inside a protected call. `F` is `Copy`, has no bytes, and `native`
        // was given one.
        let (stack, body) = unsafe { (Stack::new(state), std::mem::zeroed::<F>()) };
        body(stack).unwrap_or_else(|error| stack.raise(error)) as c_int
    }
    // SAFETY: `exec_raw` protects the closure. Luau keeps the name, which is static.
    unsafe {
        lua.exec_raw(datum, |state| {
            ffi::lua_pushcclosurek(state, run::<F>, name.as_ptr(), 1, None);
        })
    }
}

/// A new object that holds a number.
pub fn object(lua: &Lua, number: u64, metatable: Kept) -> Result<AnyUserData> {
    // SAFETY: `exec_raw` protects the closure.
    unsafe { lua.exec_raw((), |state| Stack::new(state).push_object(number, metatable)) }
}

/// The number inside an object that [`Stack::push_object`] made.
pub fn object_in(lua: &Lua, object: &AnyUserData) -> Option<u64> {
    let mut found = None;
    let read = |state| {
        // SAFETY: `exec_raw` protects the closure.
        if let Value::Object(number) = unsafe { Stack::new(state) }.get(1) {
            found = Some(number);
        }
    };
    // SAFETY: the closure only reads.
    unsafe { lua.exec_raw::<()>(object, read) }.ok().and(found)
}

type Job<'a> = &'a mut dyn FnMut();

thread_local!(static JOB: Cell<*mut ()> = const { Cell::new(ptr::null_mut()) });

/// The way into one VM.
pub(super) struct Door {
    pub state: *mut ffi::lua_State,
    /// Holds the VM open.
    lua: Lua,
}

// SAFETY: `Lua` is `Send`, and the pointer is only its state. A `Door` is not `Sync`.
unsafe impl Send for Door {}

/// What a door leaves at the bottom of the stack: the message handler, and what runs a job.
const HANDLER: c_int = 1;
const RUNNER: c_int = 2;

impl Door {
    /// A VM has one door, made while nothing runs in it.
    pub fn new(lua: &Lua) -> Result<Self> {
        // SAFETY: both functions keep to Luau's protocol. mlua never touches slots below its own.
        unsafe {
            let both = [lua.create_c_function(add_traceback)?, lua.create_c_function(run_job)?];
            lua.exec_raw_lua(|raw| {
                assert_eq!(ffi::lua_gettop(raw.state()), 0);
                both.into_iter().try_for_each(|function| raw.push(function))?;
                Ok(Self { state: raw.state(), lua: lua.clone() })
            })
        }
    }

    /// Runs `body`, and catches any Lua error in it. Calls must not nest.
    #[inline]
    pub fn protect<R>(&self, body: impl FnOnce() -> Result<R>) -> Result<R> {
        let (mut body, mut result) = (Some(body), None);
        let mut job: Job = &mut || result = body.take().map(|body| body());
        // SAFETY: the assertion shows that the two slots are the door's. `run_job` takes the job
        // before anything else can run, and is done with it when `lua_pcall` returns.
        let status = unsafe {
            assert!(ffi::lua_gettop(self.state) == RUNNER && ffi::lua_stackdepth(self.state) == 0);
            JOB.set((&raw mut job).cast());
            ffi::lua_pushvalue(self.state, RUNNER);
            ffi::lua_pcall(self.state, 0, 0, HANDLER)
        };
        match result {
            Some(result) if status == ffi::LUA_OK => result,
            _ => Err(self.take_error(status)),
        }
    }

    #[cold]
    fn take_error(&self, status: c_int) -> Error {
        // SAFETY: a failed `lua_pcall` leaves one value.
        match self.lua.exec_raw_lua(|raw| unsafe { raw.pop_value() }) {
            // The handler fails only when there is no room for it to run.
            _ if status != ffi::LUA_ERRRUN => Error::MemoryError(String::new()),
            mlua::Value::Error(error) => *error,
            mlua::Value::String(text) => Error::runtime(text.to_string_lossy()),
            other => Error::runtime(other.type_name()),
        }
    }

    /// The bytes that the VM holds, garbage included.
    #[inline]
    pub fn used_memory(&self) -> usize {
        // SAFETY: this only reads a count.
        unsafe { ffi::lua_totalbytes(self.state, -1) }
    }

    /// Lets go of a value.
    #[inline]
    pub fn release(&self, kept: Kept) {
        // SAFETY: this only writes to a slot of the registry that exists, so it raises no error.
        unsafe { ffi::lua_unref(self.state, kept.0) };
    }

    /// Has each step of the VM counted against `budget`.
    pub fn count_steps(&self, budget: &Budget) {
        let meter = budget.clone();
        self.lua.set_interrupt(move |lua| meter.step(lua).map(|()| mlua::VmState::Continue));
        // SAFETY: mlua holds the closure above, and so the meter, for as long as it has interrupts.
        unsafe {
            ffi::lua_setthreaddata(self.state, ptr::from_ref(budget.meter()).cast_mut().cast());
            let usual = (*ffi::lua_callbacks(self.state)).interrupt.replace(count_step);
            AT_CHECKPOINT.get_or_init(|| usual.expect("it was set above"));
            (*ffi::lua_callbacks(self.state)).debugstep = Some(watch_instruction);
        }
    }

    /// Lets the watchdog in between steps too. That is slower, and changes no result or count.
    pub fn watch_each_instruction(&self, watch: bool) {
        // SAFETY: this only sets a flag, which Luau reads when a call enters the VM.
        unsafe { ffi::lua_singlestep(self.state, watch.into()) };
    }
}

/// mlua's own interrupt, which is the same function in every VM.
static AT_CHECKPOINT: OnceLock<unsafe extern "C-unwind" fn(*mut ffi::lua_State, c_int)> =
    OnceLock::new();

unsafe extern "C-unwind" fn count_step(state: *mut ffi::lua_State, collecting: c_int) {
    // SAFETY: `count_steps` has set the thread's data to a meter that outlives the VM.
    unsafe {
        if collecting < 0
            && !(*ffi::lua_getthreaddata(state).cast::<Meter>()).pass()
            && let Some(usual) = AT_CHECKPOINT.get()
        {
            usual(state, collecting);
        }
    }
}

unsafe extern "C-unwind" fn watch_instruction(state: *mut ffi::lua_State, _: *mut ffi::lua_Debug) {
    // SAFETY: as for `count_step`, which raises the error of a run that has been stopped.
    unsafe {
        if (*ffi::lua_getthreaddata(state).cast::<Meter>()).must_stop() {
            count_step(state, -1);
        }
    }
}

unsafe extern "C-unwind" fn run_job(_: *mut ffi::lua_State) -> c_int {
    // SAFETY: only `protect` can reach this function, and it has just set the job.
    unsafe { (*JOB.get().cast::<Job>())() };
    0
}

/// Turns an error into text, with its traceback. One from an mlua callback has its own already.
unsafe extern "C-unwind" fn add_traceback(state: *mut ffi::lua_State) -> c_int {
    // SAFETY: Luau calls this in a protected call, with the error as its one argument.
    unsafe {
        if ffi::lua_isuserdata(state, 1) == 0 || ffi::lua_userdatatag(state, 1) == OBJECT_TAG {
            ffi::lua_pushcfunction(state, describe);
            ffi::lua_pushvalue(state, 1);
            let text = match ffi::lua_pcall(state, 1, 1, 0) {
                ffi::LUA_OK => ffi::lua_tostring(state, -1),
                ffi::LUA_ERRMEM => ffi::lua_error(state),
                _ => c"an error was raised, and its `__tostring` failed".as_ptr(),
            };
            ffi::luaL_traceback(state, state, text, 0);
        }
    }
    1
}

unsafe extern "C-unwind" fn describe(state: *mut ffi::lua_State) -> c_int {
    // SAFETY: `add_traceback` calls this in a protected call, with one argument.
    unsafe { ffi::luaL_tolstring(state, 1, ptr::null_mut()) };
    1
}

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
