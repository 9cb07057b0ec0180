//! Finds where each token ends, by the rules of Luau's `Lexer.cpp`. It judges nothing: a malformed
//! string or number is a token like any other, and Luau's parser reports it.

use super::tokens::{Kind, Token};

/// The marks of several characters, longest first.
const MARKS: [&str; 17] = [
    "...", "..=", "//=", "..", "//", "::", "->", "==", "~=", "<=", ">=", "+=", "-=", "*=", "/=",
    "%=", "^=",
];

/// The tokens of a script, without its comments and spaces.
pub(super) fn split(text: &str) -> Vec<Token<'_>> {
    let (mut tokens, mut braces) = (Vec::new(), Vec::new());
    let mut start = if text.starts_with("#!") { line_length(text) } else { 0 };
    let mut line = 1;
    while start < text.len() {
        let (length, kind) = first_token(&text[start..], &mut braces);
        let text = &text[start..start + length];
        tokens.extend(kind.map(|kind| Token { kind, text, start, line }));
        line += text.bytes().filter(|&byte| byte == b'\n').count() as u32;
        start += length;
    }
    tokens
}

/// The length of what `rest` starts with, and its kind unless it is a comment or a space. `braces`
/// says of each open brace whether it belongs to a backtick string.
fn first_token(rest: &str, braces: &mut Vec<bool>) -> (usize, Option<Kind>) {
    let bytes = rest.as_bytes();
    if is_space(&bytes[0]) {
        return (skip(bytes, 0, is_space), None);
    }
    if let Some(comment) = rest.strip_prefix("--") {
        return match long_brackets(comment) {
            Some((length, true)) => (2 + length, None),
            Some((length, false)) => (2 + length, Some(Kind::Break)),
            None => (line_length(rest), None),
        };
    }
    let (length, kind) = match bytes {
        [quote @ (b'"' | b'\''), ..] => (string(bytes, *quote), Kind::String),
        [b'`', ..] => backtick_piece(bytes, braces, [Kind::Open, Kind::String]),
        [b'{', ..] => {
            braces.push(false);
            (1, Kind::Open)
        }
        [b'}', ..] => match braces.pop() {
            Some(true) => backtick_piece(bytes, braces, [Kind::Break, Kind::Close]),
            _ => (1, Kind::Close),
        },
        [b'[', ..] => long_brackets(rest).map_or((1, Kind::Open), |it| (it.0, Kind::String)),
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => (number(bytes), Kind::Word),
        [first, ..] if is_in_name(first) => {
            let length = skip(bytes, 0, is_in_name);
            (length, kind_of_word(&rest[..length]))
        }
        _ => {
            let known = MARKS.into_iter().find(|mark| rest.starts_with(mark));
            let mark = known.unwrap_or(&rest[..rest.ceil_char_boundary(1)]);
            (mark.len(), kind_of_mark(mark))
        }
    };
    (length, Some(kind))
}

fn kind_of_word(word: &str) -> Kind {
    match word {
        "and" | "not" | "or" => Kind::Operator,
        "break" | "do" | "else" | "elseif" | "end" | "for" | "function" | "if" | "in" | "local"
        | "repeat" | "return" | "then" | "until" | "while" => Kind::Break,
        _ => Kind::Word,
    }
}

fn kind_of_mark(mark: &str) -> Kind {
    match mark {
        "..." => Kind::Word,
        "(" => Kind::Open,
        ")" | "]" => Kind::Close,
        "." | ":" | "::" => Kind::Member,
        "+" | "-" | "*" | "/" | "//" | "%" | "^" | ".." | "#" | "==" | "~=" | "<" | "<=" | ">"
        | ">=" => Kind::Operator,
        _ => Kind::Break,
    }
}

fn is_space(byte: &u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

fn is_in_name(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || *byte == b'_'
}

/// The first offset from `start` on whose byte does not belong.
fn skip(bytes: &[u8], start: usize, belongs: impl Fn(&u8) -> bool) -> usize {
    start + bytes[start..].iter().take_while(|byte| belongs(byte)).count()
}

fn line_length(rest: &str) -> usize {
    rest.find('\n').unwrap_or(rest.len())
}

fn number(bytes: &[u8]) -> usize {
    let digits = skip(bytes, 0, |byte| matches!(byte, b'0'..=b'9' | b'.' | b'_'));
    let is_signed = matches!(bytes[digits..], [b'e' | b'E', b'+' | b'-', ..]);
    skip(bytes, if is_signed { digits + 2 } else { digits }, is_in_name)
}

/// If `rest` starts as `[==[` does: the length up to the matching `]==]`, and whether there is one.
fn long_brackets(rest: &str) -> Option<(usize, bool)> {
    let after_first = rest.strip_prefix('[')?;
    let level = skip(after_first.as_bytes(), 0, |&byte| byte == b'=');
    let inside = after_first[level..].strip_prefix('[')?;
    Some(match inside.find(&format!("]{}]", &after_first[..level])) {
        Some(length) => (length + 2 * (level + 2), true),
        None => (rest.len(), false),
    })
}

/// The length of a string, or of a piece of one in backticks, with both of its delimiters.
fn string(bytes: &[u8], quote: u8) -> usize {
    let mut at = 1;
    loop {
        at = match &bytes[at..] {
            [] | [b'\n' | b'\r', ..] => return at,
            [byte, ..] if *byte == quote || (quote == b'`' && *byte == b'{') => return at + 1,
            [b'\\', b'z', ..] => skip(bytes, at + 2, is_space),
            [b'\\', b'u', b'{', ..] | [b'\\', b'\r', b'\n', ..] => at + 3,
            [b'\\', _, ..] => at + 2,
            _ => at + 1,
        };
    }
}

/// `kinds` are those of a piece that an expression follows, and of one that ends the string.
fn backtick_piece(bytes: &[u8], braces: &mut Vec<bool>, kinds: [Kind; 2]) -> (usize, Kind) {
    let length = string(bytes, b'`');
    if bytes[length - 1] != b'{' {
        return (length, kinds[1]);
    }
    braces.push(true);
    (length, kinds[0])
}
