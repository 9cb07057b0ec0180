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
        "local x = 1\nx ^= 2",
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
        " ".repeat((4 << 20) + 1),
    ] {
        assert_eq!(refusal(&text).file, "game/scripts/main.lua");
    }
    assert!(load(&nest("{", "}", 100)).is_ok());
    assert!(load(&format!("local a = 1 return a{}", " + a".repeat(900))).is_ok());
    assert!(load(&format!("local t = {{}} {}", "table.insert(t, 1 + 1)\n".repeat(3000))).is_ok());
}
