//! Plain values: what scripts remember, and what events carry.

use std::cmp::Ordering;
use std::sync::Arc;

use quarrel_rules::{Arg, Fixed, Name};
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use crate::{ScriptTable, UnitId, World};

/// The text that stands for JSON's null where a table could not hold nil.
pub const NULL: &str = "\0null";

/// A value with no behaviour and no identity. Numbers are finite.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ScriptValue {
    #[default]
    Nil,
    Bool(bool),
    Number(f64),
    Text(Name),
    Unit(UnitId),
    /// `{ x = 1, y = 2 }` in Lua, and `[1, 2]` in JSON.
    Position(f64, f64),
    /// A position that the engine has made. In Lua, all that are equal are one frozen table.
    Point(quarrel_space::Point),
    Table(Arc<ScriptTable>),
}

impl ScriptValue {
    pub fn list(items: impl IntoIterator<Item = impl Into<ScriptValue>>) -> Self {
        ScriptTable::new(items.into_iter().map(Into::into).collect(), Vec::new()).into()
    }

    pub fn record<K: Into<Name>>(fields: impl IntoIterator<Item = (K, ScriptValue)>) -> Self {
        let fields = fields.into_iter().map(|(key, value)| (Self::Text(key.into()), value));
        ScriptTable::new(Vec::new(), fields.collect()).into()
    }

    /// Roughly the memory that it points to.
    pub(crate) fn bytes(&self) -> u64 {
        super::Size::of(self).memory
    }

    /// The order of table keys: booleans, numbers, words, units, then positions row by row.
    #[inline]
    pub fn key_order(&self, other: &Self) -> Ordering {
        let rank = |key: &Self| match key {
            Self::Bool(_) => 0,
            Self::Number(_) => 1,
            Self::Text(_) => 2,
            Self::Point(_) => 4,
            _ => 3,
        };
        match (self, other) {
            (Self::Bool(a), Self::Bool(b)) => a.cmp(b),
            (Self::Number(a), Self::Number(b)) => a.total_cmp(b),
            (Self::Text(a), Self::Text(b)) => a.cmp(b),
            (Self::Unit(a), Self::Unit(b)) => a.cmp(b),
            (Self::Point(a), Self::Point(b)) => (a.y, a.x).cmp(&(b.y, b.x)),
            _ => rank(self).cmp(&rank(other)),
        }
    }

    /// As outside programs see it: units by name, numbers to six places, whole ones without a
    /// fraction, and a table with no keys but 1, 2, 3 as a list.
    pub fn to_json(&self, world: &World) -> Json {
        let number = |number: f64| match number.is_finite() {
            true => Json::Number(crate::events::json_number(number)),
            false => Json::Null,
        };
        match self {
            Self::Nil => Json::Null,
            Self::Bool(flag) => Json::Bool(*flag),
            Self::Number(value) => number(*value),
            Self::Text(text) => Json::from(&**text),
            Self::Unit(unit) => Json::from(&*world.name_of(*unit)),
            Self::Point(point) => world.space.coordinates(*point).into_iter().map(number).collect(),
            Self::Position(x, y) => Json::Array(vec![number(*x), number(*y)]),
            Self::Table(table) if table.fields.is_empty() => {
                table.list.iter().map(|item| item.to_json(world)).collect()
            }
            Self::Table(table) => {
                let listed =
                    (1..).zip(&table.list).map(|(i, item): (u32, _)| (i.to_string(), item));
                let keyed = table.fields.iter().map(|(key, value)| match key.to_json(world) {
                    Json::String(key) => (key, value),
                    key => (key.to_string(), value),
                });
                listed.chain(keyed).map(|(key, value)| (key, value.to_json(world))).collect()
            }
        }
    }
}

impl From<&Json> for ScriptValue {
    fn from(json: &Json) -> Self {
        match json {
            Json::Null => Self::Nil,
            Json::Bool(flag) => Self::Bool(*flag),
            Json::Number(number) => number.as_f64().map_or(Self::Nil, Self::Number),
            Json::String(text) => text.as_str().into(),
            Json::Array(items) => Self::list(items),
            Json::Object(fields) => {
                Self::record(fields.iter().map(|(k, v)| (k.as_str(), v.into())))
            }
        }
    }
}

macro_rules! plain_from {
    ($($name:ident: $ty:ty => $plain:expr,)*) => {$(
        impl From<$ty> for ScriptValue {
            fn from($name: $ty) -> Self {
                $plain
            }
        }
    )*};
}

plain_from! {
    flag: bool => Self::Bool(flag),
    count: u32 => Self::Number(count.into()),
    serial: u64 => Self::Number(serial as f64),
    number: Fixed => Self::Number(number.to_f64()),
    text: &str => Self::Text(text.into()),
    text: &Name => Self::Text(text.clone()),
    unit: UnitId => Self::Unit(unit),
    point: quarrel_space::Point => Self::Point(point),
    table: ScriptTable => Self::Table(table.into()),
    arg: &Arg => match arg {
        Arg::Number(number) => (*number).into(),
        Arg::Text(text) => text.into(),
    },
}

impl<T: Into<ScriptValue>> From<Option<T>> for ScriptValue {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Nil, Into::into)
    }
}
