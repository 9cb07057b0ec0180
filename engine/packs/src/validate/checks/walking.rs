//! Terrain costs, and the other keys of walking on grids.

use quarrel_rules::Kind;

use super::Checker;
use super::numbers::{self, Bound};
use crate::syntax::tree::Node;

impl Checker<'_> {
    pub(super) fn walking(&self, kind: Kind, tree: &Node) {
        for (_, adjustment) in tree.entries_at("adjust") {
            let of = adjustment.get("of").and_then(Node::text);
            if let Some(side) = adjustment.get("side")
                && of.is_some_and(|of| !["damage_taken", "accuracy"].contains(&&**of))
            {
                self.error(
                    side.key,
                    "only an adjustment of `damage_taken` or `accuracy` can have a `side`",
                );
            }
        }
        match kind {
            Kind::Terrain => {
                self.layers(tree.entries_at("cost").map(|(layer, cost)| (layer, cost.key)));
                for (layer, cost) in tree.entries_at("cost") {
                    numbers::within(cost, layer, Bound::Between(1, 1000), &self.scope.report);
                }
            }
            Kind::Unit => {
                self.grid_only(tree.get("footprint"));
                for length in tree.items_at("footprint") {
                    let bound = Bound::Between(1, quarrel_rules::LARGEST_FOOTPRINT.into());
                    numbers::within(length, "footprint", bound, &self.scope.report);
                }
            }
            Kind::Ability => self.steps(tree),
            _ => {}
        }
    }

    fn steps(&self, ability: &Node) {
        let steps = ability
            .entries_at("effects")
            .any(|(_, it)| matches!(it.variant(), Some("step" | "travel")));
        let sources = ability.entries_at("cost.pools").filter_map(|(_, amount)| amount.get("from"));
        let from_terrain = sources.filter(|from| from.text().is_some_and(|it| &**it == "terrain"));
        let keys = ["zone_of_control", "finds_way"].map(|key| ability.get(key));
        for node in from_terrain.chain(keys.into_iter().flatten()).filter(|_| !steps) {
            self.error(node.key, "this needs an ability with a `step` effect");
        }
        self.grid_only(ability.get("finds_way"));
        if let Some(zone) = ability.get("zone_of_control").filter(|_| steps)
            && ability.entries_at("cost.pools").next().is_none()
        {
            self.error(zone.key, "`zone_of_control` needs a pool in `cost.pools` to empty");
        }
    }

    /// Warns of a key that does nothing on the plane. A pack may be meant for either space.
    fn grid_only(&self, node: Option<&Node>) {
        let space = self.drafts.rules().and_then(|rules| rules.get("space")?.text());
        if let Some(node) = node.filter(|_| space.is_some_and(|space| &**space == "plane")) {
            self.scope.report.warn(node.key, "this needs cells, and the plane has none", None);
        }
    }
}
