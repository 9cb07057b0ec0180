use super::*;

#[test]
fn a_variable_that_outlives_the_call_is_refused_at_its_assignment() {
    for text in [
        "local n = 0 return { hook = function()\nn = n + 1 end }",
        "local function make() local n = 0 return function()\nn += 1 end end return { f = make() }",
        "local n local function bump()\nn = 1 end return { hook = function() bump() end }",
        "local n return { hook = function() return function() return function()\nn = 1 end end end }",
        "local n return setmetatable({}, { __index = function()\nn = 1 end })",
        "local n return { deep = { [function()\nn = 1 end] = true } }",
        "local a, n = {}, 0 return function() local b = 0 return function() b = a\nn = b end end",
    ] {
        let error = refusal(text);
        assert_eq!(error.line, Some(2), "{text}");
        assert!(error.message.contains("`ctx.state`"), "{error}");
    }
}

#[test]
fn the_line_is_right_far_into_a_long_function() {
    let text =
        format!("local n return function(f){} n = 1 end", " f(1.5, { a = 1 })\n".repeat(700));
    assert_eq!(refusal(&text).line, Some(701));
}

#[test]
fn a_kept_iterator_is_refused() {
    for iterator in ["('a b'):gmatch('%a')", "pairs({ 1 })"] {
        let error = refusal(&format!("local step = {iterator} return function() step() end"));
        assert!(error.message.contains("iterator"), "{error}");
    }
}

#[test]
fn what_changes_only_while_loading_or_within_a_call_is_accepted() {
    for text in [
        "local N, floor = 3, math.floor return { hook = function() return floor(N) end }",
        "local t = {} for i = 1, 3 do t[i] = i end return { hook = function() return #t end }",
        "local f local function g() return f() end f = function() return 3 end return { hook = g }",
        "local n = 0 local function add() n = n + 3 end add()
         return { hook = function() return n end }",
        "return { hook = function() local n = 0; (function() n = 3 end)() return n end }",
        "local k = {} return { hook = function() local n; (function() n = #k end)() return n + 3 end }",
        "local t = { n = 3 } t.t = t return { hook = function() return t.t.n end }",
    ] {
        let sandbox = load(text).unwrap_or_else(|errors| panic!("{text}: {errors:?}"));
        assert_eq!(call(&sandbox), Ok(3), "{text}");
    }
}

#[test]
fn kept_tables_and_the_library_are_frozen() {
    for write in [
        "t.n = 1",
        "t.inner[1] = 1",
        "table.insert(t, 1)",
        "rawset(t, 1, 1)",
        "table.clear(t)",
        "getmetatable(t).n = 1",
        "setmetatable(t.inner, {})",
        "math.pi = 3",
        "getmetatable('').__index = {}",
    ] {
        let text = format!(
            "local t = setmetatable({{ inner = {{}} }}, {{}})
             return {{ hook = function() {write} end }}"
        );
        let error = call::<()>(&load(&text).unwrap()).expect_err(write);
        assert!(error.message.contains("`ctx.state`"), "{write}: {error}");
    }
}

#[test]
fn assigning_a_global_is_refused_by_name() {
    for text in ["\ncount = 1", "\nfunction count() end", "return function()\ncount = 1 end"] {
        let error = refusal(text);
        assert!(error.message.starts_with("`count` is a global"), "{error}");
        assert_eq!(error.line, Some(2));
    }
}

#[test]
fn long_and_wide_structures_are_sealed() {
    for build in ["t = { t }", "t[i] = {}"] {
        let text = format!("local t = {{}} for i = 1, 1e5 do {build} end return t");
        assert!(load(&text).is_ok(), "{build}");
    }
}
