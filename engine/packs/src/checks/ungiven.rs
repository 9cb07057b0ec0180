//! Warns of a status that content tests for, but that nothing gives.

use std::collections::HashSet;

use quarrel_rules::Kind;

use super::effects;
use crate::Script;
use crate::draft::Drafts;
use crate::scope::{Scope, words};
use crate::tree::Node;

#[derive(Default)]
struct Uses<'a> {
    given: HashSet<usize>,
    cleansed: HashSet<usize>,
    tested_tags: HashSet<&'a str>,
    /// The words in scripts, and in the data that scripts read.
    mentioned: HashSet<&'a str>,
}

impl<'a> Uses<'a> {
    fn test(&mut self, holder: &'a Node, key: &str) {
        self.tested_tags.extend(holder.words_at(key).map(|(tag, _)| &**tag));
    }

    /// A filter or a condition.
    fn filter(&mut self, filter: Option<&'a Node>) {
        if let Some(filter) = filter {
            self.test(filter, "tags");
            self.test(filter, "without");
        }
    }

    fn data(&mut self, node: &'a Node) {
        self.mentioned.extend(node.text().into_iter().flat_map(|text| words(text)));
        self.mentioned.extend(node.entries().flat_map(|(key, _)| words(key)));
        let inner = node.entries().map(|(_, inner)| inner);
        inner.chain(node.list().unwrap_or_default()).for_each(|inner| self.data(inner));
    }

    fn definition(&mut self, tree: &'a Node, scope: &Scope) {
        let status = |holder: &Node| scope.resolve_node(Kind::Status, holder.get("status")?);
        self.test(tree, "paused_by");
        self.test(tree, "broken_by");
        ["requires", "reach.target", "delivery.hits"]
            .into_iter()
            .for_each(|p| self.filter(tree.at(p)));
        tree.entries_at("route").for_each(|(_, route)| self.filter(route.get("when")));
        let preferred = tree.items_at("auto.prefer").iter().filter_map(|p| p.get("tagged")?.text());
        self.tested_tags.extend(preferred.map(|tag| &**tag));
        self.given.extend(tree.get("delivery").and_then(status));
        tree.get("data").into_iter().for_each(|data| self.data(data));
        for effect in effects(tree, "effects") {
            self.filter(effect.get("only"));
            match effect.variant() {
                Some("status") => self.given.extend(status(effect)),
                Some("cleanse") => {
                    self.cleansed.extend(status(effect));
                    self.test(effect, "tags");
                }
                _ => {}
            }
        }
    }
}

pub fn warn(drafts: &Drafts, scope: &Scope, scripts: &[Script]) {
    // The line that gives it may be the one with the error.
    if scope.report.has_errors() {
        return;
    }
    let mut uses = Uses::default();
    uses.mentioned.extend(scripts.iter().flat_map(|script| words(&script.text)));
    for draft in drafts.all.iter().filter(|draft| !draft.is_abstract) {
        uses.definition(&draft.tree, scope);
    }
    for (index, status) in drafts.of(Kind::Status).enumerate() {
        let is_tested = uses.cleansed.contains(&index)
            || status.tree.words_at("tags").any(|(tag, _)| uses.tested_tags.contains(&**tag));
        let is_given = uses.given.contains(&index)
            || words(&status.name).all(|word| uses.mentioned.contains(word));
        if is_tested && !is_given && !status.tree.flag("disabled") {
            let message = format!("the status `{}` is tested for, but never given", status.name);
            let help = "no effect or area gives it, and no script names it";
            scope.report.warn(status.heading(), message, Some(help.into()));
        }
    }
}
