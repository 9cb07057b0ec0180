//! A set of tags that several grantors add to.

use std::collections::BTreeMap;

use quarrel_rules::{Id, Tag, Tags};

/// A tag stays for as long as anything that gave it does.
#[derive(Clone, Debug, Default)]
pub(super) struct CountedTags {
    set: Tags,
    /// How many more than one have given each tag, where several have.
    extra: BTreeMap<Id<Tag>, u32>,
}

impl CountedTags {
    #[inline(always)]
    pub fn set(&self) -> &Tags {
        &self.set
    }

    pub fn add(&mut self, tags: &Tags) {
        for tag in tags.iter() {
            if self.set.contains(tag) {
                *self.extra.entry(tag).or_default() += 1;
            } else {
                self.set.insert(tag);
            }
        }
    }

    pub fn remove(&mut self, tags: &Tags) {
        for tag in tags.iter() {
            match self.extra.get_mut(&tag) {
                None => self.set.remove(tag),
                Some(1) => _ = self.extra.remove(&tag),
                Some(extra) => *extra -= 1,
            }
        }
    }
}
