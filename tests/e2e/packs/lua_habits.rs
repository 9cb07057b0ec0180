//! Scripts as people write them for other games.

use crate::support::{folder, quarrel};

const MANIFEST: (&str, &str) = ("p/pack.toml", "name = 'p'\nversion = '1.0.0'");
const SCENARIO: (&str, &str) = ("p/scenarios/s.toml", "map = '.'\nticks = 1");
const RULES: (&str, &str) =
    ("p/rules.toml", "[rules]\n[system.s]\nhooks.match_start = 'kit.start'");

#[test]
fn content_names_a_folder_of_luau_files_by_its_init() {
    let init = "local part = require('@self/part')
                return { start = function(ctx) ctx:log(part) end }";
    let root = folder(&[
        MANIFEST,
        SCENARIO,
        RULES,
        ("p/scripts/kit/init.luau", init),
        ("p/scripts/kit/part.luau", "return ... :: string"),
        ("p/scripts/kit/types.d.luau", "declare function f(): number"),
    ]);
    let events = quarrel(&root, &["run", "p/scenarios/s.toml", "--json"]).events();
    assert_eq!(events[0]["message"], "kit.part");
    let checked = quarrel(&root, &["check", "./p"]);
    assert_eq!(
        (checked.code, checked.stderr.contains("warning")),
        (0, false),
        "{}",
        checked.stderr
    );
}

#[test]
fn check_says_what_to_write_for_a_function_of_another_lua() {
    let script = "return { start = function() return math.tointeger(1), load('') end }";
    let root = folder(&[MANIFEST, RULES, ("p/scripts/kit.lua", script)]);
    let said = quarrel(&root, &["check", "./p"]).stderr;
    assert!(said.contains("write `math.floor(x)`") && said.contains("and `require` it"), "{said}");
}
