//! The functions of `math` whose C versions differ between machines, and `math.random`.

use std::sync::Arc;

use mlua::{Lua, Table, Value};

use super::Host;

/// Beyond this, a Lua number cannot hold every whole number.
const MAX_WHOLE: f64 = (1_u64 << 53) as f64;

/// The number of values that `math.random()` can return.
const FRACTIONS: i64 = 1 << 32;

type Unary = fn(f64) -> f64;

const UNARY: [(&str, Unary); 10] = [
    ("acos", libm::acos),
    ("asin", libm::asin),
    ("cos", libm::cos),
    ("cosh", libm::cosh),
    ("exp", libm::exp),
    ("log10", libm::log10),
    ("sin", libm::sin),
    ("sinh", libm::sinh),
    ("tan", libm::tan),
    ("tanh", libm::tanh),
];

pub(super) fn install(lua: &Lua, host: &Arc<Host>) -> mlua::Result<()> {
    let math: Table = lua.globals().get("math")?;
    for (name, function) in UNARY {
        math.set(name, lua.create_function(move |_, x| Ok(function(x)))?)?;
    }
    math.set("atan", lua.create_function(|_, (y, x)| Ok(atan(y, x)))?)?;
    math.set("atan2", lua.create_function(|_, (y, x)| Ok(libm::atan2(y, x)))?)?;
    math.set("log", lua.create_function(|_, (x, base)| Ok(log(x, base)))?)?;
    math.set("pow", lua.create_function(|_, (x, y)| Ok(libm::pow(x, y)))?)?;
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

fn random(host: &Host, first: Option<f64>, second: Option<f64>) -> mlua::Result<Value> {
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
