//! Brings numbers into range before Luau's library casts them to integers.
//!
//! C leaves the cast of NaN, or of a number that does not fit, to the processor. Each function that
//! makes one is replaced by a C function that mends its arguments in place, and then runs the original
//! in the same frame. NaN counts as 0.
//!
//! `error` and `tonumber` need nothing, since every such cast gives them the same result. Nor do the
//! builtins for `select` and `string.byte`, which leave all such numbers to the function here.

#![allow(unsafe_code)]

use std::ffi::{CStr, c_int};
use std::{ptr, slice};

use mlua::{Function, Lua, Result, Table, ffi};

use Cast::{Bits, Clamp, Field, Keep};

#[derive(Clone, Copy, PartialEq)]
enum Cast {
    /// It is not an integer.
    Keep,
    /// A position or a count, which becomes the nearest that an `int` can hold and negate.
    Clamp,
    /// The place or the width of some bits, which must be small enough to add.
    Field,
    /// Only its lowest 32 bits count. Infinity has none.
    Bits,
}

/// A library, some of its functions, the casts of their first arguments, and that of any more.
type Entry = (&'static str, &'static [&'static CStr], &'static [Cast], Cast);

const ENTRIES: [Entry; 13] = [
    ("", &[c"select"], &[Clamp], Keep),
    ("string", &[c"byte", c"sub"], &[Keep, Clamp, Clamp], Keep),
    ("string", &[c"char"], &[], Clamp),
    ("string", &[c"find", c"match"], &[Keep, Keep, Clamp], Keep),
    ("string", &[c"gsub"], &[Keep, Keep, Keep, Clamp], Keep),
    ("table", &[c"find"], &[Keep, Keep, Clamp], Keep),
    ("table", &[c"unpack"], &[Keep, Clamp, Clamp], Keep),
    ("utf8", &[c"char"], &[], Clamp),
    ("utf8", &[c"codepoint", c"len", c"offset"], &[Keep, Clamp, Clamp], Keep),
    ("bit32", &[c"arshift", c"lshift", c"rshift"], &[Bits, Clamp], Keep),
    ("bit32", &[c"extract"], &[Bits, Field, Field], Keep),
    ("bit32", &[c"replace"], &[Bits, Bits, Field, Field], Keep),
    (
        "bit32",
        &[
            c"band",
            c"bnot",
            c"bor",
            c"btest",
            c"bxor",
            c"byteswap",
            c"countlz",
            c"countrz",
            c"lrotate",
            c"rrotate",
        ],
        &[],
        Bits,
    ),
];

/// An iterator takes its subject and a position, as the functions of this entry do.
const ITERATOR: usize = 1;

/// A string that is read as a number costs a step for so many bytes, once it has a few times that.
const BYTES_A_STEP: usize = 16;

// The upvalues of a replacement.
const ORIGINAL: c_int = 1;
const ENTRY: c_int = 2;
const CHARGE: c_int = 3;

/// Replaces the functions. `native` gains `next_code`, the iterator of `utf8.codes`.
pub(super) fn install(lua: &Lua, native: &Table) -> Result<()> {
    let (globals, charge) = (lua.globals(), native.get::<Function>("charge")?);
    let replace = |original: Function, name: &'static CStr, entry, body: ffi::lua_CFunction| {
        // SAFETY: `exec_raw` protects the closure, and its stack holds just the three upvalues.
        unsafe {
            lua.exec_raw::<Function>((original, entry, &charge), |state| {
                ffi::lua_pushcclosurek(state, body, name.as_ptr(), 3, None);
            })
        }
    };
    for (entry, (library, names, ..)) in ENTRIES.into_iter().enumerate() {
        let library: Table =
            if library.is_empty() { globals.clone() } else { globals.get(library)? };
        for &name in names {
            library.set(name, replace(library.get(name)?, name, entry, cast_arguments)?)?;
        }
    }
    let string: Table = globals.get("string")?;
    string.set("format", replace(string.get("format")?, c"format", 0, cast_for_format)?)?;

    let next_code = globals.get::<Table>("utf8")?.get::<Function>("codes")?.call("")?;
    native.set("next_code", replace(next_code, c"codes", ITERATOR, cast_arguments)?)?;
    let ipairs: Function = globals.get("ipairs")?;
    let next_item = replace(ipairs.call(native)?, c"ipairs", ITERATOR, cast_arguments)?;
    // SAFETY: as above. The one upvalue of `ipairs` is the iterator that it returns.
    unsafe { lua.exec_raw((ipairs, next_item), |state| _ = ffi::lua_setupvalue(state, 1, 1)) }
}

impl Cast {
    /// What stands for `number`, unless it can stay.
    fn mend(self, number: f64) -> Option<i32> {
        let most = if self == Field { 64 } else { i32::MAX };
        match self {
            _ if number.abs() <= f64::from(most) => None,
            Bits => Some((number % 4_294_967_296.0) as i64 as i32),
            _ => Some((number as i32).clamp(-most, most)),
        }
    }
}

unsafe extern "C-unwind" fn cast_arguments(state: *mut ffi::lua_State) -> c_int {
    // SAFETY: Luau calls this with the upvalues that `install` gave it. Each slot holds an argument.
    unsafe {
        let (_, _, first, rest) =
            ENTRIES[ffi::lua_tonumber(state, ffi::lua_upvalueindex(ENTRY)) as usize];
        let casts =
            first.iter().copied().chain(std::iter::repeat(rest).take_while(|it| *it != Keep));
        for (slot, cast) in (1..=ffi::lua_gettop(state)).zip(casts) {
            if cast != Keep
                && let Some(mended) = number_at(state, slot).and_then(|number| cast.mend(number))
            {
                ffi::lua_pushnumber(state, mended.into());
                ffi::lua_replace(state, slot);
            }
        }
        run_original(state)
    }
}

/// `string.format` takes an integer of 64 bits as it is, so it is given one for `%d` and the like.
unsafe extern "C-unwind" fn cast_for_format(state: *mut ffi::lua_State) -> c_int {
    // SAFETY: as for `cast_arguments`. The pattern stays in the first slot while its bytes are read.
    unsafe {
        let letters = conversions(text_at(state, 1).unwrap_or_default());
        for (slot, letter) in (2..=ffi::lua_gettop(state)).zip(letters) {
            if !b"cdiouxX".contains(&letter) {
                continue;
            }
            let Some(number) = number_at(state, slot) else { continue };
            match letter {
                b'c' => ffi::lua_pushnumber(state, (number as i32).into()),
                b'o' | b'u' | b'x' | b'X' if number > 0.0 => {
                    ffi::lua_pushinteger64(state, (number as u64).cast_signed());
                }
                _ => ffi::lua_pushinteger64(state, number as i64),
            }
            ffi::lua_replace(state, slot);
        }
        run_original(state)
    }
}

/// The letter of each conversion in a pattern, such as the `d` of `%5d`.
fn conversions(pattern: &[u8]) -> impl Iterator<Item = u8> {
    let mut bytes = pattern.iter().copied();
    let next = move || {
        bytes.find(|&byte| byte == b'%')?;
        bytes.find(|byte| !b"-+ #.0123456789".contains(byte))
    };
    std::iter::from_fn(next).filter(|&letter| letter != b'%')
}

/// The bytes of a string, and `None` for a number.
///
/// # Safety
/// `state` must be running a C function, and the string must stay alive while they are in use.
pub(super) unsafe fn text_at<'a>(state: *mut ffi::lua_State, slot: c_int) -> Option<&'a [u8]> {
    let mut length = 0;
    // SAFETY: the caller's promise.
    unsafe {
        let start = ffi::lua_tolstringatom(state, slot, &mut length, ptr::null_mut());
        (!start.is_null()).then(|| slice::from_raw_parts(start.cast(), length))
    }
}

/// An argument that is a number, or a string that reads as one.
///
/// # Safety
/// `state` must be running a replacement.
unsafe fn number_at(state: *mut ffi::lua_State, slot: c_int) -> Option<f64> {
    let mut is_number = 0;
    // SAFETY: the caller's promise. The call leaves the stack as it was.
    unsafe {
        if let Some(text) = text_at(state, slot).filter(|text| text.len() >= 4 * BYTES_A_STEP) {
            ffi::lua_pushvalue(state, ffi::lua_upvalueindex(CHARGE));
            ffi::lua_pushnumber(state, (text.len() / BYTES_A_STEP) as f64);
            ffi::lua_call(state, 1, 0);
        }
        let number = ffi::lua_tonumberx(state, slot, &mut is_number);
        (is_number != 0).then_some(number)
    }
}

/// # Safety
/// `state` must be running a replacement.
unsafe fn run_original(state: *mut ffi::lua_State) -> c_int {
    // SAFETY: every original is a C function with no upvalues, so it can run in this frame.
    unsafe {
        let original = ffi::lua_tocfunction(state, ffi::lua_upvalueindex(ORIGINAL));
        original.expect("only Luau's own functions are replaced")(state)
    }
}
