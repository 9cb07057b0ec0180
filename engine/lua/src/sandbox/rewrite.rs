//! Replaces the syntax whose result differs between machines with calls into the library.
//!
//! - `a ^ b` uses the C library's `pow`.
//! - `a % b` is a product and a difference, which some C++ compilers fuse.
//! - `for k, v in t do` walks the table in the order of its memory.
//!
//! Text is only added within lines, so line numbers hold. Backtick strings need no rewrite: Luau
//! compiles them to a call of `string.format`, which the library replaces.

use std::mem;

use super::error::ScriptError;
use super::program::Source;
use super::tokens::{Kind, Token};

/// Starts the names of the helpers, which a script must not shadow.
const RESERVED: &str = "__quarrel";

/// The expression being read inside one pair of brackets. Positions are indices of tokens.
#[derive(Default)]
struct Level {
    /// Where the last operand starts, which is what `^` takes on its left.
    operand: usize,
    /// Where the current run of `*`, `/` and `%` starts, which is what `%` takes on its left.
    product: Option<usize>,
    /// Helper calls that the end of the current operand closes.
    open_calls: usize,
    /// For each loop header that awaits its `do`: whether that closes a helper call.
    headers: Vec<bool>,
}

/// What happens at one token, in the order written.
#[derive(Clone, Default)]
struct Edit {
    closes: usize,
    /// Innermost first.
    opens: Vec<&'static str>,
    replacement: Option<&'static str>,
}

/// Rewrites a script that Luau has already accepted as `bare`, which is its tokens alone.
pub(super) fn rewrite(
    source: &Source,
    bare: &str,
    tokens: &[Token],
) -> Result<String, ScriptError> {
    if let Some((token, message)) = tokens.iter().find_map(|token| Some((token, refusal(token)?))) {
        return Err(ScriptError::at(source, Some(token.line), message));
    }
    let mut text = String::with_capacity(bare.len());
    let mut copied = 0;
    let (edits, still_open) = plan(tokens);
    for (token, edit) in tokens.iter().zip(edits) {
        text.push_str(&bare[copied..token.start]);
        text.push_str(&")".repeat(edit.closes));
        for helper in edit.opens.iter().rev() {
            text.extend([" ", RESERVED, "_", helper, "("]);
        }
        text.push_str(edit.replacement.unwrap_or(token.text));
        copied = token.start + token.text.len();
    }
    Ok(text + &")".repeat(still_open))
}

fn refusal(token: &Token) -> Option<String> {
    match token.text {
        "^=" | "%=" => {
            let operator = &token.text[..1];
            Some(format!("`{operator}=` is not supported: write `x = x {operator} y`"))
        }
        name if name.starts_with(RESERVED) => {
            Some(format!("names that start with `{RESERVED}` are reserved"))
        }
        _ => None,
    }
}

/// An edit for each token, and the number of calls that the end of the script closes.
fn plan(tokens: &[Token]) -> (Vec<Edit>, usize) {
    let trust_ipairs = !may_shadow_ipairs(tokens);
    let mut edits = vec![Edit::default(); tokens.len()];
    let mut outer = Vec::new();
    let mut level = Level::default();
    for (at, token) in tokens.iter().enumerate() {
        let previous = tokens[..at].last();
        let after_operand = previous.is_some_and(Token::ends_operand);
        let is_suffix = match token.kind {
            Kind::Word => previous.is_some_and(|previous| previous.kind == Kind::Member),
            Kind::String | Kind::Open => after_operand,
            kind => kind == Kind::Member,
        };
        match (token.kind, token.text) {
            _ if is_suffix => {}
            (Kind::Word | Kind::String | Kind::Open, _) => {
                // Two operands in a row: the second starts a statement.
                if after_operand {
                    edits[at].closes = mem::take(&mut level.open_calls);
                    level.product = None;
                }
                level.operand = at;
                level.product.get_or_insert(at);
            }
            (Kind::Operator, "-" | "not" | "#") if !after_operand => {
                level.product.get_or_insert(at);
            }
            (Kind::Operator, "^") => {
                edits[level.operand].opens.push("pow");
                edits[at].replacement = Some(",");
                level.open_calls += 1;
            }
            (Kind::Operator, "%") if !starts_with_power_of_two(&tokens[at + 1..]) => {
                edits[level.product.unwrap_or(at)].opens.push("mod");
                edits[at].replacement = Some(",");
                edits[at].closes = mem::replace(&mut level.open_calls, 1);
            }
            (Kind::Operator, "*" | "/" | "//" | "%") => {
                edits[at].closes = mem::take(&mut level.open_calls);
            }
            _ => {
                edits[at].closes = mem::take(&mut level.open_calls);
                level.product = None;
            }
        }
        match (token.kind, token.text) {
            (Kind::Open, _) => outer.push(mem::take(&mut level)),
            (Kind::Close, _) => level = outer.pop().unwrap_or_default(),
            (Kind::Break, "for" | "while") => level.headers.push(false),
            // Luau has a fast loop for a direct call of `ipairs`.
            (Kind::Break, "in") if !(trust_ipairs && is_ipairs_call(&tokens[at + 1..])) => {
                edits[at].replacement = Some("in __quarrel_iterate(");
                level.headers.pop();
                level.headers.push(true);
            }
            (Kind::Break, "do") => {
                edits[at].closes += usize::from(level.headers.pop() == Some(true))
            }
            _ => {}
        }
    }
    (edits, level.open_calls)
}

/// A product with a power of two is exact, so fusing it changes nothing and `%` can stay.
fn starts_with_power_of_two(tokens: &[Token]) -> bool {
    tokens.first().is_some_and(|token| token.text.parse().is_ok_and(u32::is_power_of_two))
        && tokens.get(1).is_none_or(|token| !matches!(token.text, "^" | "::"))
}

/// Whether the tokens start with `ipairs(...) do`.
fn is_ipairs_call(tokens: &[Token]) -> bool {
    if !tokens.iter().map(|token| token.text).take(2).eq(["ipairs", "("]) {
        return false;
    }
    let mut depth = 0;
    let after_call = tokens.iter().skip(1).position(|token| {
        depth += i32::from(token.kind == Kind::Open) - i32::from(token.kind == Kind::Close);
        depth == 0
    });
    after_call.and_then(|close| tokens.get(close + 2)).is_some_and(|token| token.text == "do")
}

/// A local gets a value only where its name is not called, or in `function ipairs(`.
fn may_shadow_ipairs(tokens: &[Token]) -> bool {
    tokens.windows(3).any(|around| {
        around[1].text == "ipairs" && (around[0].text == "function" || around[2].text != "(")
    })
}
