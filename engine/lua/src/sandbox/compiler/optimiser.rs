//! Tells from a script's tokens whether Luau can be let optimise it.
//!
//! Three of its passes can cost far more than the text's length, and none can be interrupted:
//!
//! - Constant strings are hashed at each use, and copied at each `..` and into backtick strings.
//! - Each call is traced back through locals that only rename another, in search of a builtin.
//! - To share a closure, every chain of inner functions that it captures is walked, with no memo.
//!
//! Each estimate here errs on the high side. It depends only on the text, so every machine agrees.

use std::collections::{HashMap, HashSet};

use super::bytecode::Optimisation;
use super::tokens::{Kind, Token};

/// The longest string that Luau makes by joining constants.
const LONGEST_JOINED: u64 = 4096;
const MOST_BYTES_COPIED: u64 = 64 << 20;
const MOST_BYTES_HASHED: u64 = 1 << 30;
const MOST_LOCALS_TRACED: u64 = 1 << 28;
/// Captures that may be walked: so many in any script, and so many more for each token.
const CAPTURES_WALKED: (u64, u64) = (1 << 20, 32);

/// The level at which a script is to be compiled.
pub(crate) fn affordable(tokens: &[Token]) -> Optimisation {
    if strings_are_cheap(tokens) && Outline::default().read(tokens).is_some() {
        Optimisation::Basic
    } else {
        Optimisation::None
    }
}

fn strings_are_cheap(tokens: &[Token]) -> bool {
    let (mut names, mut joins, mut holes, mut longest) = (0, 0, 0, 0);
    for token in tokens {
        names += u64::from(is_name(token));
        joins += u64::from(token.text == "..");
        holes += u64::from(opens_hole(token));
        if token.kind == Kind::String {
            longest = longest.max(token.text.len() as u64);
        }
    }
    if joins + holes > 0 {
        longest = longest.max(LONGEST_JOINED);
    }
    joins * LONGEST_JOINED + holes * longest <= MOST_BYTES_COPIED
        && names * longest <= MOST_BYTES_HASHED
}

fn is_name(token: &Token) -> bool {
    token.kind == Kind::Word && token.text.starts_with(|it: char| it.is_alphabetic() || it == '_')
}

/// Whether it is a piece of a backtick string that an expression follows.
fn opens_hole(token: &Token) -> bool {
    token.text.len() > 1 && token.text.ends_with('{')
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Construct {
    #[default]
    Block,
    Brackets,
    Function,
    Loop,
    /// From `for` or `while` to its `do`.
    LoopHeader,
    /// An `if` that is an expression, up to its `else`. It has no `end`.
    Choice,
}

/// A construct that is open.
#[derive(Default)]
struct Frame<'a> {
    construct: Construct,
    /// Whether it is, or is inside, a function or a loop. Luau walks only the locals of those.
    is_inner: bool,
    /// A function's own name, if it is written after `function`.
    name: Option<&'a str>,
    /// The names of its latest declaration, and whether more may follow.
    declared: Vec<&'a str>,
    is_declaring: bool,
    /// How many locals are in scope.
    locals: u64,
}

/// The blocks of a script, as far as it has been read. Scopes are ignored: a name costs as much as
/// the costliest function that has had it.
#[derive(Default)]
struct Outline<'a> {
    frame: Frame<'a>,
    outer: Vec<Frame<'a>>,
    /// The names that each open function mentions.
    mentions: Vec<HashSet<&'a str>>,
    /// How many captures are walked from each name.
    costs: HashMap<&'a str, u64>,
    walked: u64,
    traced: u64,
}

impl<'a> Outline<'a> {
    /// `None` if an estimate passes its limit, or the blocks do not pair up.
    fn read(mut self, tokens: &[Token<'a>]) -> Option<()> {
        let most_walked = CAPTURES_WALKED.0 + CAPTURES_WALKED.1 * tokens.len() as u64;
        let mut expects_value = false;
        for (at, token) in tokens.iter().enumerate() {
            let is_choice = self.frame.construct == Construct::Choice;
            match (token.kind, token.text) {
                (Kind::Open, _) => self.open(Construct::Brackets),
                (Kind::Close, _) => self.close(&[Construct::Brackets])?,
                (_, "end" | "until") => {
                    self.close(&[Construct::Block, Construct::Function, Construct::Loop])?;
                }
                (_, "function") => self.open_function(&tokens[at + 1..]),
                (_, "for" | "while") => self.open(Construct::LoopHeader),
                (_, "do") if self.frame.construct == Construct::LoopHeader => {
                    self.frame.construct = Construct::Loop;
                }
                (_, "do") => self.open(Construct::Block),
                (_, "repeat") => self.open(Construct::Loop),
                (_, "if") if expects_value || is_choice => self.open(Construct::Choice),
                (_, "if") => self.open(Construct::Block),
                (_, "else") if is_choice => self.close(&[Construct::Choice])?,
                (_, "local") => self.declare(),
                (_, "=") => self.frame.is_declaring = false,
                _ if is_name(token) => self.note_name(tokens, at),
                _ => {}
            }
            expects_value = precedes_value(token, is_choice);
            if self.walked > most_walked || self.traced > MOST_LOCALS_TRACED {
                return None;
            }
        }
        self.outer.is_empty().then_some(())
    }

    fn open(&mut self, construct: Construct) {
        let is_inner = self.frame.is_inner
            || matches!(construct, Construct::Function | Construct::Loop | Construct::LoopHeader);
        let frame = Frame { construct, is_inner, locals: self.frame.locals, ..Frame::default() };
        self.outer.push(std::mem::replace(&mut self.frame, frame));
    }

    fn open_function(&mut self, rest: &[Token<'a>]) {
        let name = rest.first().filter(|token| is_name(token)).map(|token| token.text);
        self.frame.is_declaring &= name.is_none();
        self.open(Construct::Function);
        self.frame.name = name;
        self.mentions.push(HashSet::new());
    }

    fn declare(&mut self) {
        self.frame.declared.clear();
        self.frame.is_declaring = true;
    }

    fn note_name(&mut self, tokens: &[Token<'a>], at: usize) {
        let (name, before) = (tokens[at].text, tokens[..at].last().map(|token| token.text));
        if before == Some(".") {
            return;
        }
        self.traced += self.frame.locals;
        if self.frame.is_declaring && matches!(before, Some("local" | "const" | ",")) {
            self.frame.declared.push(name);
            self.frame.locals += 1;
        } else if name == "const" && tokens.get(at + 1).is_some_and(is_name) {
            self.declare();
        }
        if let Some(mentions) = self.mentions.last_mut() {
            mentions.insert(name);
        }
    }

    /// `None` unless the innermost construct is one of those expected.
    fn close(&mut self, expected: &[Construct]) -> Option<()> {
        let closed = std::mem::replace(&mut self.frame, self.outer.pop()?);
        if !expected.contains(&closed.construct) {
            return None;
        } else if closed.construct != Construct::Function {
            return Some(());
        }
        let mentions = self.mentions.pop()?;
        let cost: u64 = mentions.iter().map(|name| 1 + self.costs.get(name).unwrap_or(&0)).sum();
        self.walked += cost;
        if let Some(outer) = self.mentions.last_mut() {
            outer.extend(mentions);
        }
        if self.frame.is_inner {
            // One with no name may be the value of any local that is being declared.
            let names =
                if closed.name.is_some() { closed.name.as_slice() } else { &self.frame.declared };
            self.walked += names.len() as u64;
            for name in names {
                let known = self.costs.entry(name).or_default();
                *known = cost.max(*known);
            }
        }
        Some(())
    }
}

/// Whether an `if` after this token is surely an expression. After `>` it may be either, as that
/// also ends a type. An expression that is taken for a statement leaves a block open, which is noticed.
fn precedes_value(token: &Token, in_choice: bool) -> bool {
    match (token.kind, token.text) {
        (_, ">") | (Kind::Word | Kind::String | Kind::Close, _) => false,
        (Kind::Operator | Kind::Open, _) => true,
        (_, "else") => in_choice,
        (_, "," | "return" | "in" | "until" | "while" | "if" | "elseif") => true,
        (_, text) => text.ends_with('=') || opens_hole(token),
    }
}
