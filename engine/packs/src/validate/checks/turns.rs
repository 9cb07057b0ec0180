//! Times that count turns, and the stats and tables of teams.

use quarrel_rules::{Holder, Kind, Name, Rules, slip_for};

use super::{Checker, all_effects};
use crate::diagnostics::report::Report;
use crate::syntax::tree::{Node, is_free_form};
use crate::typed::scenario::ScenarioParts;

const ABILITY_TIMES: [&str; 10] = [
    "cadence.cooldown",
    "cadence.magazine.reload",
    "cadence.burst.interval",
    "windup",
    "channel.duration",
    "channel.interval",
    "delivery.delay",
    "delivery.fuse",
    "delivery.interval",
    "delivery.duration",
];
const STATUS_TIMES: [&str; 2] = ["duration", "interval"];
const EFFECT_TIMES: [&str; 3] = ["delay", "duration", "ticks"];

impl Checker<'_> {
    /// `{ turns = 2 }` may stand only where a time goes.
    pub(super) fn times(&self, kind: Option<Kind>, tree: &Node) {
        let own: &[&str] = match kind {
            Some(Kind::Ability) => &ABILITY_TIMES,
            Some(Kind::Status) => &STATUS_TIMES,
            _ => &[],
        };
        let of_effects =
            all_effects(tree).into_iter().flat_map(|it| EFFECT_TIMES.map(|key| it.get(key)));
        let times =
            Vec::from_iter(own.iter().map(|path| tree.at(path)).chain(of_effects).flatten());
        for count in times.iter().filter_map(|time| time.get("turns")) {
            super::numbers::within(
                count,
                "turns",
                super::numbers::Bound::Between(0, 10_000),
                &self.scope.report,
            );
        }
        // These tables have keys of content's own, of which one may be `turns`.
        const NAMED: [&str; 6] = ["stats", "pools", "items", "slots", "upkeep", "carry"];
        let mut open = Vec::from_iter(tree.entries());
        while let Some((key, node)) = open.pop() {
            let is_value = node.steps().all(|key| ["turns", "mul", "add", "round"].contains(&key));
            let is_count = node
                .get("turns")
                .is_some_and(|count| count.number().is_some() || count.get("stat").is_some());
            if is_value && is_count && !NAMED.contains(&&**key) && !is_free_form(key) {
                if !times.iter().any(|time| std::ptr::eq(*time, node)) {
                    self.error(
                        node.span,
                        format!("`{key}` is not a time, so it cannot be in `turns`"),
                    );
                }
            } else if !is_free_form(key) {
                open.extend(node.entries());
            }
        }
    }

    /// A unit has no value of its own for a stat of a team or of the match.
    pub(super) fn own_stats(&self, tree: &Node) {
        for (name, node) in tree.entries_at("stats").chain(tree.entries_at("modifiers")) {
            let Some(stat) = self.scope.resolve(Kind::Stat, name, node.key) else { continue };
            let holder = self.drafts.get(Kind::Stat, stat).tree.get("of").and_then(Node::text);
            if let Some(holder) = holder.filter(|holder| ["team", "match"].contains(&&***holder)) {
                let message =
                    format!("`{name}` belongs to the {holder}, so a unit has none of its own");
                self.scope.report.error(node.key, message, Some(SET_IT.into()));
            }
        }
    }

    pub(super) fn shared_stat(&self, tree: &Node, is_built_in: bool) {
        let Some(of) = tree.get("of").filter(|of| of.text().is_some_and(|it| &**it != "unit"))
        else {
            return;
        };
        if is_built_in {
            self.error(of.span, "each unit has its own `hp`");
        }
        for key in ["upkeep", "saved"] {
            self.excludes(tree, key, "of");
        }
        if tree.get("max").is_none() && tree.get("default").is_none() {
            self.needs(tree, "refill", "max");
        }
    }
}

const SET_IT: &str =
    "a scenario gives a team's in `[team.NAME]`, and `give` or `set_stat` changes it";

/// The `[team.NAME]` tables of a scenario, and its units' own stats.
pub fn teams(parts: &ScenarioParts, rules: Option<&Rules>, report: &Report) {
    let of_units = parts.units.iter().filter_map(|(node, _)| node.get("team")?.text());
    let of_blocks = parts.blocks.iter().flat_map(|(node, _)| node.words_at("teams"));
    let listed = of_blocks.chain(parts.tree.words_at("teams")).map(|(name, _)| name);
    let mut known = Vec::from_iter(of_units.chain(listed).map(|name| &**name));
    known.sort_unstable();
    known.dedup();
    let tables = Vec::from_iter(parts.tree.entries_at("team"));
    fn alliance_in(node: &Node) -> Option<&Name> {
        node.get("alliance")?.text()
    }
    let mut alliances =
        Vec::from_iter(tables.iter().filter_map(|(_, node)| Some(&**alliance_in(node)?)));
    alliances.sort_unstable();
    for (name, node) in tables.iter().take(MOST_COMPARED) {
        if known.binary_search(&&***name).is_err()
            && let Some(near) = quarrel_rules::nearest(name, known.iter().copied())
            && parts.tree.get("team").is_some_and(|all| all.get(near).is_none())
        {
            let help = format!("did you mean `{near}`? If not, list `{name}` in `teams`");
            report.error(node.key, format!("no unit is on the team `{name}`"), Some(help));
        }
        if let (Some(written), Some(alliance)) = (node.get("alliance"), alliance_in(node)) {
            let others = || alliances.iter().copied().filter(|other| *other != &**alliance);
            if alliance.is_empty() {
                report.error(written.span, "an alliance needs a name", None);
            } else if others().count() + 1 == alliances.len()
                && let Some(near) = slip_for(alliance, others())
            {
                let help = format!("did you mean `{near}`?");
                report.warn(
                    written.span,
                    format!("no other team is in the alliance `{alliance}`"),
                    Some(help),
                );
            }
        }
    }
    for (node, winner) in parts.tree.items_at("expect").iter().filter_map(|it| {
        let winner = it
            .get("winner")
            .filter(|_| it.get("event").and_then(Node::text).is_some_and(|it| &**it == "ended"))?;
        Some((winner, winner.text()?))
    }) {
        if let Some(alliance) = parts
            .tree
            .get("team")
            .and_then(|all| alliance_in(all.get(winner)?))
            .filter(|it| *it != winner)
        {
            report.warn(
                node.span,
                format!("`{winner}` wins only as the alliance `{alliance}`"),
                None,
            );
        }
    }
    let Some(rules) = rules else { return };
    let holder = |name: &Name| {
        rules
            .names
            .resolve(name, None)
            .ok()
            .map(|id: quarrel_rules::Id<quarrel_rules::Stat>| rules[id].of)
    };
    for (name, node) in tables.iter().flat_map(|(_, node)| node.entries_at("stats")) {
        if holder(name).is_some_and(|of| of != Holder::Team) {
            let help = "give the stat `of = \"team\"`".to_string();
            report.error(node.key, format!("`{name}` is not a stat of teams"), Some(help));
        }
    }
    let outfits =
        parts.units.iter().map(|(node, _)| node).chain(parts.blocks.iter().map(|(node, _)| node));
    for (name, node) in
        outfits.flat_map(|node| node.entries_at("stats").chain(node.entries_at("pools")))
    {
        if holder(name).is_some_and(|of| of != Holder::Unit) {
            report.error(
                node.key,
                format!("a unit has no `{name}` of its own"),
                Some(SET_IT.into()),
            );
        }
    }
}

/// Looking for slips compares each name with all the others.
const MOST_COMPARED: usize = 256;
