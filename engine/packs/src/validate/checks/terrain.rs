//! Terrain that grants, breaks or changes, and what hides or detects.

use super::Checker;
use super::numbers::{self, Bound};
use crate::syntax::tree::Node;

impl Checker<'_> {
    pub(super) fn terrain(&self, tree: &Node) {
        for (_, grants) in tree.entries_at("grants") {
            self.layers(grants.words_at("only.layers"));
            self.own_stats(grants);
            self.senses(grants);
        }
        numbers::check(tree, &[("breaks.at", Bound::Positive)], &self.scope.report);
    }

    /// The keys of any definition that bear on sight.
    pub(super) fn senses(&self, tree: &Node) {
        numbers::check(tree, &[("detects", Bound::NotNegative)], &self.scope.report);
        if let Some(area) = tree.get("delivery").filter(|it| it.flag("blocks_sight")) {
            self.needs(area, "blocks_sight", "duration");
        }
    }
}
