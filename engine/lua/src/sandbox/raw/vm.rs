//! Protected calls into a VM, and the callbacks that count its steps.

use std::cell::Cell;
use std::ffi::c_int;
use std::num::NonZeroU64;
use std::ptr;
use std::sync::OnceLock;

use mlua::{Error, Lua, Result, ffi};

use super::native::without_caught_panics;
use super::object::OBJECT_TAG;
use super::{RegistryRef, Stack, layout};
use crate::sandbox::budget::{Budget, Meter};

/// The two slots that a [`RawVm`] fills at the bottom of the stack, for good: the message handler,
/// and the function that runs a job.
const HANDLER: c_int = 1;
const RUNNER: c_int = 2;

type Job<'a> = &'a mut dyn FnMut(Stack<'_>);

// Null, or the job that `protect` is about to run.
thread_local!(static JOB: Cell<*mut ()> = const { Cell::new(ptr::null_mut()) });

/// Direct access to one VM.
pub struct RawVm {
    /// The VM's main thread. Its thread data points to the [`Meter`].
    state: *mut ffi::lua_State,
    /// Holds the VM open.
    lua: Lua,
}

// SAFETY: `Lua` is `Send`, and the pointer is only used under its lock.
unsafe impl Send for RawVm {}

/// A VM that no other thread can use meanwhile. mlua's handles to it can be sent to any thread.
#[derive(Clone, Copy)]
pub struct LockedVm<'a>(&'a RawVm);

/// Stored in the VM, so that the meter lives as long as the VM does. No other code can name this
/// type, and so none can take it out again.
struct MeterOwner(#[expect(dead_code, reason = "it is only held")] Budget);

impl RawVm {
    /// It must be made once for each VM, while nothing runs in it, with a budget of its own.
    pub fn new(lua: &Lua, budget: &Budget) -> Result<Self> {
        assert!(lua.set_app_data(MeterOwner(budget.clone())).is_none());
        // SAFETY: both functions keep to Luau's protocol. mlua never touches slots below its own,
        // or the thread data.
        unsafe {
            let mut agrees = false;
            lua.exec_raw::<()>((), |state| agrees = layout::agrees(state))?;
            if !agrees {
                return Err(Error::runtime("this is not the version of Luau that Quarrel pins"));
            }
            let both = [lua.create_c_function(add_traceback)?, lua.create_c_function(run_job)?];
            lua.exec_raw_lua(|raw| {
                let state = raw.state();
                assert!(ffi::lua_gettop(state) == 0 && ffi::lua_mainthread(state) == state);
                both.into_iter().try_for_each(|function| raw.push(function))?;
                ffi::lua_setthreaddata(state, ptr::from_ref(budget.meter()).cast_mut().cast());
                Ok(Self { state, lua: lua.clone() })
            })
        }
    }

    /// Takes mlua's lock, which this thread may hold already.
    #[inline]
    pub fn lock<R>(&self, body: impl FnOnce(LockedVm<'_>) -> R) -> R {
        self.lua.exec_raw_lua(|_| body(LockedVm(self)))
    }
}

impl LockedVm<'_> {
    /// Runs `body`, and catches any Lua error in it. Calls must not nest.
    #[inline]
    pub fn protect<R>(self, body: impl FnOnce(Stack<'_>) -> Result<R>) -> Result<R> {
        let state = self.0.state;
        let (mut body, mut result) = (Some(body), None);
        let mut job: Job = &mut |stack| result = body.take().map(|body| body(stack));
        // SAFETY: while no function is running, the two slots are ours. `run_job` takes the job
        // before anything else can run, and is done with it when `lua_pcall` returns.
        let status = unsafe {
            assert!(
                ffi::lua_stackdepth(state) == 0,
                "this VM is running already, or a panic has passed through it"
            );
            ffi::lua_pushvalue(state, RUNNER);
            JOB.set((&raw mut job).cast());
            ffi::lua_pcall(state, 0, 0, HANDLER)
        };
        match result {
            Some(result) if status == ffi::LUA_OK => result,
            _ => Err(self.take_error(status)),
        }
    }

    #[cold]
    fn take_error(self, status: c_int) -> Error {
        // The call may have failed before the job was taken.
        JOB.set(ptr::null_mut());
        // SAFETY: a failed `lua_pcall` leaves one value.
        match self.0.lua.exec_raw_lua(|raw| unsafe { raw.pop_value() }) {
            // The handler fails only when there is no room for it to run.
            _ if status != ffi::LUA_ERRRUN => Error::MemoryError(String::new()),
            mlua::Value::Error(error) => *error,
            mlua::Value::String(text) => Error::runtime(text.to_string_lossy()),
            other => Error::runtime(other.type_name()),
        }
    }

    /// The bytes that the VM holds, garbage included.
    #[inline]
    pub fn used_memory(self) -> usize {
        // SAFETY: this only reads a count.
        unsafe { ffi::lua_totalbytes(self.0.state, -1) }
    }

    /// Lets go of a value.
    #[inline]
    pub fn release(self, reference: RegistryRef) {
        // SAFETY: the VM is alive and locked.
        unsafe { reference.release(self.0.state) }
    }

    /// Has each step of the VM counted against `budget`, which must be the one that it was made with.
    pub fn count_steps(self, budget: &Budget) {
        let budget = budget.clone();
        self.0.lua.set_interrupt(move |lua| budget.step(lua).map(|()| mlua::VmState::Continue));
        // SAFETY: both callbacks keep to Luau's protocol.
        unsafe {
            let callbacks = ffi::lua_callbacks(self.0.state);
            let of_mlua = (*callbacks).interrupt.replace(count_step);
            MLUA_INTERRUPT.get_or_init(|| of_mlua.expect("it was set above"));
            (*callbacks).debugstep = Some(watch_instruction);
        }
    }

    /// Lets the watchdog in between steps too. That is slower, and changes no result or count.
    pub fn watch_each_instruction(self, watch: bool) {
        // SAFETY: this only sets a flag, which Luau reads when a call enters the VM.
        unsafe { ffi::lua_singlestep(self.0.state, watch.into()) };
    }
}

/// `None` in a coroutine, which scripts cannot make but Rust can, or in a VM that is no sandbox's.
///
/// # Safety
/// `state` must be locked, and must outlive the result.
#[inline]
unsafe fn meter<'a>(state: *mut ffi::lua_State) -> Option<&'a Meter> {
    // SAFETY: only `RawVm::new` sets the thread data, to a meter that the VM owns.
    unsafe { layout::thread_data(state).cast::<Meter>().as_ref() }
}

/// A number that no other VM has had, as an address might.
///
/// # Safety
/// `state` must be alive and locked.
#[inline(always)]
pub(super) unsafe fn vm_id(state: *mut ffi::lua_State) -> NonZeroU64 {
    // SAFETY: the caller's promise.
    unsafe { meter(state) }.expect("only a sandbox's main thread can use references").vm_id
}

/// mlua's own interrupt, which is the same function in every VM. It calls [`Budget::step`].
static MLUA_INTERRUPT: OnceLock<unsafe extern "C-unwind" fn(*mut ffi::lua_State, c_int)> =
    OnceLock::new();

/// Counts most steps by itself, and leaves to mlua's slower interrupt those that may stop the run.
unsafe extern "C-unwind" fn count_step(state: *mut ffi::lua_State, collecting: c_int) {
    // SAFETY: Luau calls this as an interrupt, which is also what mlua's function expects.
    unsafe {
        if collecting < 0
            && !meter(state).is_some_and(Meter::try_count_step)
            && let Some(interrupt) = MLUA_INTERRUPT.get()
        {
            interrupt(state, collecting);
        }
    }
}

unsafe extern "C-unwind" fn watch_instruction(state: *mut ffi::lua_State, _: *mut ffi::lua_Debug) {
    // SAFETY: as for `count_step`, which raises the error of a run that has been stopped.
    unsafe {
        if meter(state).is_some_and(Meter::must_stop) {
            count_step(state, -1);
        }
    }
}

/// mlua's debug interface can hand this function to anyone, so it does nothing without a job.
unsafe extern "C-unwind" fn run_job(state: *mut ffi::lua_State) -> c_int {
    // SAFETY: a job is set only by `protect`, straight before it calls this under the lock.
    if let Some(job) = unsafe { JOB.replace(ptr::null_mut()).cast::<Job>().as_mut() } {
        without_caught_panics(|| job(unsafe { Stack::new(state) }));
    }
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
