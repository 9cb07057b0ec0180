//! One module, which is rewritten, loaded and sealed.
#![no_main]

use std::time::Duration;

use libfuzzer_sys::fuzz_target;
use mlua::Value;
use quarrel_fuzz::{files_in, project, seed};
use quarrel_lua::sandbox::{Dependencies, Limits, Program, Sandbox, Source};

const LIMITS: Limits = Limits { steps: 5000, memory: 16 << 20, watchdog: Duration::from_secs(5) };

/// The project's scripts mostly need a `ctx`. These run without one.
const SNIPPETS: [&str; 4] = [
    "local a, t = 2, { n = 3, 7 }\nreturn { f = function() return -t[1] % t.n ^ a % 5 * #'é' end }",
    "local t = { b = 1, 2 }\nreturn { f = function() local s = '' for k, v in t do s ..= `{k}{v % 3}` end return s end }",
    "local n, make = 0, function(m) return function() return m end end\nn += 1\nreturn { f = make(n), g = function() local k = 0 pcall(function() k = k + 1 end) return k end }",
    "type P<T> = { x: T }\nlocal m = setmetatable({}, { __index = string })\nfunction m.f(a: number?) return if a then (a :: number) ^ 2 else ('a b'):gsub('%a', m.upper) end\nreturn m",
];

fn samples() -> impl Iterator<Item = Vec<u8>> {
    let files = ["scripts", "content", "tests"].into_iter().flat_map(|all| files_in(&project(all)));
    let scripts = files.filter(|(path, text)| path.ends_with(".lua") && text.len() < 3000);
    scripts.map(|(_, text)| text).chain(SNIPPETS.map(Vec::from))
}

/// What each of the module's functions does. `None` where that may depend on the machine.
fn outcomes(sandbox: &Sandbox) -> Option<Vec<(String, u64)>> {
    let outcome = |name: &String| {
        let result = match sandbox.call(&sandbox.function("game", "main", name)?, ()) {
            Ok(value @ (Value::String(_) | Value::Number(_) | Value::Integer(_))) => {
                format!("{value:?}")
            }
            Ok(other) => other.type_name().into(),
            Err(error) if error.machine_dependent => return None,
            Err(error) => error.to_string(),
        };
        Some((result, sandbox.steps_used()))
    };
    sandbox.function_names("game", "main").iter().take(8).map(outcome).collect()
}

fuzz_target!(init: seed("lua", samples()), |data: &[u8]| {
    // As the loader hands it over.
    let text = String::from_utf8_lossy(data).replace('\r', "\n");
    let (pack, module, file) = ("game".into(), "main".into(), "main.lua".into());
    let source = Source { pack, module, file, text: text.as_str().into() };
    match Program::compile([source], Dependencies::new()) {
        Ok(program) => {
            let Ok(sandbox) = Sandbox::new(&program, LIMITS) else { return };
            if let (Some(first), Some(second)) = (outcomes(&sandbox), outcomes(&sandbox)) {
                assert_eq!(first, second, "a sealed module remembered something");
            }
        }
        Err(errors) => {
            let is_syntax = ["Expected", "Incomplete", "Ambiguous"].iter().any(|start| errors[0].message.starts_with(start));
            let was_sound = || mlua::chunk::Compiler::new().compile(&text).is_ok();
            assert!(!(is_syntax && was_sound()), "the rewrite broke it: {}", errors[0]);
        }
    }
});
