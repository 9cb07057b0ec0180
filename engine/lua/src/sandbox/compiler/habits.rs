//! What other Luas have and the sandbox lacks, and what to write in its place.

use super::tokens::{Kind, Token};

/// What to write in place of a global, or of a member of a library.
pub(crate) fn advice_on(name: &str) -> Option<&'static str> {
    Some(match name {
        "math.tointeger" => "Luau has no separate integers: write `math.floor(x)`",
        "math.type" => {
            "Luau has no separate integers: `x % 1 == 0` tells whether a number is whole"
        }
        "math.maxinteger" => "Luau has no separate integers: write `math.huge` or `2 ^ 53`",
        "math.mininteger" => "Luau has no separate integers: write `-math.huge` or `-2 ^ 53`",
        "math.ult" => "Luau has no separate integers: compare with `<`",
        "math.lerp" => "write `a + (b - a) * t`",
        "math.randomseed" => "`math.random` follows the match's seed, so leave this out",
        "string.pack" | "string.packsize" | "string.unpack" => {
            "write bytes with `string.char`, and read them with `string.byte`"
        }
        "table.foreach" | "table.foreachi" => "write a `for` loop",
        "load" | "loadstring" | "loadfile" | "dofile" | "package" | "module" => {
            "put the code in a file under `scripts/`, and `require` it"
        }
        "_G" | "_ENV" | "getfenv" | "setfenv" => {
            "name a global directly, share code with `require`, and keep what changes in `ctx.state`"
        }
        "collectgarbage" | "gcinfo" => "the engine collects garbage by itself, so leave this out",
        "os" => "a script has no clock but `ctx.tick`",
        "io" => "write with `print`, and keep data in a module or in a definition's `data`",
        "coroutine" => "a call runs to its end: keep how far it has got in `ctx.state`",
        "bit" => "write `bit32`",
        _ => return None,
    })
}

/// Likewise, as a message by itself.
pub(super) fn absence(name: &str) -> Option<String> {
    advice_on(name).map(|advice| format!("the sandbox has no `{name}`: {advice}"))
}

/// The first line and the message of each thing that looks like Lua 5.3 or 5.4, in a script that Luau
/// has refused. `None` unless such syntax is on the line where it did.
pub(super) fn find(tokens: &[Token], refused_line: u32) -> Option<Vec<(u32, String)>> {
    let (mut found, mut is_cause) = (Vec::new(), false);
    let has_own_load = tokens
        .windows(2)
        .any(|pair| matches!((pair[0].text, pair[1].text), ("local" | "function", "load")));
    for line in tokens.chunk_by(|a, b| a.line == b.line) {
        let (number, mut open_angles) = (line[0].line, 0_u32);
        for at in 0..line.len() {
            let (before, rest) = (line[..at].last(), &line[at..]);
            let foreign = syntax(before, rest, number == refused_line, open_angles > 0);
            is_cause |= foreign.is_some() && number == refused_line;
            if let Some(message) =
                foreign.map(String::from).or_else(|| library(before, rest, has_own_load))
                && !found.iter().any(|(_, known)| *known == message)
            {
                found.push((number, message));
            }
            match rest[0].text {
                "<" if before.is_some_and(|it| it.kind == Kind::Word)
                    && rest.get(1).is_some_and(|it| it.text != "<") =>
                {
                    open_angles += 1
                }
                ">" => open_angles = open_angles.saturating_sub(1),
                _ => {}
            }
        }
    }
    is_cause.then_some(found)
}

/// Luau's types also use `&`, `|`, `<<` and `>>`. So those count as operators only beside a number,
/// or on the line that is in error.
fn syntax(
    before: Option<&Token>,
    rest: &[Token],
    is_refused: bool,
    in_angles: bool,
) -> Option<&'static str> {
    let text = |index: usize| rest.get(index).map_or("", |token| token.text);
    let is_number = |text: &str| text.starts_with(|first: char| first.is_ascii_digit());
    let is_operator = |width: usize| {
        is_refused || is_number(text(width)) || before.is_some_and(|it| is_number(it.text))
    };
    let is_name = |index: usize| rest.get(index).is_some_and(|token| token.kind == Kind::Word);
    Some(match (text(0), text(1), text(2)) {
        ("goto", ..) if is_name(1) => {
            "Luau has no `goto`: write `continue` for the next turn of a loop, or else `break` or `return`"
        }
        ("::", _, "::") if is_name(1) => {
            "Luau has no labels: remove this one, and write `continue` in place of its `goto`"
        }
        ("<", "const" | "close", ">" | ">=") => {
            "Luau has no `<const>` or `<close>`: write a plain `local`"
        }
        ("<", "<", _) if is_operator(2) => "Luau has no `<<`: write `bit32.lshift(a, b)`",
        (">", ">", _) if is_operator(2) && !in_angles => {
            "Luau has no `>>`: write `bit32.rshift(a, b)`"
        }
        ("&", "&", _) => "Lua has no `&&`: write `and`",
        ("|", "|", _) => "Lua has no `||`: write `or`",
        (mark @ ("&" | "|"), ..) if before.is_some_and(|it| it.text == mark) => return None,
        ("&", ..) if is_operator(1) => "Luau has no operator `&`: write `bit32.band(a, b)`",
        ("|", ..) if is_operator(1) => "Luau has no operator `|`: write `bit32.bor(a, b)`",
        ("~", ..) => "Luau has no `~`: write `bit32.bxor(a, b)`, or `bit32.bnot(a)`",
        _ => return None,
    })
}

fn library(before: Option<&Token>, rest: &[Token], has_own_load: bool) -> Option<String> {
    let name = match (rest[0].text, rest.get(1).map(|token| token.text)) {
        _ if before.is_some_and(|token| token.kind == Kind::Member) => return None,
        (library @ ("math" | "string" | "table"), Some(".")) => {
            format!("{library}.{}", rest.get(2)?.text)
        }
        ("load", Some("(")) if !has_own_load => "load".to_owned(),
        // Any other name could well be a local.
        (name @ ("_G" | "_ENV" | "collectgarbage"), _) => name.to_owned(),
        _ => return None,
    };
    absence(&name)
}
