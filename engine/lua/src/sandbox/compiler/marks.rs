//! The two changes that are made to a script's text. Each replaces one token, within its line, so
//! neither needs to know where an expression starts or ends.
//!
//! - Luau works out `a % b` and `a ^ b` as it compiles if both are constants, with the machine's own
//!   arithmetic. So they become `a % OPERAND % b` and `a ^ OPERAND ^ b`, which group as before, and
//!   [`super::patch`] takes the extra operation out of the bytecode.
//! - `next(t)` must find the least key. Where the script only asks whether there is one, a helper
//!   swaps `next` for a function that need not look.

use super::tokens::{Kind, Token};
use crate::sandbox::{ScriptError, Source};

/// Starts the names of the helpers, which a script must not shadow.
const RESERVED: &str = "__quarrel";

/// A global that is never read.
pub(super) const OPERAND: &str = "__quarrel_operand";

/// `bare` with its marks, or `None` if it needs none. It must be the text of just these tokens.
pub(super) fn add(
    source: &Source,
    bare: &str,
    tokens: &[Token],
) -> Result<Option<String>, ScriptError> {
    if let Some(token) = tokens.iter().find(|token| token.text.starts_with(RESERVED)) {
        let message = format!("names that start with `{RESERVED}` are reserved");
        return Err(ScriptError::at(source, Some(token.line), message));
    }
    let tests = tests_of_next(tokens);
    let (mut text, mut copied) = (String::new(), 0);
    for (at, token) in tokens.iter().enumerate() {
        let replacement: &[&str] = match token.text {
            "%" if starts_with_power_of_two(&tokens[at + 1..]) => continue,
            "%" | "^" => &[token.text, OPERAND, token.text],
            "next" if tests.binary_search(&at).is_ok() => &["__quarrel_for_test(next)"],
            _ => continue,
        };
        text.push_str(&bare[copied..token.start]);
        text.extend(replacement.iter().copied());
        copied = token.start + token.text.len();
    }
    Ok((copied > 0).then(|| text + &bare[copied..]))
}

/// A product with a power of two is exact, so such a remainder is the same on every machine.
fn starts_with_power_of_two(tokens: &[Token]) -> bool {
    tokens.first().is_some_and(|token| token.text.parse().is_ok_and(u32::is_power_of_two))
        && tokens.get(1).is_none_or(|token| token.text != "^")
}

/// The sorted indices of each `next` whose result is only told from nil or false.
fn tests_of_next(tokens: &[Token]) -> Vec<usize> {
    let mut found = Vec::new();
    // For each open bracket: where it is, and whether it stands directly in a condition.
    let (mut open, mut in_condition) = (Vec::new(), false);
    for (at, token) in tokens.iter().enumerate() {
        match token.kind {
            Kind::Open => open.push((at, std::mem::take(&mut in_condition))),
            Kind::Break => in_condition = matches!(token.text, "if" | "elseif" | "while"),
            Kind::Close => {
                let Some((start, was_in_condition)) = open.pop() else { continue };
                in_condition = was_in_condition;
                if let [.., before, name, bracket] = &tokens[..=start]
                    && (name.text, bracket.text) == ("next", "(")
                    && is_only_tested(before, &tokens[at + 1..], in_condition)
                {
                    found.push(start - 1);
                }
            }
            _ => {}
        }
    }
    found.sort_unstable();
    found
}

/// Whether a call with these tokens around it is surely only tested.
fn is_only_tested(before: &Token, after: &[Token], in_condition: bool) -> bool {
    let text = |index: usize| after.get(index).map_or("", |token| token.text);
    let ends_operand = |index: usize| {
        let kind = after.get(index).map(|token| token.kind);
        matches!(kind, None | Some(Kind::Break | Kind::Close | Kind::Word))
            || matches!(text(index), "and" | "or")
    };
    match before.text {
        "not" => ends_operand(0),
        "if" | "elseif" | "while" | "until" | "and" | "or" | "return" | "(" | "=" | "," => {
            match text(0) {
                "and" => true,
                "then" | "do" | "or" => in_condition,
                "==" | "~=" => text(1) == "nil" && ends_operand(2),
                _ => false,
            }
        }
        _ => false,
    }
}
