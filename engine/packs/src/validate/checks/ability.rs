//! The parts of an ability that must agree with each other, and with other definitions.

use quarrel_rules::{Id, Kind, Phase};

use super::{Checker, numbers};
use crate::graph;
use crate::syntax::tree::Node;

pub fn check(checker: &Checker, tree: &Node) {
    let report = &checker.scope.report;
    if let Some(cadence) = tree.get("cadence") {
        checker.excludes(cadence, "per_turn", "cooldown");
        checker.excludes(cadence, "timer", "per_turn");
        checker.needs(cadence, "charges", "cooldown");
    }
    if let Some(reach) = tree.get("reach") {
        numbers::ordered(reach, "min_range", "range", report);
    }
    checker.needs(tree, "auto", "reach");
    weapon(checker, tree);
    match tree.get("delivery").and_then(|delivery| Some((delivery.variant()?, delivery))) {
        Some(("area", area)) => checker.needs(area, "interval", "duration"),
        Some(("homing", homing)) if !Checker::has(tree, "reach") => {
            checker.error(homing.key, "a `homing` delivery needs `reach`");
        }
        _ => {}
    }
    tree.entries_at("params").for_each(|(_, param)| numbers::ordered(param, "min", "max", report));
    for (_, route) in tree.entries_at("route") {
        checker.exactly_one("a route", route, ["to", "selected"]);
    }
    for (name, amount) in tree.entries_at("cost").flat_map(|(_, amounts)| amounts.entries()) {
        numbers::within(amount, name, numbers::Bound::NotNegative, report);
    }
    tree.entries_at("cost.pools").for_each(|(name, node)| checker.pool(name, node.key));
    checker.slots(tree.entries_at("cost.slots").map(|(name, node)| (name, node.key)));
    checker.slots(tree.words_at("needs_slots"));
    tree.entries_at("channel.upkeep").for_each(|(name, node)| checker.pool(name, node.key));
    if let Some(mount) = tree.at("delivery.mount") {
        checker.mount(mount);
        if let Some(auto) = tree.get("auto") {
            checker.error(
                auto.key,
                "a shot from a `mount` goes where that points, so it cannot choose a target",
            );
        }
    }
    approach(checker, tree);
    commands(checker, tree);
}

/// The keys that serve armies: `turret`, `auto.chase` and `refund`.
fn commands(checker: &Checker, tree: &Node) {
    checker.needs(tree, "turret", "reach");
    if let Some(mount) = tree.at("turret.mount") {
        checker.mount(mount);
    }
    if let (Some(turret), Some(_)) = (tree.get("turret"), tree.at("delivery.mount")) {
        checker.error(turret.key, "a shot from a `mount` has no target for a `turret` to turn to");
    }
    if let Some(within) = tree.at("turret.within") {
        numbers::within(within, "within", numbers::Bound::Positive, &checker.scope.report);
    }
    if let Some(chase) = tree.at("auto.chase").filter(|_| !Checker::has(tree, "approach")) {
        checker.error(chase.key, "`chase` needs `approach`");
    }
    if let Some(refund) = tree.get("refund").filter(|_| tree.flag("refund")) {
        checker.needs(tree, "refund", "windup");
        if tree.at("cadence.burst").is_some() {
            checker.error(refund.key, "`refund` cannot be used with `burst`");
        }
    }
}

/// The keys of a delivery that say where it goes, and that contradict one another.
fn weapon(checker: &Checker, tree: &Node) {
    let Some(delivery) = tree.get("delivery") else { return };
    if delivery.flag("lobbed") {
        for key in ["bounces", "pierce", "mount", "turn_rate"] {
            checker.excludes(delivery, key, "lobbed");
        }
    }
    if delivery.flag("follow") {
        checker.excludes(delivery, "arc", "follow");
        checker.excludes(delivery, "scatter", "follow");
    }
    if delivery.get("mount").is_some() {
        checker.excludes(delivery, "scatter", "mount");
    }
    if let Some(arc) = delivery.get("arc").filter(|_| !Checker::has(tree, "reach")) {
        checker.error(arc.key, "a cone needs `reach`, so that it can be aimed");
    }
}

fn approach(checker: &Checker, tree: &Node) -> Option<()> {
    let node = tree.get("approach")?;
    let walk = checker.drafts.get(Kind::Ability, checker.scope.resolve_node(Kind::Ability, node)?);
    let steps = walk
        .tree
        .entries_at("effects")
        .any(|(_, it)| matches!(it.variant(), Some("step" | "travel")));
    if !steps && !walk.lacks_parent {
        checker.error(
            node.span,
            format!("`{}` has no `step` or `travel` effect to approach with", walk.name),
        );
    }
    Some(())
}

pub fn routes(checker: &Checker) {
    let abilities: Vec<_> = checker.drafts.of(Kind::Ability).collect();
    let leads = |from: usize| {
        let targets =
            abilities[from].tree.entries_at("route").filter_map(|(_, route)| route.get("to"));
        targets.filter_map(|to| Some((checker.scope.resolve_node(Kind::Ability, to)?, to.span)))
    };
    let edges: Vec<_> =
        (0..abilities.len()).flat_map(|from| leads(from).map(move |(to, _)| (from, to))).collect();
    for cycle in graph::cycles(abilities.len(), &edges) {
        let names: Vec<&str> = cycle.iter().map(|&ability| &*abilities[ability].name).collect();
        if let Some((_, span)) = leads(cycle[0]).find(|(to, _)| cycle.binary_search(to).is_ok()) {
            checker.error(span, format!("routes go round in a cycle: `{}`", names.join("`, `")));
        }
    }
}

/// Each ability's phases must run, and in an order that lets it deliver.
pub fn phases(checker: &Checker, schedule: &[Id<Phase>]) {
    let scope = checker.scope;
    let labels = scope.names.labels(Kind::Phase);
    let mut places = vec![None; labels.len()];
    schedule.iter().enumerate().for_each(|(place, phase)| places[phase.index()] = Some(place));
    let place = |phase: Option<usize>, span| {
        if places[phase?].is_none() {
            checker.error(span, format!("the phase `{}` is disabled", labels[phase?].shown));
        }
        places[phase?]
    };
    let named = |node: &Node| place(scope.resolve_node(Kind::Phase, node), node.span);
    let default = scope.names.resolve_index(Kind::Phase, "std:attack", None).ok();
    for ability in checker.drafts.of(Kind::Ability) {
        let tree = &ability.tree;
        if tree.flag("disabled") || ability.lacks_parent {
            continue;
        }
        let last = match tree.get("phase").map(|node| (node, node.list())) {
            None => place(default, ability.heading()),
            Some((node, None)) => named(node),
            Some((node, Some([]))) => {
                checker.error(node.span, "an ability needs at least one phase");
                None
            }
            Some((_, Some(slots))) => {
                slots.iter().filter_map(|slot| named(slot.get("name")?)).max()
            }
        };
        let Some(node) = tree.get("deliver_in") else { continue };
        if named(node).zip(last).is_some_and(|(delivered, checked)| delivered <= checked) {
            checker.error(node.span, "`deliver_in` must come after the ability's `phase`");
        }
    }
}
