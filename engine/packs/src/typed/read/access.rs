//! Hands serde the parts of lists, tables and enums, and blames the part that fails.

use quarrel_rules::{Name, nearest};
use serde::Deserializer;
use serde::de::{self, DeserializeSeed, IntoDeserializer, Visitor};

use super::deserializer::{Keys, REST, Source};
use super::{Error, Reader};
use crate::diagnostics::report::{did_you_mean, suggest_or_list};
use crate::syntax::tree::{Node, Value};

pub struct Items<'a> {
    pub reader: &'a Reader<'a>,
    pub items: std::slice::Iter<'a, Node>,
}

impl<'de> de::SeqAccess<'de> for Items<'_> {
    type Error = Error;

    fn next_element_seed<T: DeserializeSeed<'de>>(
        &mut self,
        seed: T,
    ) -> Result<Option<T::Value>, Error> {
        let reader = self.reader;
        let Some(item) = self.items.find(|item| !reader.is_set_aside(item)) else {
            return Ok(None);
        };
        seed.deserialize(Source::new(reader, item))
            .map(Some)
            .map_err(|e| reader.blame(item, None, e))
    }
}

pub struct Entries<'a> {
    source: Source<'a>,
    /// A struct's fields. Without them, the table's keys are names.
    fields: Option<Keys>,
    entries: indexmap::map::Iter<'a, Name, Node>,
    /// The entry whose key was read last, or `None` for [`REST`].
    current: Option<(&'a Name, &'a Node)>,
    rest_is_due: bool,
}

impl<'a> Entries<'a> {
    pub fn new(source: Source<'a>, fields: Option<Keys>) -> Result<Self, Error> {
        let entries = source.node.table().ok_or_else(|| source.expected("a table"))?.iter();
        let rest_is_due = fields.is_some_and(|fields| fields.contains(&REST));
        Ok(Self { source, fields, entries, current: None, rest_is_due })
    }
}

impl<'de> de::MapAccess<'de> for Entries<'_> {
    type Error = Error;

    fn next_key_seed<K: DeserializeSeed<'de>>(
        &mut self,
        seed: K,
    ) -> Result<Option<K::Value>, Error> {
        let Self { source, fields, .. } = self;
        let reader = source.reader;
        self.current = self.entries.find(|(key, node)| {
            fields.is_none_or(|fields| fields.contains(&&***key) && &***key != REST)
                && !source.is_taken(key)
                && !reader.is_set_aside(node)
        });
        match self.current {
            Some((key, node)) => {
                let key = Node::new(Value::Text(key.clone()), node.key);
                let read = seed.deserialize(Source::new(reader, &key));
                read.map(Some).map_err(|error| reader.blame(node, None, error))
            }
            None if std::mem::take(&mut self.rest_is_due) => {
                seed.deserialize(REST.into_deserializer()).map(Some)
            }
            None => Ok(None),
        }
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value, Error> {
        let Some((key, node)) = self.current else {
            return seed.deserialize(self.source.clone().taking(self.fields.unwrap_or_default()));
        };
        let reader = self.source.reader;
        let within = self.fields.is_none().then_some((self.source.node, &**key));
        seed.deserialize(Source::new(reader, node))
            .map_err(|error| reader.blame(node, within, error))
    }
}

/// One of an enum's variants, and the source of its content. A bare word has none.
pub struct Variant<'a> {
    name: &'a str,
    written: Source<'a>,
    content: Option<Source<'a>>,
}

impl<'a> Variant<'a> {
    pub fn new(written: Source<'a>, variants: Keys) -> Result<Self, Error> {
        let Source { reader, node, .. } = written;
        let only = node.entries().next().filter(|(key, inner)| {
            let alone = written.taken.is_empty() && node.entries().count() == 1;
            alone && inner.table().is_none() && nearest(key, variants.iter().copied()).is_some()
        });
        let (name, span, content) = match (&node.value, node.get("type"), only) {
            (Value::Text(word), ..) => (word, node.span, None),
            (_, Some(tag), _) => {
                let word = tag.text().ok_or_else(|| Source::new(reader, tag).expected("a word"))?;
                (word, tag.span, Some(written.clone().taking(&["type"])))
            }
            (_, _, Some((key, inner))) => (key, inner.key, Some(Source::new(reader, inner))),
            (Value::Table(table), ..) => {
                let slip = nearest("type", table.keys().map(|key| &**key));
                return Err(slip.map_or(Error::Missing("type"), |key| Error::Wrong {
                    span: table[key].key,
                    message: format!("unknown key `{key}`"),
                    help: Some(did_you_mean(key, "type")),
                }));
            }
            _ => return Err(written.expected(&format!("one of `{}`", variants.join("`, `")))),
        };
        if !variants.contains(&&**name) {
            let help = suggest_or_list(name, variants.iter().copied());
            return Err(Error::Wrong { span, message: format!("unknown choice `{name}`"), help });
        }
        Ok(Self { name, written, content })
    }

    fn content(self) -> Result<Source<'a>, Error> {
        let wanted = || format!("a table that says more about `{}`", self.name);
        self.content.ok_or_else(|| self.written.expected(&wanted()))
    }
}

impl<'de> de::EnumAccess<'de> for Variant<'_> {
    type Error = Error;
    type Variant = Self;

    fn variant_seed<V: DeserializeSeed<'de>>(self, seed: V) -> Result<(V::Value, Self), Error> {
        Ok((seed.deserialize(IntoDeserializer::<Error>::into_deserializer(self.name))?, self))
    }
}

impl<'de> de::VariantAccess<'de> for Variant<'_> {
    type Error = Error;

    fn unit_variant(self) -> Result<(), Error> {
        match &self.content {
            Some(content) if content.node.table().is_none() => {
                return Err(self.written.expected(&format!("just \"{}\"", self.name)));
            }
            Some(content) => content.refuse_the_rest(),
            None => {}
        }
        Ok(())
    }

    fn newtype_variant_seed<T: DeserializeSeed<'de>>(self, seed: T) -> Result<T::Value, Error> {
        seed.deserialize(self.content()?)
    }

    fn tuple_variant<V: Visitor<'de>>(self, length: usize, visitor: V) -> Result<V::Value, Error> {
        self.content()?.deserialize_tuple(length, visitor)
    }

    fn struct_variant<V: Visitor<'de>>(self, fields: Keys, visitor: V) -> Result<V::Value, Error> {
        self.content()?.deserialize_struct("", fields, visitor)
    }
}
