//! A script's tokens, of the few kinds that the checks before compiling tell apart.

use super::lexer;
use crate::sandbox::{ScriptError, Source};

/// The deepest expression tree. Luau limits each chain of operators, but not a chain that starts
/// with another, and its compiler recurses through them all.
const MAX_DEPTH: u32 = 1000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    /// A name, a number, `nil`, `true`, `false` or `...`.
    Word,
    String,
    Open,
    Close,
    /// `.`, `:` or `::`, which join the next word to the operand before.
    Member,
    Operator,
    /// Any other keyword or mark. No expression continues across it.
    Break,
}

pub(crate) struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    /// The offset in bytes.
    pub start: usize,
    pub line: u32,
}

impl Token<'_> {
    pub fn ends_operand(&self) -> bool {
        matches!(self.kind, Kind::Word | Kind::String | Kind::Close)
    }
}

/// The tokens of a script, without comments, spaces and `@native`.
pub(crate) fn read(source: &Source) -> Result<Vec<Token<'_>>, ScriptError> {
    let tokens = lexer::split(&source.text);
    if let Some((token, message)) = tokens.iter().find_map(|it| Some((it, stray_character(it)?))) {
        return Err(ScriptError::at(source, Some(token.line), message));
    }
    match too_deep(&tokens) {
        Some(line) => {
            let message = "this expression is too long or too deeply nested: split it up";
            Err(ScriptError::at(source, Some(line), message))
        }
        None => Ok(without_native(tokens)),
    }
}

/// The script with all but these tokens blanked, and every offset and line as it was. Luau is given
/// this, so it obeys no comment such as `--!optimize 2`, and compiles nothing that was not read here.
pub(super) fn only(source: &Source, tokens: &[Token]) -> String {
    let mut text = String::with_capacity(source.text.len());
    for token in tokens {
        let gap = source.text[text.len()..token.start].bytes();
        text.extend(gap.map(|byte| if byte == b'\n' { '\n' } else { ' ' }));
        text.push_str(token.text);
    }
    // An error at the end of the script is on its last line.
    let last_lines = source.text[text.len()..].matches('\n').count();
    text + &"\n".repeat(last_lines)
}

/// Drops `@native`, and each `@[...]` that names it. One is enough for Luau to inline functions and
/// unroll loops in the whole script.
fn without_native(tokens: Vec<Token<'_>>) -> Vec<Token<'_>> {
    let mut kept: Vec<Token<'_>> = Vec::with_capacity(tokens.len());
    // Where each open bracket is, and whether the word is directly inside it.
    let mut open = Vec::<(usize, bool)>::new();
    for token in tokens {
        let mark_before = |at: usize| at.checked_sub(1).filter(|&mark| kept[mark].text == "@");
        let mut attribute = None;
        match token.kind {
            Kind::Open => open.push((kept.len(), false)),
            Kind::Close => {
                attribute = open.pop().filter(|it| it.1).and_then(|it| mark_before(it.0))
            }
            Kind::Word if token.text == "native" => {
                attribute = mark_before(kept.len());
                if let Some((_, names_it)) = open.last_mut() {
                    *names_it = true;
                }
            }
            _ => {}
        }
        match attribute {
            Some(start) => kept.truncate(start),
            None => kept.push(token),
        }
    }
    kept
}

fn stray_character(token: &Token) -> Option<String> {
    match token.text.chars().next()? {
        '!' => Some("unexpected character `!`: Lua has `~=` and `not`".into()),
        odd if odd.is_ascii_graphic() => None,
        odd => Some(format!("unexpected character `{odd}` (U+{:04X})", u32::from(odd))),
    }
}

/// The line at which an estimate of the syntax tree's depth passes [`MAX_DEPTH`].
fn too_deep(tokens: &[Token]) -> Option<u32> {
    let mut outer = Vec::new();
    // Of the current expression, and of any so far inside the current brackets.
    let (mut depth, mut deepest) = (0, 0);
    let mut after_operand = false;
    for token in tokens {
        match token.kind {
            Kind::Open => outer.push((std::mem::take(&mut depth), std::mem::take(&mut deepest))),
            Kind::Close => {
                let (before, deepest_before) = outer.pop().unwrap_or_default();
                (depth, deepest) = (deepest.max(before) + 1, deepest_before);
            }
            Kind::Word if after_operand => depth = 0,
            Kind::String if after_operand => depth += 1,
            Kind::Word | Kind::String => {}
            // Each of these is marked with a second one.
            Kind::Operator if matches!(token.text, "%" | "^") => depth += 2,
            Kind::Operator | Kind::Member => depth += 1,
            // A chain may go on after a function, whose body is then beneath it.
            Kind::Break if token.text == "end" => depth = deepest,
            Kind::Break => depth = 0,
        }
        deepest = deepest.max(depth);
        if depth > MAX_DEPTH || outer.len() > MAX_DEPTH as usize {
            return Some(token.line);
        }
        after_operand = token.ends_operand() || token.text == "end";
    }
    None
}
