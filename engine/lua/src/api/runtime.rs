//! What the API keeps for as long as its VM lasts.

use std::cell::RefCell;

use quarrel_rules::{Id, Limits, Name, Pack, Tags};
use quarrel_sim::Plain;
use rustc_hash::FxHashMap;

use super::env::{Setting, Work, current};
use super::objects::{self, Objects};
use super::output::{Map, Output, Pushed};
use super::words::Words;
use crate::Compiled;
use crate::sandbox::raw::{Kept, object_in};
use crate::sandbox::{Sandbox, ScriptError};

/// A sandbox with the API installed.
pub struct Runtime {
    pub compiled: Compiled,
    pub limits: Limits,
    /// What one call may log.
    pub log_bytes: usize,
    pub objects: Objects,
    pub(super) words: Words,
    /// Empty between calls, and kept for its memory.
    pub(super) work: RefCell<Work>,
    /// Frozen copies of parts of the rules, by the address of the original.
    content: RefCell<FxHashMap<usize, Kept>>,
    /// The full names of the functions that each pack has named.
    pub(super) callees: RefCell<FxHashMap<(Id<Pack>, Name), Name>>,
    /// The frozen table of each set of tags that has been asked for.
    pub(super) tag_sets: RefCell<FxHashMap<Tags, Kept>>,
    pub sandbox: Sandbox,
}

impl Runtime {
    pub fn new(
        sandbox: Sandbox,
        compiled: &Compiled,
        limits: &Limits,
    ) -> Result<Self, ScriptError> {
        sandbox.set_random(|low, high| {
            Ok(current(|env| env.frame.rng.borrow_mut().between(low, high)))
        });
        sandbox.set_print(|line| current(|env| env.log(line)));
        sandbox.set_key_order(|key| {
            let unit =
                current(|env| objects::unit_of(env, object_in(env.runtime.sandbox.lua(), key)?));
            unit.map(|unit| unit.index() as u64)
        });
        Ok(Self {
            compiled: compiled.clone(),
            limits: limits.clone(),
            log_bytes: 4096,
            objects: sandbox.run(|| sandbox.unmetered(|| Objects::new(sandbox.lua())))?,
            words: Words::default(),
            work: RefCell::default(),
            content: RefCell::default(),
            callees: RefCell::default(),
            tag_sets: RefCell::default(),
            sandbox,
        })
    }
}

impl Runtime {
    /// Between calls, keeps a long match from holding on to all that it has ever made.
    #[inline]
    pub(super) fn trim(&self) {
        const MOST_TAG_SETS: usize = 1024;
        self.objects.trim(&self.sandbox);
        if self.tag_sets.borrow().len() > MOST_TAG_SETS {
            self.tag_sets.take().into_values().for_each(|kept| self.sandbox.release(kept));
        }
    }
}

impl Setting<'_> {
    /// The one frozen table of a set of tags. It is charged for as if it were new.
    pub fn tag_set(&self, tags: &Tags) -> mlua::Result<Pushed> {
        if let Some(&kept) = self.runtime.tag_sets.borrow().get(tags) {
            self.charge(1 + tags.iter().count())?;
            self.stack.push_kept(kept);
            return Ok(Pushed);
        }
        let names = &self.rules().names.tags;
        Map(tags.iter().map(|tag| (&names[tag.index()], true)).collect()).write(self)?;
        let kept = self.stack.keep();
        self.runtime.tag_sets.borrow_mut().insert(tags.clone(), kept);
        Ok(Pushed)
    }

    /// A frozen copy of `part`, which must lie inside the rules. It is made once for each VM, and
    /// so cannot be charged for.
    pub fn content<T>(&self, part: &T, convert: impl FnOnce(&T) -> Plain) -> mlua::Result<Pushed> {
        let address = std::ptr::from_ref(part).addr();
        if let Some(&kept) = self.runtime.content.borrow().get(&address) {
            self.stack.push_kept(kept);
            return Ok(Pushed);
        }
        self.frozen(&convert(part))?;
        let kept = self.stack.keep();
        self.runtime.content.borrow_mut().insert(address, kept);
        Ok(Pushed)
    }
}
