use super::*;

/// `game` depends on `left` and `right`, but not on `far`.
fn with_packs(main: &str) -> Result<Sandbox, Vec<ScriptError>> {
    let mut sources = vec![source("game", "main", main)];
    for name in ["game:own", "left:own", "left:ai.paths", "left:both", "right:both", "far:away"]
        .into_iter()
        .chain(["std:chase"])
    {
        let (pack, module) = name.split_once(':').unwrap();
        let text = format!("return {{ name = '{name}', get = function(n) return require(n) end }}");
        sources.push(source(pack, module, &text));
    }
    let dependencies = [("game".into(), vec!["left".into(), "right".into()])].into();
    Sandbox::new(&Program::compile(sources, dependencies)?, Limits::default())
}

#[test]
fn require_finds_own_modules_then_those_of_dependencies() {
    for (expression, found) in [
        ("require('own')", "game:own"),
        ("require('game:own')", "game:own"),
        ("require('left:own')", "left:own"),
        ("require('ai.paths')", "left:ai.paths"),
        ("require('right:both')", "right:both"),
        ("require('std.chase')", "std:chase"),
        ("require('ai.paths').get('own')", "left:own"),
    ] {
        let main = format!(
            "local early = {expression}
             return {{ hook = function() return early == {expression} and early.name end }}"
        );
        assert_eq!(call::<String>(&with_packs(&main).unwrap()).unwrap(), found);
    }
}

#[test]
fn a_bad_require_says_how_to_mend_it() {
    for (name, message) in [
        ("both", "`both` is ambiguous: write `left:both` or `right:both`"),
        ("far:away", "`far:away` is in `far`, which `game` does not depend on"),
        ("away", "no module is named `away`"),
        ("ai.pahts", "no module is named `ai.pahts`: did you mean `ai.paths`?"),
        ("own.lua", "no module is named `own.lua`: did you mean `own`?"),
        ("chase", "no module is named `chase`: did you mean `std.chase`?"),
        ("main", "modules require each other in a cycle: game:main -> game:main"),
    ] {
        let errors = with_packs(&format!("\nrequire('{name}')")).err().unwrap();
        assert_eq!(errors.len(), 1);
        assert_eq!((errors[0].message.as_str(), errors[0].line), (message, Some(2)));
    }
}

#[test]
fn modules_are_found_by_folder_and_by_path_and_know_their_names() {
    let names = ["top", "lib.init", "lib.util", "lib.top", "lib.deep.leaf", "two", "two.init"];
    let text = "return { name = ..., get = function(name) return require(name).name end }";
    let sources = names.map(|name| source("game", name, text)).into_iter();
    let sources = sources.chain([source("base", "kit.init", text), source("std", "chase", text)]);
    let program = Program::compile(sources, [("game".into(), vec!["base".into()])].into());
    let sandbox = Sandbox::new(&program.unwrap(), Limits::default()).unwrap();
    for (from, name, found) in [
        ("top", "lib", Some("lib")),
        ("top", "lib.init", Some("lib")),
        ("top", "lib/deep/leaf", Some("lib.deep.leaf")),
        ("top", "kit", Some("kit")),
        ("top", "base:kit", Some("kit")),
        ("top", "std.chase", Some("std.chase")),
        ("top", "two", Some("two")),
        ("top", "two.init", Some("two.init")),
        ("top", "./lib", Some("lib")),
        ("top", "../top", None),
        ("top", "./kit", None),
        ("lib.util", "./top", Some("lib.top")),
        ("lib.util", "../top", Some("top")),
        ("lib.deep.leaf", "../../lib/./util", Some("lib.util")),
        ("lib.init", "@self/top", Some("lib.top")),
        ("lib.init", "./top", Some("top")),
        ("lib.init", "./util", Some("lib.util")),
    ] {
        let result = sandbox.call::<String>(&sandbox.function("game", from, "get").unwrap(), name);
        assert_eq!(result.ok().as_deref(), found, "{name} from {from}");
    }
}

fn failures(modules: &[(&str, &str)]) -> Vec<(String, Option<u32>)> {
    let sources = modules.iter().map(|(name, text)| source("p", name, text));
    let loaded = Program::compile(sources, Dependencies::new())
        .and_then(|program| Sandbox::new(&program, Limits::default()));
    loaded.err().unwrap().into_iter().map(|error| (error.file, error.line)).collect()
}

#[test]
fn each_broken_module_is_reported_once() {
    let expected = [("p/scripts/b.lua".into(), Some(2)), ("p/scripts/c.lua".into(), Some(1))];
    assert_eq!(failures(&[("c", "if"), ("a", ""), ("b", "\nlocal = 1")]), expected);
    assert_eq!(failures(&[("a", "require('b')"), ("b", "\nerror()"), ("c", "error()")]), expected);
}

#[test]
fn a_long_chain_of_requires_is_refused() {
    let sources = (0..100).map(|at| {
        let text = if at < 99 { format!("require('m{:02}')", at + 1) } else { String::new() };
        source("p", &format!("m{at:02}"), &text)
    });
    let program = Program::compile(sources, Dependencies::new()).unwrap();
    let errors = Sandbox::new(&program, Limits::default()).err().unwrap();
    assert!(errors[0].message.contains("64 deep"), "{errors:?}");
}

#[test]
fn only_functions_are_found_by_name() {
    let sandbox = load("return { b = function() end, a = function() end, c = 1, type }").unwrap();
    assert_eq!(sandbox.function_names("game", "main"), ["a", "b"]);
    assert!(sandbox.function("game", "main", "c").is_none());
    assert!(sandbox.function("game", "other", "a").is_none());
}

#[test]
fn added_globals_can_be_kept_but_not_changed() {
    let text = "local twice = extra.twice return { hook = function()
                return twice(4), (pcall(function() extra.twice = nil end)) end }";
    let program = Program::compile([source("game", "main", text)], Dependencies::new()).unwrap();
    let sandbox = Sandbox::with_globals(&program, Limits::default(), |lua, _| {
        let twice = lua.create_function(|_, x: i32| Ok(x * 2))?;
        lua.globals().set("extra", lua.create_table_from([("twice", twice)])?)
    });
    assert_eq!(call(&sandbox.unwrap()), Ok((8, false)));
}
