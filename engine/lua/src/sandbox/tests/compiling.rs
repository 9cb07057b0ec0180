//! No script costs much more to compile than its length. Where that fails, these tests hang or
//! run out of memory.

use std::time::Duration;

use super::super::Allowance;
use super::super::compiler::bytecode::Optimisation;
use super::super::compiler::{optimiser, tokens};
use super::*;

fn level(text: &str) -> Optimisation {
    optimiser::affordable(&tokens::read(&source("game", "main", text)).unwrap())
}

/// Functions that each mention the two before. In `form`, NAME and BODY stand for those of each.
fn ladder(form: &str) -> String {
    let rung = |n: usize| {
        let body = if n < 2 { "return 1".into() } else { format!("return f{}, f{}", n - 1, n - 2) };
        form.replace("NAME", &format!("f{n}")).replace("BODY", &body) + "\n"
    };
    (0..60).map(rung).collect()
}

#[test]
fn a_ladder_of_inner_functions_compiles_however_it_is_written() {
    for form in [
        "local function NAME() BODY end",
        "local NAME = function() BODY end",
        "local NAME: typeof({ a = 1 }), _ = function() BODY end, 0",
        "local _, NAME = function() end, function() BODY end",
        "local function NAME() return function() end, function() BODY end end",
        "local function NAME(a) a = if a then if a then 1 else 2 else if a then 3 else 4 BODY end",
        "local function NAME(a) a = a > if a then 1 else 2 BODY end",
        "local function NAME(a) a = { 1; if a then 1 else 2 } BODY end",
        "local function NAME(a): Of<number> if a then else end BODY end",
    ] {
        for (open, close) in [
            ("local function outer()", "end"),
            ("for _ = 1, 1 do", "end"),
            ("repeat", "until true"),
        ] {
            let text = format!("{open} {} {close}", ladder(form));
            assert_eq!(level(&text), Optimisation::None, "{open} {form}");
            assert_eq!(load(&text).err(), None, "{open} {form}");
        }
    }
    let body = ladder("local function NAME() BODY end") + "return (f2())()";
    assert_eq!(eval::<i32>(&body), 1);
}

#[test]
fn constant_strings_are_not_multiplied() {
    let long = format!("local s = '{}'\n", "x".repeat(200_000));
    let short = format!("local s = '{}'\n", "x".repeat(4000));
    let joins: String = (0..20_000).map(|n| format!("t = s .. '{n}'\n")).collect();
    for text in [
        format!("{long} return function(t) {} end", "t = `{s}{s}{s}{s}{s}{s}`\n".repeat(100)),
        format!("{long} return function(t) {} end", "t = s\n".repeat(10_000)),
        format!("{short} return function(t) {joins} end"),
    ] {
        assert_eq!(level(&text), Optimisation::None);
        assert_eq!(load(&text).err(), None);
    }
}

#[test]
fn a_long_chain_of_renamed_locals_is_refused() {
    let text = format!("local a = type\n{}", "local a = a a()\n".repeat(20_000));
    assert_eq!(level(&text), Optimisation::None);
    assert!(refusal(&text).message.contains("exceeded limit 200"));
}

#[test]
fn ordinary_scripts_are_optimised() {
    let helper = "local function run(a: Of<number>): Of<number>
        if a then a = if a > 1 then `{if a then 1 else 2}` elseif a then 2 else 3 end
        local function step(n) return n > 0 and step(n - 1) .. 'x' end
        for _, it in a do while it do repeat it -= if it then 1 else 2 until it end end
    end\n";
    let constants: String = (0..1000).map(|n| format!("local C{n} = {n}\n")).collect();
    for text in [ladder("local function NAME() BODY end"), helper.repeat(150), constants] {
        assert_eq!(level(&text), Optimisation::Basic, "{text:.100}");
        assert_eq!(load(&text).err(), None);
    }
}

#[test]
fn a_script_cannot_ask_for_more_optimisation() {
    for (header, attribute) in [
        ("--!optimize 2\n", ""),
        ("--!native\n", ""),
        ("", "@native"),
        ("", "@[native]"),
        ("", "@[deprecated { reason = 'old' }, native]"),
    ] {
        let text = format!(
            "{header}{attribute} local function f() end
            return {{ native = 1, hook = function() for _ = 1, 3 do f() end end }}"
        );
        let sandbox = load(&text).unwrap();
        call::<()>(&sandbox).unwrap();
        // Three turns, each with a call and a return, and the hook's own return.
        assert_eq!(sandbox.steps_used(), 10, "{header}{attribute}");
    }
}

#[test]
fn no_code_hides_in_a_comment() {
    assert_eq!(eval::<i32>("local a = 1 -- \r a = 2\n return a"), 1);
}

#[test]
fn scripts_share_a_limit_on_size_and_on_time() {
    let text = format!("--[[{}]]", " ".repeat((4 << 20) - 6));
    let sources = ["a", "b", "c", "d", "e"].map(|module| source("game", module, &text));
    let errors = Program::compile(sources, Dependencies::new()).err().unwrap();
    assert_eq!(
        Vec::from_iter(errors.iter().map(ToString::to_string)),
        ["game/scripts/e.lua: with this one, scripts come to more than 16 MiB"]
    );

    let (program, mut allowance) =
        (Program::compile([], Dependencies::new()), Allowance::default());
    allowance.time = Duration::ZERO;
    let late = program.unwrap().with_guests(vec![source("", "main", "")], &[], &mut allowance);
    let error = late.err().unwrap().remove(0);
    assert!(error.machine_dependent && error.message.contains("time limit"), "{error}");
}

#[test]
fn a_module_reports_a_hundred_assignments_to_globals() {
    assert_eq!(load(&"a = 1\n".repeat(5000)).err().unwrap().len(), 100);
}
