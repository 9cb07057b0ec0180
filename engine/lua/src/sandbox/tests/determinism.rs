use std::sync::mpsc;

use mlua::AnyUserData;

use super::*;
use crate::sandbox::{Exports, GUEST, GuestGlobals};

fn keys(table: &str, header: &str) -> String {
    eval(&format!(
        "local t, seen = {table}, {{}}
         for k in {header} do seen[#seen + 1] = tostring(k) end
         return table.concat(seen, ' ')"
    ))
}

#[test]
fn every_way_to_iterate_is_sorted() {
    let by_next = "function(_, k) return next(t, k) end";
    for header in ["pairs(t)", "t", "(t)", "next, t", by_next] {
        let mixed = "{ b = 1, a = 1, [2] = 1, [-1.5] = 1, [true] = 1, [false] = 1, 1 }";
        assert_eq!(keys(mixed, header), "false true -1.5 1 2 a b", "{header}");
        assert_eq!(keys("{ z = 1, y = 1, ab = 1, B = 1 }", header), "B ab y z", "{header}");
        assert_eq!(keys("{ [3] = 1, [2] = 1, [1] = false }", header), "1 2 3", "{header}");
        assert_eq!(keys("{ 1, nil, 3, [9] = 1 }", header), "1 3 9", "{header}");
        assert_eq!(keys("{}", header), "", "{header}");
    }
}

#[test]
fn a_shadowed_ipairs_cannot_hand_over_a_bare_table() {
    let table = "{ z = 1, y = 1, x = 1, w = 1 }";
    let body = format!(
        "local function ipairs(t) return t end
         local seen = '' for k in ipairs({table}) do seen = seen .. k end return seen"
    );
    assert_eq!(eval::<String>(&body), "wxyz");
}

#[test]
fn entries_may_be_cleared_during_a_loop() {
    let body = "local t, seen = { 1, 2, 3 }, ''
                for k in pairs(t) do t[2] = nil seen = seen .. k end return seen";
    assert_eq!(eval::<String>(body), "13");
    let body = "local t, seen = { 1, a = 1, [false] = 1 }, '' local k = next(t)
                while k ~= nil do t[k] = nil seen = seen .. tostring(k) k = next(t, k) end
                return seen";
    assert_eq!(eval::<String>(body), "false1a");
}

#[test]
fn keys_without_an_order_are_refused() {
    for body in ["pairs({ [{}] = 1 })", "next({ [type] = 1 })", "for _ in { 1, [{}] = 1 } do end"] {
        assert!(fault(body).message.contains("repeatable order"), "{body}");
    }
}

#[test]
fn handles_follow_the_hosts_order() {
    let sandbox = hook(
        "local t, seen = { a = 'a' }, ''
         for i, handle in ipairs({ ... }) do t[handle] = i end
         for _, v in pairs(t) do seen = seen .. v end return seen",
    );
    let function = sandbox.function("game", "main", "hook").unwrap();
    let walk = |ranks: [u64; 3]| {
        let [a, b, c] = ranks.map(|rank| sandbox.lua().create_any_userdata(rank).unwrap());
        sandbox.call::<String>(&function, (a, b, c)).ok()
    };
    assert_eq!(walk([3, 1, 2]), None);
    sandbox.set_key_order(|handle: &AnyUserData| handle.borrow::<u64>().ok().map(|rank| *rank));
    assert_eq!(walk([u64::MAX, 1, u64::MAX - 1]).as_deref(), Some("a231"));
    assert_eq!(walk([1, 1, 2]), None);
}

#[test]
fn no_text_holds_an_address() {
    let named = "setmetatable({}, { __tostring = function() return 'imp' end })";
    for (value, text) in [("{}", "table"), ("type", "function"), (named, "imp"), ("nil", "nil")] {
        for form in ["tostring(v)", "('%*'):format(v)", "string.format('%s', v)", "`{v}`"] {
            assert_eq!(eval::<String>(&format!("local v = {value} return {form}")), text, "{form}");
        }
    }
    assert_eq!(eval::<String>("return ('%f %f %d'):format(0 / 0, -(0 / 0), 3)"), "nan nan 3");
}

#[test]
fn transcendental_functions_come_from_libm() {
    type Expected = fn(f64) -> f64;
    let cases: [(&str, Expected); 14] = [
        ("math.sin(x)", libm::sin),
        ("math.cos(x)", libm::cos),
        ("math.tan(x)", libm::tan),
        ("math.asin(x)", libm::asin),
        ("math.acos(x)", libm::acos),
        ("math.atan(x)", libm::atan),
        ("math.sinh(x)", libm::sinh),
        ("math.tanh(x)", libm::tanh),
        ("math.exp(x)", libm::exp),
        ("math.log(x)", libm::log),
        ("math.log10(x)", libm::log10),
        ("math.atan2(x, 0.3)", |x| libm::atan2(x, 0.3)),
        ("math.pow(x, 1.7)", |x| libm::pow(x, 1.7)),
        ("x ^ 1.7", |x| libm::pow(x, 1.7)),
    ];
    for (formula, expected) in cases {
        let sandbox = hook(&format!("local x = ... return {formula}"));
        let function = sandbox.function("game", "main", "hook").unwrap();
        for x in (1..1000).map(|step| f64::from(step) / 1000.0) {
            assert_eq!(sandbox.call(&function, x), Ok(expected(x)), "{formula} at {x}");
        }
    }
}

/// The C libraries of Windows get these wrong.
#[test]
fn rounding_and_splitting_are_exact() {
    for (call, expected) in [
        ("math.round(0.49999999999999994)", "0"),
        ("select(2, pcall(math.round, 0.49999999999999994))", "0"),
        ("math.round(-2.5)", "-3"),
        ("math.modf(3.75)", "3 0.75"),
        ("math.modf(-math.huge)", "-inf -0"),
    ] {
        let joined = format!("return table.concat({{ {call} }}, ' ')");
        assert_eq!(eval::<String>(&joined), expected, "{call}");
    }
}

#[test]
fn what_reveals_the_machine_is_gone() {
    let names = "os debug coroutine buffer vector _G gcinfo collectgarbage getfenv setfenv \
                 loadstring load newproxy math.randomseed math.noise table.foreach string.pack";
    for name in names.split(' ') {
        assert!(eval::<bool>(&format!("return {name} == nil")), "{name}");
    }
    for builtin in ["vector.create(1, 2, 3)", "math.lerp(1, 2, 0.5)"] {
        assert!(fault(&format!("return {builtin}")).message.contains("nil"), "{builtin}");
    }
}

#[test]
fn a_weak_table_loses_nothing() {
    let churn = "for _ = 1, 1e5 do local _ = { 1, 2, 3 } end return t[1] ~= nil";
    for weak in [
        "local t = setmetatable({ {} }, { __mode = 'v' })",
        "local mt = {} local t = setmetatable({ {} }, mt) mt.__mode = 'v'",
        "local t = setmetatable({ {} }, { [('__MODE'):lower()] = 'v', ['^_mode'] = 'v' })",
    ] {
        assert!(eval::<bool>(&format!("{weak} {churn}")), "{weak}");
        let kept = load(&format!("{weak} return {{ hook = function() {churn} end }}")).unwrap();
        assert_eq!(call(&kept), Ok(true), "{weak}");
    }
}

#[test]
fn next_follows_the_order_of_pairs_in_a_large_table() {
    let body = "local t = { [true] = 1, [-1] = 1, [0.5] = 1, [70.5] = 1 }
                for i = 1, 100 do t[i], t['k' .. i], t[i + 1000] = 1, 1, 1 end
                t[50] = nil
                local k, count = nil, 0
                for expected in pairs(t) do
                  k = next(t, k)
                  assert(k == expected)
                  count += 1
                  if count % 3 == 0 then t[k] = nil end
                end
                return count, next(t, k)";
    assert_eq!(eval::<(u32, Option<bool>)>(body), (303, None));
}

#[test]
fn a_guest_that_names_a_global_after_a_builtin_gains_nothing() {
    let text = "function lerp() end function hook() return math.lerp(0, 1, 0.5) end";
    let program = Program::compile([], Dependencies::new()).unwrap();
    let program = program.with_guests(vec![source("", "main", text)], &[], &mut Default::default());
    let globals = |lua: &mlua::Lua, _: &Exports| {
        Ok(Some(GuestGlobals { globals: lua.create_table()?, modules: None }))
    };
    let sandbox =
        Sandbox::with_guests(&program.unwrap(), Limits::default(), |_, _| Ok(()), globals);
    let sandbox = sandbox.unwrap();
    let result = sandbox.call::<f64>(&sandbox.function(GUEST, "main", "hook").unwrap(), ());
    assert!(result.unwrap_err().message.contains("nil"));
}

#[test]
fn random_numbers_come_from_the_host() {
    let sandbox = hook("return math.random(6), math.random(-2, 3), math.random()");
    sandbox.set_random(|low, high| Ok(low + (high - low + 1) / 2));
    assert_eq!(call(&sandbox), Ok((4, 1, 0.5)));
    for bounds in ["0", "2, 1", "1.5", "1 / 0", "0 / 0"] {
        let sandbox = hook(&format!("math.random({bounds})"));
        sandbox.set_random(|low, _| Ok(low));
        assert!(call::<()>(&sandbox).is_err(), "{bounds}");
    }
    assert!(refusal("return math.random(6)").message.contains("while a module loads"));
}

#[test]
fn print_goes_to_the_host() {
    let sandbox = hook("print('a', nil, {}, 1.5)");
    let (sender, lines) = mpsc::channel();
    sandbox.set_print(move |line| sender.send(line.to_owned()).map_err(mlua::Error::external));
    call::<()>(&sandbox).unwrap();
    assert_eq!(lines.try_iter().collect::<Vec<_>>(), ["a\tnil\ttable\t1.5"]);
}
