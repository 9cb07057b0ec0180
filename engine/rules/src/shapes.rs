//! Fields that can be written in a short or a long form.
//!
//! Serde's `untagged` buffers its input, which loses file and line. These look at the shape of the
//! input and hand it straight on.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::{self, IntoDeserializer};
use serde::{Deserialize, Deserializer};

/// The newtype name of [`Either`]. The loader calls `visit_newtype_struct` with the value itself if
/// that is a word, number or boolean, and `visit_some` if it is a table or a list.
pub const EITHER_MARKER: &str = "$either";

/// A single value (`S`), or a table or list (`L`).
#[derive(Clone, Debug, PartialEq, JsonSchema)]
#[schemars(untagged, inline)]
pub enum Either<S, L> {
    Short(S),
    Long(L),
}

impl<'de, S: Deserialize<'de>, L: Deserialize<'de>> Deserialize<'de> for Either<S, L> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_newtype_struct(EITHER_MARKER, Shape(PhantomData))
    }
}

struct Shape<S, L>(PhantomData<(S, L)>);

impl<'de, S: Deserialize<'de>, L: Deserialize<'de>> de::Visitor<'de> for Shape<S, L> {
    type Value = Either<S, L>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value, a table or a list")
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, short: D) -> Result<Self::Value, D::Error> {
        S::deserialize(short).map(Either::Short)
    }

    fn visit_some<D: Deserializer<'de>>(self, long: D) -> Result<Self::Value, D::Error> {
        L::deserialize(long).map(Either::Long)
    }
}

/// The schema of a table whose keys are an enum's words, which that of a map leaves out.
pub(crate) struct Keyed<K, V>(PhantomData<(K, V)>);

impl<K: JsonSchema, V: JsonSchema> JsonSchema for Keyed<K, V> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        format!("{} by {}", V::schema_name(), K::schema_name()).into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        json_schema!({
            "type": "object",
            "propertyNames": generator.subschema_for::<K>(),
            "additionalProperties": generator.subschema_for::<V>(),
        })
    }
}

/// A number or a word: an argument of an order.
#[derive(Clone, Debug, PartialEq, serde::Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Arg {
    Number(crate::Fixed),
    Text(crate::Name),
}

/// An [`Arg`] as content writes it.
#[derive(Clone, Debug, PartialEq, JsonSchema)]
#[schemars(with = "Either<crate::Fixed, String>", inline)]
pub struct Literal(pub Arg);

impl<'de> Deserialize<'de> for Literal {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(NumberOrWord).map(Self)
    }
}

struct NumberOrWord;

impl de::Visitor<'_> for NumberOrWord {
    type Value = Arg;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a number or a word")
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<Arg, E> {
        Deserialize::deserialize(number.into_deserializer()).map(Arg::Number)
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<Arg, E> {
        Deserialize::deserialize(number.into_deserializer()).map(Arg::Number)
    }

    fn visit_str<E>(self, word: &str) -> Result<Arg, E> {
        Ok(Arg::Text(word.into()))
    }
}
