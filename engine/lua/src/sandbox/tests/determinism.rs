use std::sync::mpsc;

use mlua::AnyUserData;

use super::*;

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
fn tables_cannot_be_made_weak() {
    assert!(fault("setmetatable({}, { __mode = 'v' })").message.contains("weak"));
    let late = "local mt = {} local t = setmetatable({ {} }, mt) mt.__mode = 'v' ";
    assert!(refusal(&format!("{late} return t")).message.contains("weak"));
    let churn = "for _ = 1, 1e5 do local _ = { 1, 2, 3 } end return t[1] ~= nil";
    assert!(eval::<bool>(&format!("{late} {churn}")));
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
