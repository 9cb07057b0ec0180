//! TOML text to a tree.

use std::sync::Arc;

use quarrel_rules::Limits;
use toml::Spanned;
use toml::de::{DeTable, DeValue};
use toml_parser::lexer::TokenKind;

use crate::diagnostics::report::{Report, Span};
use crate::syntax::tree::{Node, Table, Value};

/// A larger file gets only its first syntax error, since each one takes far more memory than text.
const FULLY_DIAGNOSED_BYTES: usize = 256 << 10;

/// The tree of a file, or `None` once its errors are reported.
pub fn parse(file: u32, report: &Report, limits: &Limits) -> Option<Node> {
    let text = &report.files.get(file).text;
    check_size(file, report, limits)?;
    let errors = match DeTable::parse(text) {
        Ok(root) => {
            let converter = Converter { file, report, nesting: limits.nesting };
            let table = converter.table(root.get_ref(), 0)?;
            return Some(Node::new(table, Span::new(file, 0..0)));
        }
        Err(first) if text.len() > FULLY_DIAGNOSED_BYTES => vec![first],
        Err(_) => DeTable::parse_recoverable(text).1,
    };
    let mut errors: Vec<_> = errors.iter().map(|e| (e.span().map_or(0, |s| s.start), e)).collect();
    errors.sort_by_key(|(at, _)| *at);
    // Errors after the first may only be the parser recovering, so one is kept only if its cause
    // is recognised.
    for (index, (at, error)) in errors.into_iter().enumerate() {
        if let Some(comma) = decimal_comma(text, at) {
            let help = "write a point, as in 1.5".to_string();
            let span = Span::new(file, comma..comma + 1);
            report.error(span, "a number has a decimal comma", Some(help));
        } else if index == 0 {
            let message = match error.message() {
                deep if deep.contains("recurs") => too_deep(limits.nesting),
                other => format!("invalid TOML: {other}"),
            };
            report.error(Span::new(file, at..at), message, look_alike_help(text, at));
        }
    }
    None
}

/// Refuses a file that holds too much before any of it is built, and a key of too many parts, whose
/// place the parser would not give.
fn check_size(file: u32, report: &Report, limits: &Limits) -> Option<()> {
    let (mut dots, mut named) = (0, false);
    for token in toml_parser::Source::new(&report.files.get(file).text).lex() {
        let bytes;
        (bytes, dots) = match token.kind() {
            // A row of dots is a map that lacks its quotes, and no key.
            TokenKind::Dot => (128, dots + u32::from(std::mem::take(&mut named))),
            TokenKind::LeftCurlyBracket | TokenKind::LeftSquareBracket => (128, 0),
            TokenKind::Whitespace => (0, dots),
            kind if kind == TokenKind::Atom || kind.encoding().is_some() => {
                named = true;
                (64, dots)
            }
            _ => (0, 0),
        };
        let span = Span::new(file, token.span().start()..token.span().end());
        if dots > limits.nesting {
            report.error(span, too_deep(limits.nesting), None);
            return None;
        }
        report.try_spend(bytes, limits.pack_bytes, span).then_some(())?;
    }
    Some(())
}

/// Help for a line with a character that was pasted from a document, and only looks like TOML's.
fn look_alike_help(text: &str, at: usize) -> Option<String> {
    let start = text.get(..at)?.rfind('\n').map_or(0, |end| end + 1);
    text[start..].lines().next()?.chars().filter(|c| !c.is_ascii()).find_map(|c| {
        let (what, cure) = match c {
            '‘' | '’' | '“' | '”' | '„' => ("a curly quote", "write a straight one"),
            '–' | '—' | '−' => ("a long dash", "write `-`"),
            '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' => {
                ("an invisible character", "delete it")
            }
            _ if c.is_whitespace() => ("a special space", "write a plain one"),
            _ => return None,
        };
        Some(format!("this line has {what}, U+{:04X}: {cure}", u32::from(c)))
    })
}

fn too_deep(limit: u32) -> String {
    format!("tables and lists are nested deeper than the limit of {limit}")
}

/// The offset of the comma, if the error at `at` is in a value such as `= 1,5`.
fn decimal_comma(text: &str, at: usize) -> Option<usize> {
    const NEAR: usize = 24;
    let bytes = text.as_bytes();
    let digits = |c: char| c.is_ascii_digit();
    (at.saturating_sub(NEAR)..bytes.len().min(at + 1)).filter(|&i| bytes[i] == b',').find(|&i| {
        let (before, after) = (&text[..i], &text[i + 1..]);
        let rest = after.trim_start_matches(digits).trim_start_matches(' ');
        before.ends_with(digits)
            && before.trim_end_matches(digits).trim_end_matches([' ', '-', '+']).ends_with('=')
            && after.starts_with(digits)
            && at <= text.len() - rest.len()
    })
}

struct Converter<'a> {
    file: u32,
    report: &'a Report,
    nesting: u32,
}

impl Converter<'_> {
    fn table(&self, written: &DeTable, depth: u32) -> Option<Value> {
        let mut table = Table::with_capacity(written.len());
        let mut sound = true;
        for (key, value) in written {
            match self.node(value, depth + 1) {
                Some(node) => {
                    let node = Node { key: Span::new(self.file, key.span()), ..node };
                    table.insert(key.get_ref().as_ref().into(), node);
                }
                None => sound = false,
            }
        }
        sound.then(|| Value::Table(Arc::new(table)))
    }

    fn node(&self, written: &Spanned<DeValue>, depth: u32) -> Option<Node> {
        let span = Span::new(self.file, written.span());
        let refuse = |message: &str| {
            self.report.error(span, message, None);
            None
        };
        let value = match written.get_ref() {
            _ if depth > self.nesting => return refuse(&too_deep(self.nesting)),
            DeValue::String(text) => Value::Text(text.as_ref().into()),
            DeValue::Boolean(flag) => Value::Bool(*flag),
            DeValue::Integer(digits) => {
                match i64::from_str_radix(digits.as_str(), digits.radix()) {
                    Ok(number) => Value::Whole(number),
                    Err(_) => return refuse("this number is too large"),
                }
            }
            DeValue::Float(digits) => match digits.as_str().parse::<f64>() {
                // So that `6.0` and `6` are one value everywhere.
                Ok(number) if number.fract() == 0.0 && number.abs() < 1e15 => {
                    Value::Whole(number as i64)
                }
                Ok(number) if number.is_finite() => Value::Decimal(number),
                _ => return refuse("a number must be finite"),
            },
            DeValue::Datetime(_) => {
                return refuse("content has no dates or times: put it in quotes");
            }
            DeValue::Array(items) => {
                let items: Vec<_> = items.iter().map(|item| self.node(item, depth + 1)).collect();
                Value::List(Arc::new(items.into_iter().collect::<Option<_>>()?))
            }
            DeValue::Table(table) => self.table(table, depth)?,
        };
        Some(Node::new(value, span))
    }
}
