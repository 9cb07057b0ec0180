//! Checks that the Luau in this process is the pinned one, and counts steps as that does.
//!
//! A game that embeds the engine chooses its own build, and may patch Luau or set its flags. Its
//! scripts would then run out of steps elsewhere, and its replays would not verify.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::{Dependencies, Limits, Program, Sandbox, ScriptError, Source};

const LUAU_VERSION: &str = "0.740";

/// The bodies of functions, and their steps. A step is a call, a return or a turn of a loop, and
/// each body ends with one return.
const SAMPLES: &[(&str, u64)] = &[
    ("", 1),
    ("for _ = 1, 10 do end", 11),
    ("local n = 0 while n < 10 do n += 1 end", 11),
    // The last turn does not go back.
    ("local n = 0 repeat n += 1 until n == 10", 10),
    // It is not inlined.
    ("local function f() end f() f()", 5),
    // A builtin is no call.
    ("local n = math.abs(#{ ... } - 1) return n", 1),
    // The call of `ipairs`, three turns, and a fourth that finds the end.
    ("for _ in ipairs({ 1, 2, 3 }) do end", 6),
];

/// Runs the check, unless it has passed before in this process.
pub(crate) fn check_luau() -> Result<(), ScriptError> {
    static HAS_PASSED: AtomicBool = AtomicBool::new(false);
    if !HAS_PASSED.load(Relaxed) {
        check(mlua::ffi::luau_version().unwrap_or("unknown"), SAMPLES)?;
        HAS_PASSED.store(true, Relaxed);
    }
    Ok(())
}

fn check(version: &str, samples: &[(&str, u64)]) -> Result<(), ScriptError> {
    let refusal = |problem: String| ScriptError {
        message: format!(
            "this build's Luau {problem}, so its matches could differ from every other build's: \
             build with Luau {LUAU_VERSION} as `mlua` ships it, with no patch or flag"
        ),
        ..ScriptError::default()
    };
    if version != LUAU_VERSION {
        return Err(refusal(format!("is version {version}")));
    }
    let counts = count_steps(samples).map_err(|error| match error.machine_dependent {
        true => error,
        false => refusal(format!("fails a sample script ({})", error.message)),
    })?;
    match samples.iter().zip(counts).find(|((_, expected), counted)| expected != counted) {
        Some(((body, expected), counted)) => {
            Err(refusal(format!("counts {counted} steps for `{body}`, and not {expected}")))
        }
        None => Ok(()),
    }
}

fn count_steps(samples: &[(&str, u64)]) -> Result<Vec<u64>, ScriptError> {
    const NAME: &str = "samples";
    let fields = samples.iter().enumerate();
    let fields = fields.map(|(index, (body, _))| format!("f{index} = function(...) {body} end,"));
    let text = format!("return {{ {} }}", String::from_iter(fields)).into();
    let source = Source { pack: NAME.into(), module: NAME.into(), file: NAME.into(), text };
    let sandbox = Program::compile([source], Dependencies::new())
        .and_then(|program| Sandbox::new(&program, Limits::default()))
        .map_err(|mut errors| errors.swap_remove(0))?;
    let count = |index| {
        let function = sandbox.function(NAME, NAME, &format!("f{index}"));
        sandbox.call::<()>(&function.expect("the module has each sample"), ())?;
        Ok(sandbox.steps_used())
    };
    (0..samples.len()).map(count).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_pinned_luau_passes() {
        assert_eq!(check_luau(), Ok(()));
    }

    #[test]
    fn another_version_or_another_count_is_refused() {
        let message = |version, samples| check(version, samples).unwrap_err().message;
        assert!(message("0.741", SAMPLES).contains("is version 0.741"));
        let unrolled = message(LUAU_VERSION, &[("for _ = 1, 10 do end", 1)]);
        assert!(unrolled.contains("counts 11 steps for `for _ = 1, 10 do end`, and not 1"));
    }
}
