//! Warns of a status that content tests for, but that nothing gives.

use std::collections::HashSet;

use quarrel_rules::Kind;

use super::all_effects;
use crate::Script;
use crate::merge::draft::Drafts;
use crate::syntax::tree::Node;
use crate::typed::scope::Scope;
use crate::validate::lints::Mentions;

#[derive(Default)]
struct Uses<'a> {
    given: HashSet<usize>,
    cleansed: HashSet<usize>,
    tested_tags: HashSet<&'a str>,
    mentioned: Mentions<'a>,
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

    fn definition(&mut self, tree: &'a Node, scope: &Scope) {
        let status = |holder: &Node| scope.resolve_node(Kind::Status, holder.get("status")?);
        self.test(tree, "paused_by");
        self.test(tree, "broken_by");
        ["requires", "reach.target", "delivery.hits", "aura.hits"]
            .into_iter()
            .for_each(|p| self.filter(tree.at(p)));
        tree.entries_at("route").for_each(|(_, route)| self.filter(route.get("when")));
        let preferred = tree.items_at("auto.prefer").iter().filter_map(|p| p.get("tagged")?.text());
        self.tested_tags.extend(preferred.map(|tag| &**tag));
        self.given.extend(
            ["delivery", "channel", "aura"].iter().filter_map(|key| status(tree.get(key)?)),
        );
        self.mentioned.add_data(tree, false);
        for effect in all_effects(tree) {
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
    scripts.iter().for_each(|script| uses.mentioned.add(&script.text));
    for draft in drafts.all.iter().filter(|draft| !draft.is_abstract) {
        uses.definition(&draft.tree, scope);
    }
    for (index, status) in drafts.of(Kind::Status).enumerate() {
        let is_tested = uses.cleansed.contains(&index)
            || status.tree.words_at("tags").any(|(tag, _)| uses.tested_tags.contains(&**tag));
        let is_given = uses.given.contains(&index) || uses.mentioned.has(&status.name);
        if is_tested && !is_given && !status.tree.flag("disabled") {
            let message = format!("the status `{}` is tested for, but never given", status.name);
            let help = "no effect or area gives it, and no script names it";
            scope.report.warn(status.heading(), message, Some(help.into()));
        }
    }
}
