mod budget;
mod casts;
mod classes;
mod compiling;
mod determinism;
mod errors;
mod modules;
mod sealing;
mod syntax;
mod watchdog;

use mlua::FromLuaMulti;

use super::{Dependencies, Limits, Program, Sandbox, ScriptError, Source};

fn source(pack: &str, module: &str, text: &str) -> Source {
    let file = format!("{pack}/scripts/{module}.lua");
    Source { pack: pack.into(), module: module.into(), file, text: text.into() }
}

fn load_with(text: &str, limits: Limits) -> Result<Sandbox, Vec<ScriptError>> {
    Sandbox::new(&Program::compile([source("game", "main", text)], Dependencies::new())?, limits)
}

fn load(text: &str) -> Result<Sandbox, Vec<ScriptError>> {
    load_with(text, Limits::default())
}

/// The one error for which a module is refused.
fn refusal(text: &str) -> ScriptError {
    let mut errors = load(text).err().unwrap_or_else(|| panic!("accepted: {text:.200}"));
    assert_eq!(errors.len(), 1, "{errors:?}");
    errors.remove(0)
}

/// A module whose function `hook` has this body, starting on line 1.
fn hook_with(body: &str, limits: Limits) -> Sandbox {
    load_with(&format!("return {{ hook = function(...) {body}\nend }}"), limits).unwrap()
}

fn hook(body: &str) -> Sandbox {
    hook_with(body, Limits::default())
}

fn call<R: FromLuaMulti>(sandbox: &Sandbox) -> Result<R, ScriptError> {
    sandbox.call(&sandbox.function("game", "main", "hook").unwrap(), ())
}

fn eval<R: FromLuaMulti>(body: &str) -> R {
    call(&hook(body)).unwrap_or_else(|error| panic!("{body}: {error}"))
}

fn fault(body: &str) -> ScriptError {
    call::<()>(&hook(body)).expect_err(body)
}

#[test]
fn programs_are_shared_and_sandboxes_move_between_threads() {
    let program = Program::compile([source("a", "b", "return { c = type }")], Dependencies::new());
    let program = program.unwrap();
    let make = || Sandbox::new(&program, Limits::default()).unwrap();
    let sandbox = std::thread::scope(|scope| scope.spawn(make).join().unwrap());
    assert_eq!(sandbox.function_names("a", "b"), ["c"]);
}
