//! What the API keeps for as long as its VM lasts.

use std::cell::RefCell;

use quarrel_rules::{Id, Limits, Name, Pack, Tags};
use rustc_hash::FxHashMap;

use super::copies::Copies;
use super::env::{Work, active_call};
use super::objects::{self, Objects};
use super::positions::Positions;
use super::readings::Readings;
use super::texts::Texts;
use super::words::Words;
use crate::Compiled;
use crate::sandbox::raw::{RegistryRef, object_number};
use crate::sandbox::{Sandbox, ScriptError};

/// A sandbox with the API installed.
pub struct Runtime {
    pub compiled: Compiled,
    pub limits: Limits,
    /// What one call may log.
    pub log_bytes: usize,
    pub objects: Objects,
    pub(super) words: Words,
    pub(super) texts: Texts,
    /// What the latest call has read.
    pub readings: Readings,
    pub(super) positions: Positions,
    pub(super) copies: Copies,
    /// The metatable of the tables that stand in for large ones, and its address.
    pub(super) stand_in: (RegistryRef, usize),
    /// Empty between calls, and kept for its memory.
    pub(super) work: RefCell<Work>,
    /// Frozen copies of parts of the rules, by the address of the original.
    pub(super) content: RefCell<FxHashMap<usize, RegistryRef>>,
    /// The full names of the functions that each pack has named.
    pub(super) callees: RefCell<FxHashMap<(Id<Pack>, Name), Name>>,
    /// The frozen table of each set of tags that has been asked for.
    pub(super) tag_sets: RefCell<FxHashMap<Tags, RegistryRef>>,
    /// Where `check` hooks run while a call is in progress here.
    pub(super) checker: RefCell<Option<Box<crate::Vm>>>,
    pub sandbox: Sandbox,
}

impl Runtime {
    pub fn new(
        sandbox: Sandbox,
        compiled: &Compiled,
        limits: &Limits,
    ) -> Result<Self, ScriptError> {
        sandbox.set_random(|low, high| Ok(active_call(|call| call.draw_between(low, high))));
        sandbox.set_print(|line| active_call(|call| call.log(line)));
        sandbox.set_raises_writes(true);
        sandbox.set_key_order(|key| {
            let unit = active_call(|call| {
                objects::unit_of(call, object_number(call.runtime.sandbox.lua(), key)?)
            });
            unit.map(|unit| unit.index() as u64)
        });
        Ok(Self {
            compiled: compiled.clone(),
            limits: limits.clone(),
            log_bytes: 4096,
            objects: sandbox.run(|| sandbox.unmetered(|| Objects::new(sandbox.lua())))?,
            words: Words::default(),
            texts: sandbox.run(|| sandbox.unmetered(|| Texts::new(sandbox.lua())))?,
            readings: Readings::default(),
            positions: sandbox.run(|| sandbox.unmetered(|| Positions::new(sandbox.lua())))?,
            copies: sandbox.run(|| sandbox.unmetered(|| Copies::new(sandbox.lua())))?,
            stand_in: sandbox
                .run(|| sandbox.unmetered(|| super::stand_ins::metatable(sandbox.lua())))?,
            work: RefCell::default(),
            content: RefCell::default(),
            callees: RefCell::default(),
            tag_sets: RefCell::default(),
            checker: RefCell::default(),
            sandbox,
        })
    }

    /// Starts a round of calls, which share a limit on time.
    pub fn begin_round(&self) {
        self.sandbox.budget().begin_round();
        self.checker.borrow().iter().for_each(|vm| vm.runtime.begin_round());
    }

    /// Between calls, keeps a long match from holding on to all that it has ever made.
    #[inline]
    pub(super) fn trim(&self) {
        const MOST_TAG_SETS: usize = 1024;
        self.objects.trim(&self.sandbox);
        self.positions.trim(&self.sandbox);
        if self.tag_sets.borrow().len() > MOST_TAG_SETS {
            self.sandbox.release(self.tag_sets.take().into_values());
        }
    }
}
