//! Dense indices that stand for names once content is linked.

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::num::NonZeroU32;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::Kind;

/// The newtype name by which the loader knows a Lua function's name.
pub const FUNCTION_MARKER: &str = "$function";
/// The newtype name by which the loader knows a tag.
pub const TAG_MARKER: &str = "$tag";

/// Something that content refers to by name.
pub trait Named {
    /// The newtype name by which the loader knows such a reference.
    const MARKER: &'static str;
}

/// A definition of one of the kinds that packs declare as `[kind.name]`.
pub trait Definition: Named + Sized {
    const KIND: Kind;
    /// All definitions of this kind.
    fn all(definitions: &crate::Definitions) -> &[Self];
}

/// The index of a `T`. It means something only beside its [`Rules`](crate::Rules).
///
/// It holds one more than the index, so that an `Option` of it is no larger.
pub struct Id<T>(NonZeroU32, PhantomData<fn() -> T>);

impl<T> Id<T> {
    /// No other comes after it.
    pub const LAST: Self = Self(NonZeroU32::MAX, PhantomData);

    #[inline(always)]
    pub const fn new(index: usize) -> Self {
        Self(NonZeroU32::MIN.saturating_add(index as u32), PhantomData)
    }

    #[inline(always)]
    pub const fn index(self) -> usize {
        (self.0.get() - 1) as usize
    }
}

impl<T> Clone for Id<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Id<T> {}

impl<T> Default for Id<T> {
    fn default() -> Self {
        Self::new(0)
    }
}

impl<T> PartialEq for Id<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T> Eq for Id<T> {}

impl<T> PartialOrd for Id<T> {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl<T> Ord for Id<T> {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        self.0.cmp(&other.0)
    }
}

impl<T> Hash for Id<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

impl<T> fmt::Debug for Id<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{}", self.index())
    }
}

impl<T: Named> Serialize for Id<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if MENTIONS.is_set() {
            MENTIONS.with(|(marker, found)| {
                found.borrow_mut().extend((*marker == T::MARKER).then_some(self.index()));
            });
        }
        serializer.serialize_newtype_struct(T::MARKER, &(self.index() as u32))
    }
}

impl<'de, T: Named> Deserialize<'de> for Id<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let index = deserializer.deserialize_newtype_struct(T::MARKER, Index)?;
        if !TRANSLATION.is_set() {
            return Ok(Self::new(index as usize));
        }
        let translated = TRANSLATION.with(|translation| translation.of(T::MARKER, index));
        translated.map(Self::new).map_err(de::Error::custom)
    }
}

scoped_tls::scoped_thread_local!(static TRANSLATION: Translation);
scoped_tls::scoped_thread_local!(static MENTIONS: (&'static str, RefCell<Vec<usize>>));

/// Every id of a `T` that is serialised during `write`.
pub fn mentions<T: Named>(write: impl FnOnce()) -> impl Iterator<Item = Id<T>> {
    let mentions = (T::MARKER, RefCell::default());
    MENTIONS.set(&mentions, write);
    mentions.1.into_inner().into_iter().map(Id::new)
}

/// What stored indices mean now. Every [`Id`] that is read within [`Translation::apply`] passes
/// through it, so no field can be forgotten, and none can come out of bounds.
#[derive(Default)]
pub struct Translation {
    renumbered: BTreeMap<&'static str, Vec<Result<usize, String>>>,
    counts: BTreeMap<&'static str, usize>,
}

impl Translation {
    /// For each stored index under `marker`: the new index, or why there is none.
    pub fn renumber(&mut self, marker: &'static str, table: Vec<Result<usize, String>>) {
        self.renumbered.insert(marker, table);
    }

    /// Indices below `count` stay as they are.
    pub fn keep<T: Named>(&mut self, count: usize) {
        self.counts.insert(T::MARKER, count);
    }

    pub fn apply<R>(&self, read: impl FnOnce() -> R) -> R {
        TRANSLATION.set(self, read)
    }

    fn of(&self, marker: &'static str, index: u32) -> Result<usize, String> {
        let index = index as usize;
        if self.counts.get(marker).is_some_and(|&count| index < count) {
            return Ok(index);
        }
        let known = self.renumbered.get(marker).and_then(|table| table.get(index)).cloned();
        known.unwrap_or_else(|| {
            Err(format!("it refers to {} {index}, but holds none", &marker[1..]))
        })
    }
}

struct Index;

impl<'de> de::Visitor<'de> for Index {
    type Value = u32;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a name")
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, inner: D) -> Result<u32, D::Error> {
        u32::deserialize(inner)
    }
}

impl<T: Named> JsonSchema for Id<T> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        T::MARKER[1..].into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "string", "x-names": &T::MARKER[1..] })
    }
}
