//! What the fields of events hold outside the engine, and how each is written and read back.

use std::borrow::Cow;
use std::fmt;

use indexmap::IndexMap;
use quarrel_rules::{Fixed, Name};
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Number, Value as Json};

use super::Extra;

/// A number as outside programs see it: to six places, and with no fraction if it is whole.
pub(crate) fn json_number(number: f64) -> Number {
    match Fixed::from_f64(number) {
        Some(fixed) if number.abs() < 9e12 => exact(fixed),
        _ if number.fract() == 0.0 && number.abs() < 9e18 => (number as i64).into(),
        // The engine holds no number that is not finite.
        _ => Number::from_f64(number).unwrap_or(0.into()),
    }
}

/// A `Fixed` itself would be written as millionths in a binary format, such as a recording's.
pub(super) fn exact(number: Fixed) -> Number {
    match Number::from_f64(number.to_f64()) {
        Some(fraction) if !number.is_whole() => fraction,
        _ => number.floor().into(),
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(inline)]
pub struct Coordinates(pub [Number; 2]);

impl fmt::Display for Coordinates {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[{}, {}]", self.0[0], self.0[1])
    }
}

/// One entry in the `why` of a `damage` or a `refused` event.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Step")]
pub struct WhyStep {
    pub text: String,
    /// The amount after this step. For a refusal, the number that it is about.
    pub value: Option<Number>,
    pub file: Option<Name>,
    pub line: Option<u32>,
}

/// A unit's entry in the `ended` event.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct FinalUnit {
    pub alive: bool,
    pub r#type: Name,
    pub team: Option<Name>,
    pub at: Coordinates,
    /// A pool shows its current value.
    pub stats: IndexMap<Name, Number>,
    pub items: IndexMap<Name, u32>,
}

/// The value of any field, borrowed so that it can be written.
#[derive(Clone, Copy, Serialize)]
#[serde(untagged)]
pub enum FieldValue<'a> {
    Null,
    Flag(bool),
    Whole(u64),
    Number(&'a Number),
    Text(&'a str),
    Texts(&'a [Name]),
    Place(&'a Coordinates),
    Places(&'a [Coordinates]),
    Steps(&'a [WhyStep]),
    Units(&'a IndexMap<Name, FinalUnit>),
    Json(&'a Json),
}

/// An event's fields by name, in order. Those of the engine's own events need no allocation.
pub type Entries<'a> = smallvec::SmallVec<[(&'a str, FieldValue<'a>); 12]>;

/// The type of a field that is always there.
pub trait Shown {
    fn shown(&self) -> FieldValue<'_>;
}

macro_rules! shown {
    ($($field:ident: $ty:ty => $value:expr,)*) => {$(
        impl Shown for $ty {
            fn shown(&self) -> FieldValue<'_> {
                let $field = self;
                $value
            }
        }
    )*};
}

shown! {
    flag: bool => FieldValue::Flag(*flag),
    count: u32 => FieldValue::Whole((*count).into()),
    serial: u64 => FieldValue::Whole(*serial),
    number: Number => FieldValue::Number(number),
    name: Name => FieldValue::Text(name),
    word: Cow<'static, str> => FieldValue::Text(word),
    names: Vec<Name> => FieldValue::Texts(names),
    place: Coordinates => FieldValue::Place(place),
    places: Vec<Coordinates> => FieldValue::Places(places),
    steps: Vec<WhyStep> => FieldValue::Steps(steps),
    units: IndexMap<Name, FinalUnit> => FieldValue::Units(units),
    json: Box<Json> => FieldValue::Json(json),
}

impl<T: Shown> Shown for Option<T> {
    fn shown(&self) -> FieldValue<'_> {
        self.as_ref().map_or(FieldValue::Null, T::shown)
    }
}

/// The type of a field of [`NamedData`](super::NamedData).
pub trait NamedField: Sized {
    const IS_ALWAYS_THERE: bool;

    /// Adds it to the entries, unless it is absent.
    fn add_to<'a>(&'a self, key: &'static str, entries: &mut Entries<'a>);

    /// Reads what a recording has for it. `None` if that is of another type.
    fn read(stored: Option<&Json>) -> Option<Self>;

    fn schema(generator: &mut SchemaGenerator) -> Schema;
}

impl<T: Shown + DeserializeOwned + JsonSchema> NamedField for T {
    const IS_ALWAYS_THERE: bool = true;

    fn add_to<'a>(&'a self, key: &'static str, entries: &mut Entries<'a>) {
        entries.push((key, self.shown()));
    }

    fn read(stored: Option<&Json>) -> Option<Self> {
        T::deserialize(stored.unwrap_or(&Json::Null)).ok()
    }

    fn schema(generator: &mut SchemaGenerator) -> Schema {
        generator.subschema_for::<T>()
    }
}

impl<T: NamedField> NamedField for Extra<T> {
    const IS_ALWAYS_THERE: bool = false;

    fn add_to<'a>(&'a self, key: &'static str, entries: &mut Entries<'a>) {
        if let Self::Present(field) = self {
            field.add_to(key, entries);
        }
    }

    fn read(stored: Option<&Json>) -> Option<Self> {
        match stored {
            Some(_) => T::read(stored).map(Self::Present),
            None => Some(Self::Absent),
        }
    }

    fn schema(generator: &mut SchemaGenerator) -> Schema {
        T::schema(generator)
    }
}
