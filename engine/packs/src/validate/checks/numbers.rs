//! The literal numbers that make sense in each field.

use quarrel_rules::{Fixed, Kind};

use crate::diagnostics::report::Report;
use crate::syntax::tree::Node;

#[derive(Clone, Copy)]
pub enum Bound {
    NotNegative,
    Positive,
    AtLeastOne,
    Between(i64, i64),
}

use Bound::{AtLeastOne, Between, NotNegative, Positive};

/// Dotted paths, and what each may hold.
pub type Bounds = &'static [(&'static str, Bound)];

pub const RULES: Bounds = &[
    ("ticks_per_second", Positive),
    ("ticks_per_turn", Positive),
    ("rounds", Positive),
    ("ticks", Positive),
    ("sight", NotNegative),
];

pub const EFFECT: Bounds = &[
    ("chance", Between(0, 1)),
    ("delay", NotNegative),
    ("amount", NotNegative),
    ("duration", NotNegative),
    ("ticks", NotNegative),
    ("within", NotNegative),
    ("count", AtLeastOne),
];

pub const GRANTS: Bounds = &[("aura.radius", NotNegative)];

pub const STEP: Bounds = &[("distance", NotNegative)];

const ABILITY: Bounds = &[
    ("cadence.cooldown", NotNegative),
    ("cadence.per_turn", NotNegative),
    ("cadence.charges", AtLeastOne),
    ("cadence.magazine.size", AtLeastOne),
    ("cadence.magazine.reload", NotNegative),
    ("cadence.burst.count", AtLeastOne),
    ("cadence.burst.interval", AtLeastOne),
    ("reach.range", NotNegative),
    ("reach.min_range", NotNegative),
    ("windup", NotNegative),
    ("accuracy", Between(0, 1)),
    ("delivery.speed", Positive),
    ("delivery.range", NotNegative),
    ("delivery.bounces", NotNegative),
    ("delivery.pierce", NotNegative),
    ("delivery.delay", NotNegative),
    ("delivery.radius", NotNegative),
    ("delivery.fuse", NotNegative),
    ("delivery.arc", Positive),
    ("delivery.arc", Between(0, 360)),
    ("delivery.falloff", Between(0, 1)),
    ("delivery.scatter", NotNegative),
    ("delivery.turn_rate", NotNegative),
    ("delivery.interval", Positive),
    ("delivery.duration", NotNegative),
    ("channel.duration", Positive),
    ("channel.interval", Positive),
    ("channel.below_speed", Positive),
];

pub fn of(kind: Kind) -> Bounds {
    match kind {
        Kind::Ability => ABILITY,
        Kind::Status => {
            &[("duration", NotNegative), ("interval", Positive), ("max_stacks", AtLeastOne)]
        }
        Kind::Unit => &[
            ("body.radius", Positive),
            ("body.radius", Between(0, 4096)),
            ("body.acceleration", NotNegative),
            ("body.top_speed", NotNegative),
            ("body.turn_rate", Positive),
            ("body.mass", Positive),
        ],
        Kind::Terrain => &[("cost", Between(1, 1000)), ("height", Between(-1000, 1000))],
        _ => &[],
    }
}

pub fn check(tree: &Node, bounds: Bounds, report: &Report) {
    for &(path, bound) in bounds {
        if let Some(node) = tree.at(path) {
            within(node, path.rsplit('.').next().unwrap_or(path), bound, report);
        }
    }
}

pub fn within(node: &Node, key: &str, bound: Bound, report: &Report) {
    let Some(number) = node.number() else { return };
    let wanted = match bound {
        NotNegative if number < Fixed::ZERO => "0 or more".into(),
        Positive if number <= Fixed::ZERO => "more than 0".into(),
        AtLeastOne if number < Fixed::ONE => "1 or more".into(),
        Between(least, most) if number < Fixed::whole(least) || number > Fixed::whole(most) => {
            format!("from {least} to {most}")
        }
        _ => return,
    };
    report.error(node.span, format!("`{key}` must be {wanted}, but it is {number}"), None);
}

/// The number at `low` must not be above the one at `high`.
pub fn ordered(table: &Node, low: &str, high: &str, report: &Report) {
    let (Some(node), Some(most)) = (table.get(low), table.get(high).and_then(Node::number)) else {
        return;
    };
    if node.number().is_some_and(|least| least > most) {
        report.error(node.span, format!("`{low}` is more than `{high}`, which is {most}"), None);
    }
}
