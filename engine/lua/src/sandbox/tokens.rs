//! Splits a script into the few kinds of token that the rewrite tells apart, without recursion.

use full_moon::LuaVersion;
use full_moon::tokenizer::{
    InterpolatedStringKind, Lexer, LexerResult, TokenType, TokenizerErrorType,
};

use super::error::ScriptError;
use super::program::Source;

/// The deepest expression tree. Luau limits each chain of operators, but not a chain that starts
/// with another, and its compiler recurses through them all.
const MAX_DEPTH: u32 = 1000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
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

pub(super) struct Token<'a> {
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
pub(super) fn read(source: &Source) -> Result<Vec<Token<'_>>, ScriptError> {
    let mut lexer = Lexer::new_lazy(&source.text, LuaVersion::luau());
    let mut tokens = Vec::new();
    while let Some(result) = lexer.process_next() {
        let token = match result {
            LexerResult::Ok(token) => token,
            LexerResult::Fatal(errors) | LexerResult::Recovered(_, errors) => {
                let line = errors.first().map(|error| error.position().line() as u32);
                let message = errors.first().map(|error| match error.error() {
                    TokenizerErrorType::UnexpectedToken('!') => {
                        "unexpected character `!`: Lua has `~=` and `not`".into()
                    }
                    TokenizerErrorType::UnexpectedToken(odd) if !odd.is_ascii_graphic() => {
                        format!("unexpected character `{odd}` (U+{:04X})", u32::from(*odd))
                    }
                    other => other.to_string(),
                });
                return Err(ScriptError::at(source, line, message.unwrap_or_default()));
            }
        };
        let start = token.start_position().bytes();
        let text = source.text.get(start..token.end_position().bytes()).unwrap_or_default();
        if let Some(kind) = classify(token.token_type(), text) {
            tokens.push(Token { kind, text, start, line: token.start_position().line() as u32 });
        }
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

fn classify(token: &TokenType, text: &str) -> Option<Kind> {
    Some(match token {
        TokenType::Identifier { .. } | TokenType::Number { .. } => Kind::Word,
        TokenType::StringLiteral { .. } => Kind::String,
        TokenType::InterpolatedString { kind, .. } => match kind {
            InterpolatedStringKind::Simple => Kind::String,
            InterpolatedStringKind::Begin => Kind::Open,
            InterpolatedStringKind::Middle => Kind::Break,
            InterpolatedStringKind::End => Kind::Close,
        },
        TokenType::Symbol { .. } => match text {
            "nil" | "true" | "false" | "..." => Kind::Word,
            "(" | "[" | "{" => Kind::Open,
            ")" | "]" | "}" => Kind::Close,
            "." | ":" | "::" => Kind::Member,
            "+" | "-" | "*" | "/" | "//" | "%" | "^" | ".." | "#" | "not" | "and" | "or" | "=="
            | "~=" | "<" | "<=" | ">" | ">=" => Kind::Operator,
            _ => Kind::Break,
        },
        _ => return None,
    })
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
