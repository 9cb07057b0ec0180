//! A test's `seeds`, and the keys of an `[[expect]]` that are not the fields of an event.

use quarrel_rules::{Fixed, MOST_SEEDS};

use super::numbers::{self, Bound};
use crate::report::{Report, suggest_or_list};
use crate::tree::Node;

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
