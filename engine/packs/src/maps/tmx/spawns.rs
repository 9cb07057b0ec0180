//! A Tiled object as a `[[unit]]`, which is then read and checked as any other.

use std::collections::BTreeMap;

use quarrel_rules::{Fixed, Kind};
use tiled::{Object, ObjectAlignment, ObjectShape, PropertyValue};

use super::{Inherited, TiledReader};
use crate::diagnostics::report::Span;
use crate::merge::inherit::merge;
use crate::syntax::spelling::undotted;
use crate::syntax::tree::{History, Node, Op, Table, Value};

impl TiledReader<'_, '_> {
    pub(super) fn spawn(&mut self, object: &Object, layer: Inherited) {
        if self.scope.report.is_full() || self.is_spent {
            return;
        }
        // A report keeps one error for each span, so each value of the object gets its own.
        let mut span = self.sanitiser.object(object.id());
        let mut node = |value| {
            span.end += 1;
            Node::new(value, span)
        };
        let text = |text: &str| Value::Text(text.into());
        let tile = object.get_tile().and_then(|tile| tile.get_tile());
        let mut properties = BTreeMap::from_iter(layer.team.map(|team| ("team", team)));
        let written = tile.iter().flat_map(|tile| &tile.properties).chain(&object.properties);
        properties.extend(written.map(|(key, value)| (&**key, value)));
        let class = match &tile {
            Some(tile) if object.user_type.is_empty() => &tile.user_type,
            _ => &object.user_type,
        };
        let kind = match properties.remove("type") {
            Some(PropertyValue::StringValue(name)) => name,
            _ if class.is_empty() => return,
            _ => match self.class(Kind::Unit, class, node(text(class)).span, "type") {
                Some(_) => class,
                None => return,
            },
        };
        if kind.is_empty() {
            return;
        }
        let name = match &*object.name {
            "" => format!("{}_{}", crate::typed::scope::bare(kind), object.id()),
            name => name.to_owned(),
        };
        let pack = self.scope.pack_at(self.sanitiser.object(object.id()));
        let index = self.scope.names.resolve_index(Kind::Unit, kind, Some(pack)).ok();
        let footprint = index.and_then(|index| self.footprints.get(index)).unwrap_or(&(1, 1));
        let [x, y] = self.layout.first_cell(centre(object), size(object), *footprint);
        let at = self.layout.position([x + layer.offset[0], y + layer.offset[1]]);
        let at = at.map(|along| Fixed::from_f64(along).map_or(Value::Decimal(along), Value::from));
        let at = Value::List(at.map(&mut node).to_vec().into());
        let own = [("name", text(&name)), ("type", text(kind)), ("at", at)];
        let own = Table::from_iter(own.map(|(key, value)| (key.into(), node(value))));
        let mut unit = node(Value::Table(own.into()));

        // Tiled writes a list as such only from version 1.12.
        let split = |items: &str| {
            let items = items.split(',').map(str::trim).filter(|item| !item.is_empty());
            PropertyValue::ListValue(items.map(|i| PropertyValue::StringValue(i.into())).collect())
        };
        let given = properties.into_iter().filter_map(|(key, value)| match (key, value) {
            (_, PropertyValue::StringValue(blank)) if blank.is_empty() => None,
            ("equip", PropertyValue::StringValue(items)) => Some((key, split(items))),
            _ => Some((key, value.clone())),
        });
        let given = given.map(|(key, value)| (key.into(), convert(&value, &mut span))).collect();
        for part in undotted(&Node::new(Value::Table(Table::into(given)), unit.span)) {
            merge(&mut unit, &part, Op::Define, false, &mut History::default());
        }
        if let Err(problem) = self.sanitiser.spend(unit.weight()) {
            self.scope.report.error(unit.span, problem.to_string(), None);
            self.is_spent = true;
        }
        self.spawns.push(unit);
    }
}

fn convert(value: &PropertyValue, span: &mut Span) -> Node {
    let value = match value {
        PropertyValue::BoolValue(flag) => Value::Bool(*flag),
        PropertyValue::IntValue(number) => Value::Whole((*number).into()),
        PropertyValue::ObjectValue(id) => Value::Whole((*id).into()),
        // By way of its digits, so that 100.1 does not become 100.099998.
        PropertyValue::FloatValue(number) => {
            Value::Decimal(number.to_string().parse().unwrap_or(f64::NAN))
        }
        PropertyValue::StringValue(text) | PropertyValue::FileValue(text) => {
            Value::Text((**text).into())
        }
        PropertyValue::ColorValue(colour) => {
            Value::Text(format!("#{}", hex::encode([colour.red, colour.green, colour.blue])).into())
        }
        PropertyValue::ListValue(items) => {
            Value::List(items.iter().map(|item| convert(item, span)).collect::<Vec<_>>().into())
        }
        PropertyValue::ClassValue { properties, .. } => {
            let sorted = BTreeMap::from_iter(properties).into_iter();
            let members = sorted.map(|(key, member)| ((**key).into(), convert(member, span)));
            Value::Table(members.collect::<Table>().into())
        }
    };
    span.end += 1;
    Node::new(value, *span)
}

/// In pixels. A shape hangs from its top left corner, and a tile stands on its bottom left one.
fn centre(object: &Object) -> [f64; 2] {
    use ObjectAlignment::*;
    let size = size(object);
    let anchor = object.get_tile().map_or(TopLeft, |tile| tile.get_tileset().object_alignment);
    let right = match anchor {
        Unspecified | TopLeft | Left | BottomLeft => 0.5,
        Top | Center | Bottom => 0.0,
        TopRight | Right | BottomRight => -0.5,
    };
    let down = match anchor {
        TopLeft | Top | TopRight => 0.5,
        Left | Center | Right => 0.0,
        Unspecified | BottomLeft | Bottom | BottomRight => -0.5,
    };
    let (right, down) = (f64::from(size[0]) * right, f64::from(size[1]) * down);
    // Tiled turns an object about its anchor.
    let (sin, cos) = libm::sincos(f64::from(object.rotation).to_radians());
    [f64::from(object.x) + right * cos - down * sin, f64::from(object.y) + right * sin + down * cos]
}

/// In pixels.
fn size(object: &Object) -> [f32; 2] {
    match object.shape {
        ObjectShape::Rect { width, height }
        | ObjectShape::Ellipse { width, height }
        | ObjectShape::Capsule { width, height } => [width, height],
        _ => [0.0; 2],
    }
}
