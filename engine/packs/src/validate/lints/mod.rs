//! Warnings about content that loads, which only `check` looks for.

mod looks;
mod misspellings;
mod ranges;
mod rounding;
mod travel;
mod unused;

use std::collections::HashSet;

pub(crate) use self::unused::References;
use crate::diagnostics::report::{Span, locate};
use crate::syntax::tree::{Node, is_free_form};
use crate::typed::scope::words;
use crate::{Diagnostic, Loaded};

/// The words with which scripts may name things: those in their strings, and in their `data`.
#[derive(Default)]
pub struct Mentions<'a>(HashSet<&'a str>);

impl<'a> Mentions<'a> {
    pub(crate) fn add(&mut self, text: &'a str) {
        self.0.extend(words(text));
    }

    /// Adds what lies under `data` and `fields` within `node`, or all of it if it is `free` itself.
    pub(crate) fn add_data(&mut self, node: &'a Node, free: bool) {
        node.text().into_iter().filter(|_| free).for_each(|text| self.add(text));
        node.list().into_iter().flatten().for_each(|item| self.add_data(item, free));
        for (key, inner) in node.entries() {
            if free {
                self.add(key);
            }
            self.add_data(inner, free || is_free_form(key));
        }
    }

    /// A script may build `fire_bolt` from `"fire_"` or `"_bolt"`, so those count too.
    pub fn has(&self, name: &str) -> bool {
        let known = |word: &str| word.len() > 1 && self.0.contains(word);
        words(name).all(|word| {
            let mut joints = word.match_indices('_').map(|(at, _)| at);
            let stem = word.trim_end_matches(|c: char| c.is_ascii_digit());
            self.0.contains(word)
                || known(stem)
                || joints.any(|at| known(&word[..=at]) || known(&word[at..]))
        })
    }
}

impl Loaded {
    /// What its `data` mentions, and these strings of its scripts.
    pub fn mentions<'a>(&'a self, strings: impl Iterator<Item = &'a str>) -> Mentions<'a> {
        let mut mentions = Mentions::default();
        strings.for_each(|text| mentions.add(text));
        self.record.drafts.all.iter().for_each(|draft| mentions.add_data(&draft.tree, false));
        mentions
    }

    /// Whether one of its `emit` effects gives an event of this name.
    pub fn emits(&self, event: &str) -> bool {
        let all = self.record.drafts.all.iter();
        let mut effects = all.flat_map(|draft| crate::validate::checks::all_effects(&draft.tree));
        effects.any(|it| it.get("event").and_then(Node::text).is_some_and(|name| &**name == event))
    }

    fn warning(&self, span: Span, message: String, help: String) -> Diagnostic {
        locate(self.record.files.get(span.file), span.start, message, Some(help)).into_warning()
    }
}
