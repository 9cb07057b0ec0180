//! A Tiled object as a `[[unit]]`, which is then read and checked as any other.

use std::collections::{HashMap, HashSet};

use quarrel_rules::{Fixed, Id, Kind, LARGEST_FOOTPRINT, Name, UnitType};

use super::element::{Element, Result, Word, decimal, whole};
use super::ground::Frame;
use super::layout::{Layout, Pixels, Space};
use super::objects::Drawing;
use super::properties::number;
use super::survey::Survey;
use crate::diagnostics::report::Span;
use crate::merge::inherit::merge;
use crate::syntax::spelling::undotted;
use crate::syntax::tree::{History, Node, Op, Table, Value};
use crate::typed::scope::bare;

pub struct Unit {
    /// The middle of its first cell, or of its body.
    pub at: Pixels,
    /// The middle of its last cell.
    pub last: Pixels,
    id: Option<u32>,
    name: Option<Word>,
    kind: Node,
    /// What it is in place of its type, if the map gives it another footprint.
    resized: Option<Id<UnitType>>,
    properties: Table,
    span: Span,
    /// Where its position is written.
    place: Span,
}

impl Unit {
    pub fn new(
        survey: &Survey,
        element: &Element,
        name: Option<Word>,
        kind: Node,
        mut properties: Table,
        drawing: &Drawing,
    ) -> Result<Self> {
        const UNIT_BYTES: u64 = 512;
        let (maps, layout, span) = (survey.maps, survey.layout, element.span);
        let length = name.as_ref().map_or(0, |it| it.text.len() as u64);
        survey.files.spend(UNIT_BYTES + length + kind.weight(), span)?;
        properties.retain(|_, value| value.text().is_none_or(|text| !text.is_empty()));
        let (index, extent) = (maps.scope.resolve_node(Kind::Unit, &kind), drawing.extent(layout));
        let mut footprint = index.and_then(|it| maps.footprints.get(it).copied()).unwrap_or((1, 1));
        let mut resized = None;
        if let Some(node) = properties.shift_remove("footprint") {
            match (written_footprint(&node, extent, layout), index) {
                (Err(message), _) => maps.scope.report.error(node.span, message, None),
                (Ok(Some(own)), Some(index)) if own != footprint => {
                    resized = maps.resized(Id::new(index), own, node.span);
                    footprint = own;
                }
                _ => {}
            }
        }
        // One that is drawn no larger than a cell marks its first.
        let cells = [footprint.0, footprint.1].map(f64::from);
        let covered = [0, 1].map(|axis| extent[axis].min(cells[axis]).max(1.0));
        let at = layout.moved(drawing.foot(covered, layout), covered.map(|it| (1.0 - it) / 2.0));
        let last = layout.moved(at, cells.map(|it| it - 1.0));
        let (id, place) = (element.whole("id")?, element.span_of("x"));
        Ok(Self { at, last, id, name, kind, resized, properties, span, place })
    }
}

/// `2x3`, a number for both sides, or a bool that is on for the object's own size.
fn written_footprint(
    node: &Node,
    extent: [f64; 2],
    layout: Layout,
) -> std::result::Result<Option<(u32, u32)>, String> {
    let sides: Option<Vec<u32>> = match &node.value {
        Value::Bool(false) | Value::Whole(0) => return Ok(None),
        // A row of hexes reaches into the next, and every other one sticks out by half.
        Value::Bool(true) if layout.space == Space::Hex => {
            Some(extent.map(|it| (it - 0.25).round().max(1.0) as u32).into())
        }
        Value::Bool(true) => Some(extent.map(|it| it.round().max(1.0) as u32).into()),
        Value::Whole(side) => u32::try_from(*side).ok().map(|side| vec![side]),
        Value::Text(text) => {
            text.trim_matches(['[', ']', ' ']).split(['x', 'X', '×', ',']).map(whole).collect()
        }
        Value::List(sides) => sides.iter().map(|it| whole(&it.number()?.to_string())).collect(),
        _ => None,
    };
    let fits = |sides: &Vec<u32>| sides.iter().all(|side| (1..=LARGEST_FOOTPRINT).contains(side));
    match sides.filter(fits).as_deref() {
        _ if layout.space == Space::Plane => Err("only a unit on a grid has a `footprint`".into()),
        Some(&[side]) => Ok(Some((side, side))),
        Some(&[columns, rows]) => Ok(Some((columns, rows))),
        _ => Err(format!(
            "a `footprint` is columns and rows, such as `2x3`, each from 1 to {LARGEST_FOOTPRINT}"
        )),
    }
}

/// Each unit's table, and the type that it has in place of the one named there.
pub fn entries(units: Vec<Unit>, frame: &Frame) -> Vec<(Node, Option<Id<UnitType>>)> {
    let names = names(&units);
    let entry = |(unit, name): (Unit, Name)| {
        // A report keeps one error for each span, and the object's own is that of its table.
        let name = Node::new(Value::Text(name), Span { end: unit.span.end + 1, ..unit.span });
        let own = [
            ("name", name),
            ("type", unit.kind),
            ("at", position(frame.position(unit.at), unit.place)),
        ];
        let own = Table::from_iter(own.map(|(key, node)| (key.into(), node)));
        (with_properties(own, unit.properties, unit.span), unit.resized)
    };
    units.into_iter().zip(names).map(entry).collect()
}

/// In Tiled only ids are unique, so a name that several objects share gains each one's.
fn names(units: &[Unit]) -> Vec<Name> {
    let mut counts = HashMap::<&Name, u32>::new();
    units
        .iter()
        .flat_map(|unit| &unit.name)
        .for_each(|it| *counts.entry(&it.text).or_default() += 1);
    let mut taken: HashSet<Name> =
        counts.iter().filter(|it| *it.1 == 1).map(|it| (*it.0).clone()).collect();
    let name = |(place, unit): (u32, &Unit)| {
        let stem = match &unit.name {
            Some(own) if counts[&own.text] == 1 => return own.text.clone(),
            Some(shared) => &shared.text,
            None => unit.kind.text().map_or("", |kind| bare(kind)),
        };
        let mut name = format!("{stem}_{}", unit.id.unwrap_or(place));
        while !taken.insert(name.as_str().into()) {
            name += &format!("_{place}");
        }
        name.into()
    };
    (1..).zip(units).map(name).collect()
}

pub fn position(at: [f64; 2], span: Span) -> Node {
    let along = |along| Node::new(metres(along), span);
    Node::new(Value::List(at.map(along).to_vec().into()), span)
}

pub fn metres(length: f64) -> Value {
    Fixed::from_f64(length).map_or(Value::Decimal(length), Value::from)
}

/// A table with properties, such as `stats.hp`, written over it.
pub fn with_properties(own: Table, mut properties: Table, span: Span) -> Node {
    for (key, node) in &mut properties {
        let Some(text) = node.text().cloned() else { continue };
        let steps = || key.split('.');
        if &**key == "equip" {
            // Tiled has lists only from version 1.12.
            let items = text.split(',').map(str::trim).filter(|item| !item.is_empty());
            let item = |(nth, item): (u32, &str)| {
                Node::new(Value::Text(item.into()), Span { end: node.span.end + nth, ..node.span })
            };
            node.value = Value::List((1..).zip(items).map(item).collect::<Vec<_>>().into());
        } else if steps().any(|step| matches!(step, "stats" | "pools" | "carry" | "heading")) {
            // A new property is a string, and before Tiled 0.16 all are.
            node.value = decimal(&text).map_or(node.value.clone(), number);
        }
    }
    let mut table = Node::new(Value::Table(own.into()), span);
    for part in undotted(&Node::new(Value::Table(properties.into()), span)) {
        merge(&mut table, &part, Op::Define, false, &mut History::default());
    }
    (table.span, table.key) = (span, span);
    table
}
