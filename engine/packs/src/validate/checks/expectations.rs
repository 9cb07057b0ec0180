//! A test's `seeds`, and its `[[expect]]` entries.

use std::collections::BTreeSet;

use quarrel_rules::{Fixed, MOST_SEEDS};

use super::ENGINE_EVENTS;
use super::numbers::{self, Bound};
use crate::diagnostics::report::{Report, suggest, suggest_or_list};
use crate::syntax::tree::Node;
use crate::typed::scenario::ScenarioParts;

const ENDS: [&str; 2] = ["min", "max"];

pub fn check(scenario: &Node, report: &Report) {
    numbers::check(scenario, &[("seeds", Bound::Between(1, MOST_SEEDS as i64))], report);
    for entry in scenario.items_at("expect") {
        if entry.table().is_some_and(|fields| fields.is_empty()) {
            let help = "give the fields that an event must have".to_string();
            report.error(entry.span, "this expectation is empty", Some(help));
        }
        range(entry, "count", Bound::NotNegative, report);
        if scenario.get("seeds").is_some() {
            range(entry, "rate", Bound::Between(0, 1), report);
        }
        if let Some(name) = entry.get("event").filter(|name| name.text().is_none()) {
            report.error(name.span, format!("expected a name, found {}", name.describe()), None);
        }
    }
}

/// An entry about a unit that is not there either fails or, with `count = 0`, tests nothing.
pub fn warn_of_unknown_units(parts: &ScenarioParts, report: &Report) {
    const MOST: usize = 100;
    let placed: BTreeSet<_> = parts.units.iter().filter_map(|(node, _)| node.label()).collect();
    let is_engines = |entry: &&Node| {
        entry.get("event").and_then(Node::text).is_some_and(|it| ENGINE_EVENTS.contains(&&**it))
    };
    let entries = parts.tree.items_at("expect").iter().filter(is_engines);
    let fields = entries.flat_map(|entry| ["unit", "source", "target"].map(|key| entry.get(key)));
    let names = fields.flatten().filter_map(|node| Some((&**node.text()?, node.span)));
    for (name, span) in names.filter(|(it, _)| !it.contains('#') && !placed.contains(it)).take(MOST)
    {
        let help = suggest(name, placed.iter().copied());
        report.warn(span, format!("no unit is named `{name}`"), help);
    }
}

/// `key` must hold a number, or a table with either end of a range or both.
fn range(entry: &Node, key: &str, bound: Bound, report: &Report) {
    let Some(node) = entry.get(key) else { return };
    let mut ends = Vec::from_iter(node.entries().next().is_none().then_some(node));
    for (name, end) in node.entries() {
        match ENDS.contains(&&**name) {
            true => ends.push(end),
            false => {
                report.error(end.key, format!("unknown key `{name}`"), suggest_or_list(name, ENDS));
            }
        }
    }
    for end in ends {
        let wanted = if key == "count" { "a whole number" } else { "a number" };
        if !end.number().is_some_and(|number| key != "count" || Fixed::is_whole(number)) {
            let help = format!("`{key}` is {wanted}, or a range such as `{{ min = 0, max = 1 }}`");
            report.error(
                end.span,
                format!("expected {wanted}, found {}", end.describe()),
                Some(help),
            );
        }
        numbers::within(end, key, bound, report);
    }
    numbers::ordered(node, "min", "max", report);
}
