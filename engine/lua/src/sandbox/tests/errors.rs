use super::*;

#[test]
fn every_failure_has_the_line_of_the_script() {
    for (statement, message) in [
        ("error('boom')", "boom"),
        ("error('boom', 0)", "boom"),
        ("error({})", "a table was raised as an error"),
        ("error()", "a nil was raised as an error"),
        ("error('x\\nstack traceback:\\n\\tgame:main:9: in ?', 0)", "x"),
        ("local t; return t.hp", "attempt to index nil with 'hp'"),
        ("return {} % 3", "attempt to perform arithmetic (mod) on table and number"),
        ("math.sin({})", "invalid argument #1 to 'sin' (number expected, got table)"),
        ("string.rep({}, 2)", "invalid argument #1 to 'rep' (string expected, got table)"),
        ("pairs(nil)", "invalid argument #1 to 'pairs' (table expected, got nil)"),
        ("local function f() return 1 + f() end f()", "stack overflow"),
        ("local function f() table.sort({ 1, 2 }, f) end f()", "C stack overflow"),
        ("local function f() ('a'):gsub('a', f) end f()", "C stack overflow"),
    ] {
        let error = fault(&format!("\n\n{statement}"));
        assert_eq!(error.message.lines().next(), Some(message), "{statement}");
        let place = (error.pack.as_str(), error.file.as_str(), error.line);
        assert_eq!(place, ("game", "game/scripts/main.lua", Some(3)), "{statement}");
        assert!(!error.machine_dependent);
    }
}

#[test]
fn the_traceback_lists_script_frames_from_the_inside_out() {
    for failure in ["error('boom')", "while true do end", "math.sin()"] {
        let error = fault(&format!("\nlocal function inner() {failure} end\ninner()"));
        let expected = "game/scripts/main.lua:2: in function 'inner'\n\
                        game/scripts/main.lua:3: in function 'hook'";
        assert_eq!(error.traceback, expected, "{failure}");
    }
}

#[test]
fn a_caught_error_is_plain_text_without_a_path() {
    for (arguments, text) in [
        ("math.sin, {}", "invalid argument #1 to 'sin' (number expected, got table)"),
        ("string.rep, {}, 1", "invalid argument #1 to 'rep' (string expected, got table)"),
        ("function() error('boom') end", "game:main:1: boom"),
    ] {
        assert_eq!(eval::<(bool, String)>(&format!("return pcall({arguments})")).1, text);
    }
}

#[test]
fn a_huge_message_is_cut_between_characters() {
    assert_eq!(fault("error('a' .. ('é'):rep(1e5), 0)").message, format!("a{}", "é".repeat(999)));
}

#[test]
fn tripping_over_what_other_luas_have_says_what_to_write() {
    assert!(fault("return math.tointeger(1)").message.ends_with("write `math.floor(x)`"));
    assert!(refusal("return rawget(_G, 'type')").message.contains("has no `_G`"));
    assert_eq!(
        fault("local _ = os\nlocal t; return t.hp").message,
        "attempt to index nil with 'hp'"
    );
}
