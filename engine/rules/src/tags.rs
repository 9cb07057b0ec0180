//! Tags: free words that content filters by, held as bits.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Deserializer};
use smallvec::SmallVec;

use crate::{Id, Named, TAG_MARKER};

/// A word that needs no definition, and is shared by all packs.
pub struct Tag;

impl Named for Tag {
    const MARKER: &'static str = TAG_MARKER;
}

/// A set of tags.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Tags(SmallVec<[u64; 1]>);

impl Tags {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    #[inline]
    pub fn contains(&self, tag: Id<Tag>) -> bool {
        self.0.get(tag.index() / 64).is_some_and(|word| word >> (tag.index() % 64) & 1 == 1)
    }

    pub fn insert(&mut self, tag: Id<Tag>) {
        self.0.resize(self.0.len().max(tag.index() / 64 + 1), 0);
        self.0[tag.index() / 64] |= 1 << (tag.index() % 64);
    }

    pub fn remove(&mut self, tag: Id<Tag>) {
        if let Some(word) = self.0.get_mut(tag.index() / 64) {
            *word &= !(1 << (tag.index() % 64));
        }
        // No set ends in an empty word, so that equal sets have equal words.
        while self.0.last() == Some(&0) {
            self.0.pop();
        }
    }

    pub fn add(&mut self, other: &Self) {
        self.0.resize(self.0.len().max(other.0.len()), 0);
        self.0.iter_mut().zip(&other.0).for_each(|(word, more)| *word |= more);
    }

    #[inline]
    pub fn has_any(&self, other: &Self) -> bool {
        !self.is_empty() && self.0.iter().zip(&other.0).any(|(a, b)| a & b != 0)
    }

    #[inline]
    pub fn has_all(&self, other: &Self) -> bool {
        other.is_empty()
            || other.0.len() <= self.0.len()
                && self.0.iter().zip(&other.0).all(|(a, b)| a & b == *b)
    }

    pub fn iter(&self) -> impl Iterator<Item = Id<Tag>> + '_ {
        self.0.iter().enumerate().flat_map(|(place, &word)| {
            quarrel_space::bits(word).map(move |bit| Id::new(place * 64 + bit as usize))
        })
    }
}

impl FromIterator<Id<Tag>> for Tags {
    fn from_iter<I: IntoIterator<Item = Id<Tag>>>(tags: I) -> Self {
        let mut set = Self::default();
        tags.into_iter().for_each(|tag| set.insert(tag));
        set
    }
}

impl<'de> Deserialize<'de> for Tags {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Vec::deserialize(deserializer).map(Self::from_iter)
    }
}

impl JsonSchema for Tags {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        "Tags".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        <Vec<Id<Tag>>>::json_schema(generator)
    }
}
