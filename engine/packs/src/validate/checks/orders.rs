//! A scenario's orders.

use std::collections::HashSet;

use quarrel_rules::{EffectKind, Either, Fixed, Position, Rules, ScriptedOrder};
use quarrel_space::{Dir, Metric, Topology};

use super::numbers::{self, Bound};
use super::placement::span_of;
use crate::diagnostics::report::{Report, Span, suggest};
use crate::syntax::tree::Node;
use crate::typed::scenario::ScenarioParts;

pub fn check(parts: &ScenarioParts, rules: Option<&Rules>, report: &Report) {
    numbers::check(&parts.tree, &[("ticks", Bound::Positive)], report);
    let named = parts.units.iter().filter_map(|(node, _)| node.get("name")?.text());
    let roster = Roster { parts, rules, report, named: named.map(|name| &**name).collect() };
    for (node, order) in &parts.orders {
        numbers::check(node, &[("tick", Bound::AtLeastOne)], report);
        recipients(node, order.is_some(), report);
        let single = ["unit", "target"].into_iter().filter_map(|key| node.get(key));
        for written in single.chain(node.items_at("units")) {
            written.text().into_iter().for_each(|name| roster.check(name, written.span));
        }
        if let Some(second) =
            ["target", "dir", "path"].iter().filter_map(|key| node.get(key)).nth(1)
        {
            report.error(
                second.key,
                "an order has at most one of `target`, `dir` and `path`",
                None,
            );
        }
        order.iter().for_each(|order| aim(order, node, rules, report));
        if let (Some(order), Some(rules)) = (order, rules) {
            gap_in_path(order, node, (parts, rules), report);
        }
    }
}

fn recipients(node: &Node, is_read: bool, report: &Report) {
    match (node.get("unit"), node.get("units")) {
        (Some(_), Some(units)) => {
            report.error(units.key, "an order has only one of `unit` and `units`", None);
        }
        (None, Some(units)) if units.list().is_some_and(<[_]>::is_empty) => {
            report.error(units.span, "`units` is empty", None);
        }
        (None, None) if is_read => {
            let help = "name a unit, or a group with `units`".to_string();
            report.error(node.span, "`unit` is missing", Some(help));
        }
        _ => {}
    }
}

fn aim(order: &ScriptedOrder, node: &Node, rules: Option<&Rules>, report: &Report) {
    let check = |position: &Position, span| {
        // Without the rules, the space is unknown.
        if let Some(Err(problem)) = rules.map(|rules| position.point(rules.game.space)) {
            report.error(span, problem, None);
        }
    };
    if let Some(Either::Long(point)) = &order.target {
        check(point, span_of(node, "target"));
    }
    let path = order.path.iter().flatten();
    path.zip(node.items_at("path")).for_each(|(point, written)| check(point, written.span));
    let is_hex = rules.is_some_and(|rules| rules.game.space == Topology::Hex);
    if is_hex && matches!(order.dir, Some(Dir::N | Dir::S)) {
        let help = "use NE, E, SE, SW, W or NW".to_string();
        report.error(span_of(node, "dir"), "a hex has no neighbour to the N or S", Some(help));
    }
}

/// Warns of the first cell of a path that is more than a step from the one before, where the order
/// would wait in silence.
fn gap_in_path(
    order: &ScriptedOrder,
    node: &Node,
    (parts, rules): (&ScenarioParts, &Rules),
    report: &Report,
) -> Option<()> {
    let (ability, space) = (&rules[order.ability], rules.game.space);
    let is_plain = space != Topology::Plane && ability.plan.steps && ability.route.is_empty();
    let path = order.path.as_ref().filter(|_| is_plain && !ability.plan.walks)?;
    let stride = ability.effects.values().find_map(|effect| match &effect.kind {
        EffectKind::Step { distance } => distance.literal().map(Fixed::millionths),
        _ => None,
    })?;
    // After the first tick, the unit may be anywhere.
    let units = parts.units.iter().filter_map(|(_, unit)| unit.as_ref());
    let mut last = units
        .filter(|_| order.tick == 1)
        .find(|it| Some(&it.name) == order.unit.as_ref())
        .map(|it| it.at);
    for (&cell, written) in path.iter().zip(node.items_at("path")) {
        let Some(from) = last.replace(cell) else { continue };
        if !space.within(
            Metric::Chebyshev,
            from.point(space).ok()?,
            cell.point(space).ok()?,
            stride,
        ) {
            let message =
                format!("{cell} is more than a step from {from}, where this path will stop");
            report.warn(written.span, message, Some("list each cell to enter".into()));
            break;
        }
    }
    Some(())
}

/// What a scenario's blocks of units hold at some place.
enum BlockUnit {
    Named(String),
    Absent,
    /// Other errors make it impossible to tell.
    Unknown,
}

struct Roster<'a> {
    parts: &'a ScenarioParts<'a>,
    rules: Option<&'a Rules>,
    report: &'a Report,
    named: HashSet<&'a str>,
}

impl Roster<'_> {
    fn check(&self, name: &str, span: Span) {
        if self.named.contains(name) || self.report.would_drop_error(span) {
            return;
        }
        let numbered = name.rsplit_once('#').and_then(|(_, number)| number.parse().ok());
        let help = match numbered.map(|number| self.block_unit(number)) {
            Some(BlockUnit::Unknown) => return,
            Some(BlockUnit::Named(real)) if real == name => return,
            Some(BlockUnit::Named(real)) => Some(format!("did you mean `{real}`?")),
            Some(BlockUnit::Absent) => None,
            None => suggest(name, self.parts.units.iter().filter_map(|(node, _)| node.label())),
        };
        self.report.error(span, format!("no unit is named `{name}`"), help);
    }

    /// The unit with this place among all, counted from 1.
    fn block_unit(&self, number: u64) -> BlockUnit {
        let mut before = self.parts.units.len() as u64;
        for (_, block) in &self.parts.blocks {
            let Some(block) = block else { return BlockUnit::Unknown };
            let last = before.saturating_add(u64::from(block.size.0) * u64::from(block.size.1));
            if number > before && number <= last {
                let Some(rules) = self.rules else { return BlockUnit::Unknown };
                return BlockUnit::Named(format!("{}#{number}", rules.name(block.outfit.kind)));
            }
            before = last;
        }
        BlockUnit::Absent
    }
}
