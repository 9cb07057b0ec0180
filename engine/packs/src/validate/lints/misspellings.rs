//! Misspellings of the words that need no declaring: tags, and the names of events.

use std::collections::BTreeSet;

use quarrel_rules::{Kind, did_you_mean, nearest, slip_for};

use super::Mentions;
use crate::diagnostics::report::Span;
use crate::syntax::tree::{Node, is_free_form};
use crate::validate::checks::all_effects;
use crate::{Diagnostic, Loaded};

/// The lists that look for tags. A definition's own `tags`, and those of damage, give them instead.
const TESTS: [&str; 6] = ["tags", "without", "immune", "blocks", "paused_by", "broken_by"];
/// The most words that are looked into, since each is compared with every known one.
const MOST: usize = 100;

fn tested<'a>(node: &'a Node, into: &mut Vec<(&'a str, Span)>) {
    let listed = TESTS.into_iter().flat_map(|key| node.words_at(key));
    into.extend(listed.map(|(tag, span)| (&**tag, span)));
    let fields = node.entries().filter(|(key, _)| !is_free_form(key)).map(|(_, inner)| inner);
    fields.chain(node.list().unwrap_or_default()).for_each(|inner| tested(inner, into));
}

impl Loaded {
    /// A warning for each tag that nothing has, if it is nearly one that something has, or is a
    /// definition's name. Any other may be meant for a mod to give.
    pub fn misspelt_tags(&self, mentions: &Mentions) -> Vec<Diagnostic> {
        let drafts = &self.record.drafts;
        let (mut given, mut wanted) = (BTreeSet::new(), Vec::new());
        for draft in &drafts.all {
            let effects = all_effects(&draft.tree).into_iter();
            let givers = effects.filter(|it| it.variant() == Some("damage")).chain([&draft.tree]);
            given.extend(givers.flat_map(|it| it.words_at("tags")).map(|(tag, _)| &**tag));
            tested(&draft.tree, &mut wanted);
        }
        let warn = |(tag, span): (&str, Span)| {
            let help = match slip_for(tag, given.iter().copied()) {
                Some(meant) => did_you_mean(tag, meant),
                None => {
                    let named = drafts.all.iter().find(|draft| &*draft.name == tag)?.title();
                    format!("a name is not a tag: add it to the `tags` of `{named}`")
                }
            };
            Some(self.warning(span, format!("nothing has the tag `{tag}`"), help))
        };
        wanted.retain(|(tag, _)| !given.contains(tag) && !mentions.has(tag));
        wanted.into_iter().take(MOST).filter_map(warn).collect()
    }

    /// A warning for each `on` hook or sound whose event neither the `engine` nor any content gives.
    pub fn unheard_events(&self, engine: &[&str], mentions: &Mentions) -> Vec<Diagnostic> {
        let hooks = self.record.drafts.of(Kind::System).flat_map(|it| it.tree.entries_at("on"));
        let sounds = self.record.drafts.all.iter().flat_map(|it| it.tree.entries_at("sounds"));
        let foreign = hooks
            .chain(sounds)
            .filter(|(name, _)| !engine.contains(&&***name) && !mentions.has(name));
        let unheard = foreign.take(MOST).filter(|(name, _)| !self.emits(name));
        let warn = |(name, hook): (&quarrel_rules::Name, &Node)| {
            let help = nearest(name, engine.iter().copied()).map_or_else(
                || format!("the engine gives `{}`", engine.join("`, `")),
                |meant| did_you_mean(name, meant),
            );
            self.warning(hook.key, format!("nothing gives an event `{name}`"), help)
        };
        unheard.map(warn).collect()
    }
}
