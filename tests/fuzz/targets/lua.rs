//! One module, which is compiled, loaded and sealed. If it mentions `ctx`, it is also played as the
//! body of every hook in a match.
#![no_main]

use std::sync::LazyLock;
use std::time::Duration;

use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};
use mlua::Value;
use quarrel_fuzz::grammar::Dice;
use quarrel_fuzz::pack::Pack;
use quarrel_fuzz::{calls, files_in, generated, play, project, seed, small_limits};
use quarrel_host::{Library, Loader};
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
    let folders = ["engine/packs/std", "content", "tests/packs", "tests/formats"];
    let files = folders.into_iter().flat_map(|all| files_in(&project(all)));
    let scripts = files.filter(|(path, text)| path.ends_with(".lua") && text.len() < 3000);
    let mut dice = Dice::new(0);
    let bodies = (0..60).map(move |_| dice.expand("<command> <thought>").into_bytes());
    scripts.map(|(_, text)| text).chain(SNIPPETS.map(Vec::from)).chain(bodies)
}

/// A scripted pack in each space.
static PACKS: LazyLock<Vec<Pack>> =
    LazyLock::new(|| generated(6).into_iter().skip(1).step_by(2).map(|(pack, _)| pack).collect());

fn play_as_hooks(body: &str) {
    let script = format!(
        "local function run(ctx)
           local units = ctx:units()
           local a, b = ctx.unit or units[1], ctx.target or units[#units]
           local own, enemy = a, b
           {body}
         end
         return {{ watch = run, h0 = run, h1 = run, h2 = run, doomed = run, amount = run,
           before = run, deflect = run, steer = run }}"
    );
    let system = "system.fuzz.hooks.match_start = 'main.h0'".to_owned();
    let [mut files, _] = PACKS[body.len() % PACKS.len()].files();
    files.retain(|(path, _)| !path.ends_with(".lua"));
    files.extend([("scripts/main.lua", script), ("fuzz.toml", system)]);
    let mut library = Library::default();
    library.add_pack(files);
    play(&Loader::new(library).with_limits(small_limits()), "game/it");
}

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let mut dice = Dice::new(seed.into());
    if !dice.one_in(20) {
        return fuzzer_mutate(data, size, max_size);
    }
    let body: String = (0..=dice.below(12)).map(|_| calls::statement(&mut dice) + ";\n").collect();
    let size = body.len().min(max_size);
    data[..size].copy_from_slice(&body.as_bytes()[..size]);
    size
});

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
            if text.contains("ctx") {
                play_as_hooks(&text);
            }
            let Ok(sandbox) = Sandbox::new(&program, LIMITS) else { return };
            if let (Some(first), Some(second)) = (outcomes(&sandbox), outcomes(&sandbox)) {
                assert_eq!(first, second, "a sealed module remembered something");
            }
        }
        Err(errors) => {
            let starts = ["Expected", "Incomplete", "Ambiguous", "Malformed", "Luau has no", "unexpected"];
            let is_syntax = starts.iter().any(|start| errors[0].message.starts_with(start));
            let was_sound = || mlua::chunk::Compiler::new().compile(&text).is_ok();
            assert!(!(is_syntax && was_sound()), "Luau accepts it: {}", errors[0]);
        }
    }
});
