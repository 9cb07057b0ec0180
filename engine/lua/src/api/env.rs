//! The call in progress, as callbacks reach it.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::ops::Deref;
use std::sync::Arc;

use mlua::Result;
use quarrel_rules::{Id, Limits, Pack, Rules};
use quarrel_sim::{Call, Command, PlainTable, Rng, StateKey, Transaction, UnitId, World};
use rustc_hash::FxHashMap;

use super::output::Pushed;
use super::{Runtime, Stack, Table, fail};
use crate::sandbox::ScriptError;
use crate::sandbox::raw::{Kept, lending};

/// Everything that a callback can reach.
pub type Env<'a> = &'a Setting<'a>;

/// What an [`Env`] refers to.
pub struct Setting<'a> {
    pub world: &'a World,
    pub runtime: &'a Runtime,
    pub frame: &'a Frame<'a>,
    pub stack: Stack<'a>,
}

lending!(Setting);

/// A [`Call`], and what follows from it.
pub struct Frame<'a> {
    call: &'a Call<'a>,
    /// The pack of the function that was called.
    pub pack: Id<Pack>,
    /// The source and the target, if they have the two fast handles.
    pub pinned: [Option<UnitId>; 2],
    pub rng: RefCell<Rng>,
    /// Whether it has touched the [`Work`], which most formulas do not.
    worked: Cell<bool>,
}

/// What a call has queued, and what it has worked out once.
#[derive(Default)]
pub struct Work {
    pub commands: Vec<Command>,
    pub logged_bytes: usize,
    /// The state tables that it has opened, and those that it leaves changed.
    pub states: BTreeMap<StateKey, Kept>,
    pub changed: Vec<(StateKey, Arc<PlainTable>)>,
    /// The members of `ctx` that were made for this call.
    pub members: Vec<(&'static str, Kept)>,
    pub visible: FxHashMap<UnitId, bool>,
}

impl<'a> Deref for Frame<'a> {
    type Target = Call<'a>;

    #[inline]
    fn deref(&self) -> &Call<'a> {
        self.call
    }
}

impl<'a> Frame<'a> {
    #[inline]
    fn new(call: &'a Call<'a>, pack: Id<Pack>, world: &World, rng: &Rng) -> Self {
        // The fast handles neither hide a unit from a brain nor give way to a hook's own fields.
        let replaced =
            call.fields.iter().any(|(name, _)| matches!(*name, "source" | "target" | "unit"));
        let pin = |unit: Option<UnitId>| {
            unit.filter(|&unit| !replaced && call.side.is_none_or(|side| world[unit].team == side))
        };
        let pinned = [pin(call.source), pin(call.target)];
        Self { call, pack, pinned, rng: RefCell::new(rng.clone()), worked: Cell::new(false) }
    }

    /// Whose `ctx.state` it has.
    pub fn own_state(&self) -> StateKey {
        self.state.unwrap_or(StateKey::Pack(self.pack))
    }

    #[inline]
    pub fn has_work(&self) -> bool {
        self.worked.get()
    }
}

impl Runtime {
    /// Runs `body` as one call on a fresh budget. If it succeeds, `transaction` gets what it asked for.
    #[inline]
    pub fn enter<R>(
        &self,
        (world, call, pack): (&World, &Call<'_>, Id<Pack>),
        transaction: &mut Transaction,
        body: impl FnOnce(Env) -> Result<R>,
    ) -> std::result::Result<R, ScriptError> {
        let frame = Frame::new(call, pack, world, &transaction.rng);
        // SAFETY: only `body` and native functions reach it, and they run inside `run_raw`.
        #[allow(unsafe_code)]
        let stack = unsafe { self.sandbox.stack() };
        let env = &Setting { world, runtime: self, frame: &frame, stack };
        // An error's `__tostring` runs once `body` has unwound, and may still use the API.
        let result = lend(env, || self.sandbox.run_raw(|| body(env)));
        transaction.steps = self.sandbox.steps_used();
        // Otherwise each of a tick's calls could hold it up for as long again.
        if result.is_err() && self.sandbox.budget().timed_out() {
            transaction.steps = u64::MAX;
        }
        if frame.has_work() {
            self.finish_work(result.is_ok().then_some(transaction));
        }
        self.trim();
        if result.is_ok() {
            transaction.rng = frame.rng.into_inner();
        }
        result
    }

    fn finish_work(&self, transaction: Option<&mut Transaction>) {
        let Work { commands, logged_bytes, states, changed, members, visible } =
            &mut *self.work.borrow_mut();
        if let Some(transaction) = transaction {
            transaction.commands.append(commands);
            transaction.states.append(changed);
        }
        commands.clear();
        changed.clear();
        *logged_bytes = 0;
        // Clearing would take time by the most that any call has put in it.
        if !visible.is_empty() {
            *visible = FxHashMap::default();
        }
        members.drain(..).for_each(|(_, kept)| self.sandbox.release(kept));
        while let Some((_, kept)) = states.pop_last() {
            self.sandbox.release(kept);
        }
    }
}

/// The call in progress. Scripts run at no other time once the API exists.
#[inline(always)]
pub fn current<R>(body: impl FnOnce(Env) -> R) -> R {
    borrowed(|env| body(env.expect("the API is reached only through a call")))
}

impl<'a> Setting<'a> {
    #[inline]
    pub fn rules(&self) -> &'a Rules {
        self.world.rules()
    }

    #[inline]
    pub fn limits(&self) -> &'a Limits {
        &self.runtime.limits
    }

    #[inline]
    pub fn charge(&self, steps: usize) -> Result<()> {
        self.runtime.sandbox.budget().charge(steps as u64)
    }

    /// `change` must not come back here.
    #[inline]
    pub fn work<R>(&self, change: impl FnOnce(&mut Work) -> R) -> R {
        self.frame.worked.set(true);
        change(&mut self.runtime.work.borrow_mut())
    }

    /// Pushes a table with room for this many items and fields, which are charged for.
    #[inline]
    pub fn table(&self, items: usize, fields: usize) -> Result<Table<'a>> {
        self.charge(1 + items + fields)?;
        Ok(self.stack.push_table(items, fields))
    }

    #[inline]
    pub fn queue(&self, command: Command) -> Result<()> {
        let most = self.limits().effects_per_order;
        self.work(|work| {
            if work.commands.len() >= most as usize {
                return fail(format!("one call may queue at most {most} commands"));
            }
            work.commands.push(command);
            Ok(())
        })
    }

    /// A member of `ctx` that is made at most once in a call, so that changes to it hold.
    pub fn once(
        &self,
        name: &'static str,
        make: impl FnOnce() -> Result<Pushed>,
    ) -> Result<Pushed> {
        match self.work(|work| work.members.iter().find(|(own, _)| *own == name).copied()) {
            Some((_, kept)) => self.stack.push_kept(kept),
            None => {
                make()?;
                let kept = self.stack.keep();
                self.work(|work| work.members.push((name, kept)));
            }
        }
        Ok(Pushed)
    }
}
