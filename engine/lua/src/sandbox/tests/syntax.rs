use super::*;

#[test]
fn rewritten_operators_keep_their_precedence() {
    let setup = "local a, t = 2, { n = 3, 7 } local function f(x) return x, 9 end";
    for (expression, value) in [
        ("a ^ 3 ^ a", 512.0),
        ("-a ^ 2", -4.0),
        ("a ^ -1 * 4", 2.0),
        ("a ^ -a ^ 2", 0.0625),
        ("1 + t.n ^ f(a) * 2", 19.0),
        ("(a + 1) ^ #t", 3.0),
        ("-t[1] % t.n", 2.0),
        ("a * 7 % 5 * 3", 12.0),
        ("20 - 17 % 10 % 5 - 1", 17.0),
        ("t.n ^ 2 % 5 ^ 1", 4.0),
        ("19 % 2 ^ 3", 3.0),
        ("19 % 4 % 5 ^ a % 2", 1.0),
        ("5.5 % -a", -0.5),
        ("f(7 % t.n) ^ f { 5 % 3 }[1]", 1.0),
        ("#'é%^' % 3 -- a ^ b", 1.0),
        ("7 --[[ é ]] % -- ü\n 5", 2.0),
        ("'7' % '5' + '2' ^ 3", 10.0),
        ("tonumber(`{7 % 5}{a ^ 3}`)", 28.0),
        ("if a % 3 == 2 then a ^ 3 else a % 5", 8.0),
        ("(a :: number) ^ 3 // 3", 2.0),
        ("setmetatable({}, { __pow = function(_, y) return y end }) ^ 5", 5.0),
    ] {
        assert_eq!(eval::<f64>(&format!("{setup} return {expression}")), value, "{expression}");
    }
    assert_eq!(eval::<f64>("local a = 7 % 5 a = a ^ 3 type(a) return a % 5"), 3.0);
    assert!(load("return 7 % 5 -- the end").is_ok());
}

/// Checks that a function's body returns the same text here as in Luau with no sandbox.
fn assert_as_in_luau(luau: &mlua::Lua, body: &str) {
    let body = format!("return tostring((function() {body}\nend)())");
    assert_eq!(eval::<String>(&body), luau.load(&body).eval::<String>().expect(&body), "{body}");
}

/// `o` writes down what is done to it, so that a result shows how its expression was grouped.
const WITNESS: &str = "local mt = { __tostring = function(it) return it.text end }
    local function witness(text) return setmetatable({ text = text }, mt) end
    for _, op in { 'add', 'mul', 'idiv', 'mod', 'pow', 'concat', 'unm' } do
      mt['__' .. op] = function(a, b) return witness(`{op}({a}, {b})`) end
    end
    local function id<T>(x: T): T return x end
    local o, n, t = witness('o'), id(7), { 5, n = 3 }";

#[test]
fn whatever_luau_accepts_means_the_same() {
    let luau = mlua::Lua::new();
    for body in [
        "n %= 4 n ^= 3 n //= 2 return n",
        "o %= n + 1 o ^= o % 3 return o",
        "local calls = 0 local function get() calls += 1 return t end
         get()[id('n')] ^= 2 get().n %= 5 return calls .. t.n",
        "local proxy = setmetatable({}, { __index = function() return 9 end, __newindex = t })
         proxy.n %= 5 return t.n",
        "return n % if t then 3 else 5 + 1",
        "return 2 ^ if not t then 3 elseif n then n % 4 else 5",
        "return id<<number>>(7) % 3 .. id<<{ [string]: (number) -> () }>>(o) ^ 2",
        "return (o :: any) % 3 :: number ^ 2 .. n :: typeof(n % 2) % 4",
        "type A<T = number> = { read x: T } | nil type function f(a) for _ in a do end end return n % 4",
        "@deprecated @native local function f(...: number): ...number return ... end return f(n) % 4",
        "const k = 9 return k % n",
        "return 'a\\z \n\n b\\\n\\65\\x41\\u{e9}\\'%^' .. \"--\\\"\" .. [==[\n]]%]=]]==]",
        "return `\\{{n % 4}\\u{41}\\`{`{({ 2 ^ 3 })[1]}`}\\z \n }%{o ^ 2}`",
        "return 0x_Ff % 0b1_01 + 1_0.5e+1 % 1e1 + .5 ^ 2 + 5. % 3 + 0XE+1 + 1E-0 % 3",
        "return n --[[ % ]] % --[==[ ]] ]==] 4 --[ ^\n ^ --\n 2",
        "local s = 0 for i, v in { 1, 2, 3 } do if i % 3 == 2 then continue end s += v end return s",
        "local continue, type, export = 7, 4, 2 continue %= type return continue ^ export",
        "for k: number, v: typeof(function() for _ in t do end end) in if n then { 8 } else t do return v end",
        "local it = setmetatable({}, { __metatable = 1, __iter = function() return next, { 4 } end })
         for _, v in it do return v end",
        "local it = setmetatable({}, { __iter = id, __call = function(_, _, k) return not k or nil end })
         for k in it do return k end",
        "for a, b, c in function(s, k) return s, k, 3 end, 1, 2 do return a .. b .. c end",
        "local function ipairs(x) return x end for _, v in ipairs({ 6 }) do return v end",
        "local function next(x) return 'own' end return next(t) and next(t)",
        "return `{next({}) == nil} {not next({ [false] = 1 })} {next({ [false] = 1 }) and 1}`",
        "if n == next({ [7] = 1 }) then return next({ [3] = 1 }) or 0 end",
        "local weak = { __index = t } weak.__index = { n = 4 } return setmetatable({}, weak).n",
        "return select(2, pcall(function() for _ in n do end end)):match('attempt.*')",
    ] {
        assert_as_in_luau(&luau, &format!("{WITNESS}\n{body}"));
    }
}

fn picker() -> impl FnMut(&[&'static str]) -> &'static str {
    let mut seed = 1_u64;
    move |from| {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        from[(seed >> 33) as usize % from.len()]
    }
}

#[test]
fn generated_strings_and_comments_end_where_luau_ends_them() {
    const PIECES: [&str; 24] = [
        "'", "\"", "`", "[[", "]]", "[=[", "]=]", "]", "--", "\n", " ", "\\", "\\z", "\\u{41}",
        "{", "}", "{7%4}", "%", "^", "..", "1", "e", "-", "é",
    ];
    const ENDS: [&str; 6] = ["'@'", "\"@\"", "`@`", "[[@]]", "1--[=[@]=]", "1@2"];
    let (luau, mut pick) = (mlua::Lua::new(), picker());
    let texts = (0..3000).map(|_| {
        let inside: String = (0..3).map(|_| pick(&PIECES)).collect();
        format!("return {}", pick(&ENDS).replace('@', &inside))
    });
    let (sound, unsound): (Vec<_>, Vec<_>) =
        texts.partition(|text| luau.load(text).into_function().is_ok());
    let results = sound.iter().map(|text| format!("select(2, pcall(function() {text}\nend)),\n"));
    let body = format!(
        "local all = {{ {} }}
         for i, it in all do all[i] = tostring(it):gsub('^.*attempt', '') end
         return table.concat(all, '|')",
        String::from_iter(results)
    );
    assert_as_in_luau(&luau, &body);

    let sources = unsound.iter().enumerate().map(|(at, text)| source("p", &at.to_string(), text));
    let mut errors = Program::compile(sources, Dependencies::new()).err().unwrap();
    errors.dedup_by(|a, b| a.file == b.file);
    assert_eq!(errors.len(), unsound.len());
}

#[test]
fn generated_expressions_are_grouped_as_luau_groups_them() {
    const OPERANDS: [&str; 8] =
        ["o", "-o", "(o % 3)", "id(o)", "o :: any", "if n then o else 2", "id<<any>>(o)", "2 ^ o"];
    const OPERATORS: [&str; 9] = ["%", "%", "^", "^", "*", "//", "+", "..", "% 4 *"];
    let (luau, mut pick) = (mlua::Lua::new(), picker());
    let mut expression = || {
        let parts = (0..5).flat_map(|_| [pick(&OPERANDS), pick(&OPERATORS)]);
        format!("tostring({} o),\n", Vec::from_iter(parts).join(" "))
    };
    let list: String = (0..300).map(|_| expression()).collect();
    assert_as_in_luau(&luau, &format!("{WITNESS} return table.concat({{ {list} }}, '\\n')"));
}

#[test]
fn constants_are_not_left_to_the_machines_arithmetic() {
    for base in (1..300).map(|step| f64::from(step) / 7.0).step_by(9) {
        let body = format!("local base = {base} return base ^ 1.7, {base} ^ 3");
        assert_eq!(eval::<(f64, f64)>(&body), (libm::pow(base, 1.7), libm::pow(base, 3.0)));
    }
}

#[test]
fn a_function_too_long_for_short_jumps_is_patched_too() {
    let filler = "t.n = t[1]\n".repeat(12_000);
    let body = format!("local t = {{ 7 }} for _, v in {{ 4 }} do t[1] %= v end\n{filler}");
    assert_eq!(eval::<i32>(&format!("{body} return t.n ^ 3")), 27);
    assert_eq!(fault(&format!("\nlocal _ = {{}} % 3 {body}")).line, Some(2));
}

#[test]
fn the_syntax_of_other_luas_is_named_with_what_to_write() {
    let text = "local a <const> = math.tointeger(1)
                local b: A<B<C>> & D = a << 1, a >> 2, a & 3, 4 | a, ~a
                goto done
                ::done::";
    let errors = load(text).err().unwrap();
    for (line, advice) in [
        (1, "plain `local`"),
        (1, "math.floor"),
        (2, "bit32.lshift"),
        (2, "bit32.rshift"),
        (2, "bit32.band"),
        (2, "bit32.bor"),
        (2, "bit32.bnot"),
        (3, "no `goto`: write `continue`"),
        (4, "no labels"),
    ] {
        let is_named = |it: &ScriptError| it.line == Some(line) && it.message.contains(advice);
        assert!(errors.iter().any(is_named), "{advice}: {errors:?}");
    }
    assert_eq!(errors.len(), 9);
    assert!(refusal("local a, b return a && b").message.contains("`and`"));
    assert!(refusal("type A = B & C\nlocal = 1").message.starts_with("Expected"));
}

#[test]
fn the_product_inside_a_remainder_is_rounded() {
    // 10 * 0.1 rounds to 1. Fused, the remainder would be a little below zero.
    assert_eq!(eval::<f64>("return 1 % 0.1"), 0.0);
}

#[test]
fn loops_nest_inside_loop_headers() {
    let body = "local sum = 0
                for _, v in (function() for _, w in { 5 } do return { w, 7 % w } end end)() do
                  while v > 0 do do v = v - 1 end sum = sum + 1 end
                end return sum";
    assert_eq!(eval::<i32>(body), 7);
}

#[test]
fn rewriting_keeps_line_numbers() {
    assert_eq!(fault("for _ in\n{ 2 ^\n3 %\n5 }\ndo\nerror('x') end").line, Some(6));
}

#[test]
fn bad_syntax_is_refused_with_its_line() {
    for text in [
        "\nlocal x = 1 +",
        "\nlocal x = 'open",
        "\nlocal x = `open {",
        "\nlocal é = 1",
        "\nreturn % 3",
        "\n)",
        "\n\0",
        "local x = 1\n-- \0\nreturn x",
        "local x = 1\n-- \0\n(^ 2)",
        "local x = 1\nx ^^= 2",
        "\n--[[ open",
        "\nlocal __quarrel_pow",
    ] {
        assert_eq!(refusal(text).line, Some(2), "{text}");
    }
    assert_eq!(refusal("\u{1b}Lua").line, Some(1));
}

#[test]
fn deep_or_huge_source_is_refused() {
    let nest = |open: &str, close: &str, depth| {
        format!("local a return {}a{}", open.repeat(depth), close.repeat(depth))
    };
    let chain = " + a".repeat(400);
    for text in [
        nest("(", ")", 20_000),
        nest("{", "}", 20_000),
        nest("- ", "", 20_000),
        nest("", " .. a", 20_000),
        nest("", " ^ a", 20_000),
        nest("", ".a", 20_000),
        nest("", "()", 20_000),
        nest("", "''", 20_000),
        nest("`{", "}`", 20_000),
        nest("function() return ", " end", 20_000),
        nest("(", &format!("{chain})"), 200),
        nest("function() return ", &format!(" end{chain}"), 200),
        "do ".repeat(20_000),
        format!("local a {}", "a=a%a%a%a ".repeat(2000)),
        " ".repeat((4 << 20) + 1),
    ] {
        assert_eq!(refusal(&text).file, "game/scripts/main.lua");
    }
    assert!(load(&nest("{", "}", 100)).is_ok());
    assert!(load(&format!("local a = 1 return a{}", " + a".repeat(900))).is_ok());
    assert!(load(&format!("local t = {{}} {}", "table.insert(t, 1 + 1)\n".repeat(3000))).is_ok());
}
