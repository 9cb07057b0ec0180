use std::time::Duration;

use super::*;

const SMALL: Limits = Limits { steps: 20_000, memory: 8 << 20, watchdog: Duration::from_secs(600) };

fn assert_overruns(body: &str) {
    let sandbox = hook_with(body, SMALL);
    let error = call::<()>(&sandbox).expect_err(body);
    assert_eq!(error.message, "the script ran past its budget of 20000 steps", "{body}");
    assert_eq!((error.line, error.machine_dependent), (Some(1), false), "{body}");
    assert_eq!(sandbox.steps_used(), 20_000);
}

#[test]
fn a_call_may_use_exactly_its_budget() {
    // Ten turns of the loop and one return.
    for (steps, fits) in [(11, true), (10, false)] {
        let sandbox = hook_with("for _ = 1, 10 do end", Limits { steps, ..SMALL });
        assert_eq!(call::<()>(&sandbox).is_ok(), fits, "{steps}");
    }
}

#[test]
fn runaways_stop_even_when_caught() {
    for body in [
        "while true do end",
        "repeat until false",
        "pcall(function() while true do end end)",
        "while true do pcall(function() while true do end end) end",
        "xpcall(function() while true do end end, function() return 1 end)",
        "xpcall(error, function() while true do end end)",
        "pcall(string.rep, 'x', 1e9)",
        "table.sort({ 2, 1 }, function() while true do end end)",
        "string.find(('a'):rep(40), ('a*'):rep(20) .. 'b')",
        "error(setmetatable({}, { __tostring = function() while true do end end }))",
    ] {
        assert_overruns(body);
    }
}

#[test]
fn library_work_is_charged_by_size() {
    let setup = "local s, digits, t = ('('):rep(16000), ('0'):rep(16000), table.create(4000, 1)";
    for work in [
        "s:find(('('):rep(4000) .. 'x', 1, true)",
        "s:find('%b()')",
        "s:match('%b()')",
        "s:gmatch('%b()')",
        "s:gsub('%b()', '')",
        "s:split('')",
        "s:upper()",
        "s:lower()",
        "s:reverse()",
        "s:sub(2)",
        "s:byte(1, 4000)",
        "s:rep(2)",
        "(''):rep(1e9)",
        "('%s'):format(s)",
        "`{s}`",
        "print(s)",
        "utf8.len(s)",
        "utf8.codepoint(s, 1, 4000)",
        "table.move({}, 1, 2e9, 1)",
        "table.move({}, '1', '2e9', 1)",
        "table.sort(t)",
        "table.sort({ s, s })",
        "table.sort({ 1, s, s }, rawequal)",
        "math.max(digits, digits)",
        "bit32.bor(digits, digits)",
        "string.char(digits)",
        "utf8.char(digits)",
        "table.concat(t)",
        "table.create(1e6)",
        "table.clone(t)",
        "table.maxn(t)",
        "table.find(t, 2)",
        "table.insert(t, 1, 1)",
        "table.remove(t, 1)",
        "table.unpack(t)",
        "unpack(t)",
        "pairs(t)",
    ] {
        assert_overruns(&format!("{setup} for _ = 1, 200 do local _ = {work} end"));
    }
    assert!(fault("table.move({}, 1e18, -2, 1)").message.contains("out of range"));
}

#[test]
fn charged_functions_keep_their_results() {
    for truth in [
        "select(2, ('a.b'):find('.', 1, true)) == 2",
        "('k=v'):match('=(.)') == 'v'",
        "('aba'):gsub('a', 'x', 1) == 'xba'",
        "('a b'):gmatch('%a')() == 'a'",
        "#('a,b'):split() == 2",
        "('abc'):sub(-2) == 'bc' and ('ab'):rep(2) == 'abab' and ('a'):byte() == 97",
        "table.concat({ 1, 2 }, '-') == '1-2' and table.concat({}) == ''",
        "table.remove({ 1, 2 }) == 2 and table.remove({ 1, 2 }, 1) == 1",
        "table.find({ 5, 6 }, 6) == 2 and table.clone({ a = 1 }).a == 1",
        "table.move({ 1, 2 }, 1, 2, 2)[3] == 2 and select('#', unpack({}, 1, 3)) == 3",
        "utf8.len('é') == 1 and bit32.band(6, 3) == 2 and math.clamp(5, 0, 2) == 2",
        "select(2, xpcall(error, function(e) return e .. '!' end, 'x', 0)) == 'x!'",
        "math.max('3', 2) == 3 and string.char(104, '105') == 'hi' and utf8.char(233) == 'é'",
        "select(3, pcall(function(...) return ... end, 1, 2)) == 2",
    ] {
        assert!(eval::<bool>(&format!("return {truth}")), "{truth}");
    }
}

#[test]
fn the_count_does_not_depend_on_earlier_calls() {
    let sandbox = hook(
        "local t = {}
         for i = 1, 1500 do
           t[tostring(i) .. string.char(65 + i % 26) .. string.sub('abcdef', i % 6)] = { i }
           t.last = { table.unpack(table.create(i % 90, 0)) }
         end
         for _ in pairs(t) do end
         next(t, next(t, next(t)))
         setmetatable(t, {})",
    );
    let counts: Vec<u64> =
        (0..8).map(|_| call::<()>(&sandbox).map(|()| sandbox.steps_used()).unwrap()).collect();
    assert_eq!(counts, [counts[0]; 8]);
}

#[test]
fn an_overrun_that_rust_ignores_still_fails_only_that_run() {
    let sandbox = hook_with("", SMALL);
    assert!(sandbox.run(|| Ok(sandbox.budget().charge(u64::MAX).is_err())).is_err());
    assert_eq!(call(&sandbox), Ok(()));
}

#[test]
fn running_out_of_memory_cannot_be_caught_and_spares_the_next_call() {
    let grow = "function() local s = 'x' while true do s = s .. s end end";
    for body in [format!("({grow})()"), format!("pcall({grow})"), format!("xpcall({grow}, type)")] {
        let sandbox = hook_with(&format!("if ... then return #('x'):rep(9999) end; {body}"), SMALL);
        let error = call::<()>(&sandbox).unwrap_err();
        assert!(error.machine_dependent && error.message.contains("memory"), "{error}");
        assert_eq!((error.pack.as_str(), error.line), ("game", Some(1)));
        let function = sandbox.function("game", "main", "hook").unwrap();
        assert_eq!(sandbox.call(&function, true), Ok(9999));
    }
}

#[test]
fn garbage_is_collected_within_a_call_and_while_loading() {
    // 45 MB of strings, of which one is alive at a time.
    let body = "local _, s = setmetatable({}, {}), '' for _ = 1, 3000 do s ..= '0123456789' end";
    assert_eq!(call(&hook_with(&format!("{body} return #s"), SMALL)), Ok(30_000));
    assert!(load_with(body, SMALL).is_ok());
}

#[test]
fn next_searches_only_when_it_must() {
    let steps_each = |table: &str, body: &str| {
        let fill = format!("local t = {{}} for i = 1, 2000 do t[{table}] = i end");
        let [idle, busy] = ["", body].map(|body| {
            let sandbox = hook(&format!("{fill} {body}"));
            call::<()>(&sandbox).unwrap();
            sandbox.steps_used()
        });
        (busy - idle) / 2000
    };
    let walk = "local k = next(t) while k do k = next(t, k) end";
    for (table, body) in [
        ("i", "while next(t) do table.remove(t) end"),
        ("i", "repeat local k = next(t) t[#t] = nil until not k"),
        ("i", walk),
        ("'k' .. i", walk),
        ("setmetatable({}, {})", walk),
        ("'k' .. i", "for _ = 1, 2000 do if next(t) == nil or not next(t) then break end end"),
    ] {
        assert!(steps_each(table, body) <= 30, "{table}: {body}");
    }
    // The least of 2,000 keys costs a step for every 16.
    assert!(steps_each("'k' .. i", "for _ = 1, 2000 do local _ = next(t) end") >= 125);
}

#[test]
fn loading_has_a_budget_too() {
    let errors = load_with("\nwhile true do end", SMALL).err().unwrap();
    assert_eq!((errors[0].line, errors[0].message.contains("steps")), (Some(2), true));
}

#[test]
fn garbage_is_collected_even_if_it_comes_in_a_few_large_pieces() {
    let text =
        "local s = ('x'):rep(1e5) return { hook = function(n) return #(s .. s .. s .. n) end }";
    let sandbox = load_with(text, Limits { memory: 2 << 20, ..SMALL }).unwrap();
    let function = sandbox.function("game", "main", "hook").unwrap();
    for number in 100..400 {
        assert_eq!(sandbox.call(&function, number), Ok(300_003));
    }
}
