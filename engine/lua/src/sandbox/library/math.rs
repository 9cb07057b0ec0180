//! The functions of `math` whose C versions differ between machines, and `math.random`.

use std::ffi::CStr;
use std::sync::Arc;

use mlua::{Lua, Table, Value};

use super::LibraryState;
use crate::sandbox::raw::{Stack, native};

/// Beyond this, a Lua number cannot hold every whole number.
const MAX_WHOLE: f64 = (1_u64 << 53) as f64;

/// The number of values that `math.random()` can return.
const FRACTIONS: i64 = 1 << 32;

type Formula = fn(Stack<'_>) -> f64;

const FORMULAS: [(&CStr, Formula); 16] = [
    (c"acos", |given| libm::acos(given.number::<1>())),
    (c"asin", |given| libm::asin(given.number::<1>())),
    (c"atan", |given| atan(given.number::<1>(), given.optional_number::<2>())),
    (c"atan2", |given| libm::atan2(given.number::<1>(), given.number::<2>())),
    (c"cos", |given| libm::cos(given.number::<1>())),
    (c"cosh", |given| libm::cosh(given.number::<1>())),
    (c"exp", |given| libm::exp(given.number::<1>())),
    (c"ldexp", |given| libm::ldexp(given.number::<1>(), given.number::<2>() as i32)),
    (c"log", |given| log(given.number::<1>(), given.optional_number::<2>())),
    (c"log10", |given| libm::log10(given.number::<1>())),
    (c"pow", |given| libm::pow(given.number::<1>(), given.number::<2>())),
    (c"round", |given| libm::round(given.number::<1>())),
    (c"sin", |given| libm::sin(given.number::<1>())),
    (c"sinh", |given| libm::sinh(given.number::<1>())),
    (c"tan", |given| libm::tan(given.number::<1>())),
    (c"tanh", |given| libm::tanh(given.number::<1>())),
];

pub(super) fn install(lua: &Lua, host: &Arc<LibraryState>) -> mlua::Result<()> {
    let math: Table = lua.globals().get("math")?;
    for (index, (name, _)) in FORMULAS.into_iter().enumerate() {
        let function = native(lua, name, index, |stack, index, []| {
            stack.push_number(FORMULAS[index.as_index()].1(stack));
            Ok(1)
        })?;
        math.set(name, function)?;
    }
    let frexp = native(lua, c"frexp", 0, |stack, _, []| {
        let (fraction, exponent) = libm::frexp(stack.number::<1>());
        stack.push_number(fraction);
        stack.push_number(exponent.into());
        Ok(2)
    })?;
    math.set("frexp", frexp)?;
    let modf = native(lua, c"modf", 0, |stack, _, []| {
        let (fraction, whole) = libm::modf(stack.number::<1>());
        stack.push_number(whole);
        stack.push_number(fraction);
        Ok(2)
    })?;
    math.set("modf", modf)?;
    let host = Arc::clone(host);
    math.set("random", lua.create_function(move |_, (low, high)| random(&host, low, high))?)
}

/// Takes the second argument of newer Luas, which Luau would silently ignore.
fn atan(y: f64, x: Option<f64>) -> f64 {
    x.map_or_else(|| libm::atan(y), |x| libm::atan2(y, x))
}

fn log(x: f64, base: Option<f64>) -> f64 {
    match base {
        None => libm::log(x),
        Some(2.0) => libm::log2(x),
        Some(10.0) => libm::log10(x),
        Some(base) => libm::log(x) / libm::log(base),
    }
}

fn random(host: &LibraryState, first: Option<f64>, second: Option<f64>) -> mlua::Result<Value> {
    let hooks = host.hooks();
    let Some(draw) = &hooks.random else {
        return Err(mlua::Error::runtime(
            "`math.random` works only inside a hook, not while a module loads",
        ));
    };
    let (low, high) = match (first, second) {
        (None, None) => {
            return Ok(Value::Number(draw(0, FRACTIONS - 1)? as f64 / FRACTIONS as f64));
        }
        (Some(high), None) => (1.0, high),
        (low, Some(high)) => (low.unwrap_or(f64::NAN), high),
    };
    if ![low, high].iter().all(|bound| bound.fract() == 0.0 && bound.abs() <= MAX_WHOLE) {
        return Err(mlua::Error::runtime("`math.random` takes whole numbers, up to 2^53"));
    }
    if low > high {
        return Err(mlua::Error::runtime(format!(
            "`math.random` has no number from {low} to {high}"
        )));
    }
    Ok(Value::Number(draw(low as i64, high as i64)? as f64))
}
