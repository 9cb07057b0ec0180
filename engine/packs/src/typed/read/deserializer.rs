//! One node as a serde deserializer, with the conventions that `quarrel-rules` describes.

use quarrel_rules::{
    EITHER_MARKER, FUNCTION_MARKER, Kind, Module, Named, TAG_MARKER, WHOLE, nearest,
};
use serde::de::{Deserializer, IntoDeserializer, Visitor};

use super::access::{Entries, Items, Variant};
use super::{Error, Reader};
use crate::diagnostics::report::suggest_or_list;
use crate::syntax::tree::{Node, Value};
use crate::typed::hints::misplaced;

/// The field that takes the keys which the others leave.
pub const REST: &str = "*";

pub type Keys = &'static [&'static str];

#[derive(Clone)]
pub struct Source<'a> {
    pub(super) reader: &'a Reader<'a>,
    pub(super) node: &'a Node,
    /// The keys of this table that outer types have read.
    pub(super) taken: Vec<Keys>,
}

impl<'a> Source<'a> {
    pub(super) fn new(reader: &'a Reader<'a>, node: &'a Node) -> Self {
        Self { reader, node, taken: Vec::new() }
    }

    pub(super) fn taking(mut self, keys: Keys) -> Self {
        self.taken.push(keys);
        self
    }

    pub(super) fn is_taken(&self, key: &str) -> bool {
        self.taken.iter().any(|keys| keys.contains(&key))
    }

    pub(super) fn expected(&self, what: &str) -> Error {
        let text = self.node.text().map_or("", |text| text.trim());
        let is_number = |text: &str| text.parse::<f64>().is_ok_and(f64::is_finite);
        let wants_number = what.contains("number");
        let help = if wants_number && is_number(text) {
            Some(format!("quotes make it text: write {text} without them"))
        } else if wants_number && is_number(&text.replace(',', ".")) {
            Some(format!("write {} with no quotes and no decimal comma", text.replace(',', ".")))
        } else if what.contains("`true`") && matches!(text, "true" | "false") {
            Some(format!("quotes make it text: write {text} without them"))
        } else if what == "a list" && self.node.table().is_none() {
            Some("put it in square brackets".into())
        } else if what == "a table" {
            match self.node.list() {
                Some([low, high]) if low.number().and(high.number()).is_some() => {
                    Some("for a random number, write `{ roll = [least, most] }`".into())
                }
                Some(_) => Some("give each entry a name, as in `{ NAME = ... }`".into()),
                None => matches!(self.node.value, Value::Bool(true))
                    .then(|| "write `{}` for the defaults".into()),
            }
        } else {
            None
        };
        let message = format!("expected {what}, found {}", self.node.describe());
        Error::Wrong { span: self.node.span, message, help }
    }

    /// Reports the keys that no type has taken.
    pub(super) fn refuse_the_rest(&self) {
        let known = || self.taken.iter().copied().flatten().copied().filter(|key| *key != REST);
        for (key, node) in
            self.node.entries().filter(|(key, _)| !self.is_taken(key) || &***key == REST)
        {
            self.reader.put_aside(node);
            if let Some(meant) = nearest(key, known()) {
                self.reader.misspelt.borrow_mut().insert((self.node, meant));
            }
            if !self.reader.report.would_drop_error(node.key) {
                let help = misplaced(key, &Vec::from_iter(known()), self.reader.scope)
                    .or_else(|| suggest_or_list(key, known()));
                self.reader.report.error(node.key, format!("unknown key `{key}`"), help);
            }
        }
    }

    fn whole<'de, V: Visitor<'de>>(
        self,
        least: i64,
        most: i64,
        visitor: V,
    ) -> Result<V::Value, Error> {
        match self.node.value {
            Value::Whole(number) if (least..=most).contains(&number) => visitor.visit_i64(number),
            Value::Whole(_) => {
                Err(self.expected(&format!("a whole number from {least} to {most}")))
            }
            _ => Err(self.expected("a whole number")),
        }
    }

    /// The index that a name stands for. One that stands for nothing is reported, and reads as 0.
    fn index(&self, marker: &str) -> Result<u32, Error> {
        let name = self.node.text().ok_or_else(|| self.expected("a name in quotes"))?;
        let index = self.reader.scope.and_then(|scope| match marker {
            TAG_MARKER => Some(scope.tag(name)),
            FUNCTION_MARKER => scope.function(name, self.node.span),
            Module::MARKER => scope.function(&format!("{name}.{WHOLE}"), self.node.span),
            _ => match Kind::from_key(&marker[1..])? {
                Kind::Brain => scope.brain(name, self.node),
                kind => scope.resolve(kind, name, self.node.span),
            },
        });
        self.reader.sound.set(self.reader.sound.get() && index.is_some());
        Ok(index.unwrap_or(0) as u32)
    }
}

macro_rules! whole_numbers {
    ($($method:ident $least:expr, $most:expr;)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
            self.whole($least.into(), $most.into(), visitor)
        }
    )*};
}

impl<'de> Deserializer<'de> for Source<'_> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match &self.node.value {
            Value::Bool(flag) => visitor.visit_bool(*flag),
            Value::Whole(number) => visitor.visit_i64(*number),
            Value::Decimal(number) => visitor.visit_f64(*number),
            Value::Text(text) => visitor.visit_str(text),
            Value::List(_) => self.deserialize_seq(visitor),
            Value::Table(_) => self.deserialize_map(visitor),
        }
    }

    whole_numbers! {
        deserialize_u8 0, u8::MAX;
        deserialize_u16 0, u16::MAX;
        deserialize_u32 0, u32::MAX;
        deserialize_u64 0, i64::MAX;
        deserialize_i32 i32::MIN, i32::MAX;
        deserialize_i64 i64::MIN, i64::MAX;
    }

    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.node.number().ok_or_else(|| self.expected("a number"))?;
        self.deserialize_any(visitor)
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.node.value {
            Value::Bool(flag) => visitor.visit_bool(flag),
            _ => Err(self.expected("`true` or `false`")),
        }
    }

    fn deserialize_char<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.node.text().and_then(|text| text.parse().ok()) {
            Some(only) => visitor.visit_char(only),
            None => Err(self.expected("one character in quotes")),
        }
    }

    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_str(self.node.text().ok_or_else(|| self.expected("text in quotes"))?)
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.deserialize_str(visitor)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_some(self)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        match (name, &self.node.value) {
            (EITHER_MARKER, Value::List(_) | Value::Table(_)) => visitor.visit_some(self),
            _ if name == EITHER_MARKER || !name.starts_with('$') => {
                visitor.visit_newtype_struct(self)
            }
            _ => visitor.visit_newtype_struct(self.index(name)?.into_deserializer()),
        }
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let items = self.node.list().ok_or_else(|| self.expected("a list"))?;
        visitor.visit_seq(Items { reader: self.reader, items: items.iter() })
    }

    fn deserialize_tuple<V: Visitor<'de>>(
        self,
        length: usize,
        visitor: V,
    ) -> Result<V::Value, Error> {
        match self.node.list().map(<[Node]>::len) {
            Some(found) if found == length => self.deserialize_seq(visitor),
            Some(found) => Err(Error::Wrong {
                span: self.node.span,
                message: format!("expected a list of {length} values, found {found}"),
                help: None,
            }),
            None => Err(self.expected(&format!("a list of {length} values"))),
        }
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_map(Entries::new(self, None)?)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        fields: Keys,
        visitor: V,
    ) -> Result<V::Value, Error> {
        if !fields.contains(&REST) {
            self.clone().taking(fields).refuse_the_rest();
        }
        visitor.visit_map(Entries::new(self, Some(fields))?)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        variants: Keys,
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_enum(Variant::new(self, variants)?)
    }

    serde::forward_to_deserialize_any! {
        i8 i16 f32 bytes byte_buf unit unit_struct tuple_struct identifier ignored_any
    }
}
