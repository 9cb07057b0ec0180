//! The call in progress, as callbacks reach it.

use std::cell::{Cell, RefCell, RefMut};
use std::collections::BTreeMap;
use std::ops::{ControlFlow, Deref};
use std::sync::Arc;

use indexmap::IndexSet;
use mlua::Result;
use quarrel_rules::{Id, Limits, Pack, Rules, Tags};
use quarrel_sim::brains::tactics::Memory;
use quarrel_sim::scripts::StateEdit;
use quarrel_sim::{
    Action, Call, Command, Rng, ScriptTable, ScriptValue, StateKey, Transaction, UnitId, World,
};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::copies::Rerun;
use super::output::{Map, Output, Pushed};
use super::stand_ins::StandIn;
use super::{Runtime, Stack, Table, fail};
use crate::sandbox::ScriptError;
use crate::sandbox::raw::{RegistryRef, lending};

/// Everything that a callback can reach.
pub type Env<'a> = &'a Environment<'a>;

/// What an [`Env`] refers to: the call in progress, and the stack of the function that is running.
pub struct Environment<'a> {
    call: ActiveCall<'a>,
    pub stack: Stack<'a>,
}

/// The call in progress. mlua's callbacks, which have no stack, reach only this.
#[derive(Clone, Copy)]
pub struct ActiveCall<'a> {
    pub world: &'a World,
    pub runtime: &'a Runtime,
    pub frame: &'a Frame<'a>,
}

lending!(ActiveCall);

impl<'a> Deref for Environment<'a> {
    type Target = ActiveCall<'a>;

    #[inline]
    fn deref(&self) -> &ActiveCall<'a> {
        &self.call
    }
}

/// A [`Call`], and what follows from it.
pub struct Frame<'a> {
    call: &'a Call<'a>,
    /// The pack of the function that was called.
    pub pack: Id<Pack>,
    /// The source and the target, if they have the two fast handles.
    pub pinned: [Option<UnitId>; 2],
    /// As a transaction has it.
    rng: RefCell<Option<Rng>>,
    /// Whether it has touched the [`Work`], which most formulas do not.
    worked: Cell<bool>,
}

/// What a call has queued, and what it has worked out once.
#[derive(Default)]
pub struct Work {
    pub commands: Vec<Command>,
    pub logged_bytes: usize,
    /// The state tables that it has opened, and those that it leaves changed.
    pub states: BTreeMap<StateKey, RegistryRef>,
    pub changed: Vec<(StateKey, Arc<ScriptTable>)>,
    pub edits: Vec<StateEdit>,
    /// By the address of each one's table. One that has been filled stays here, unused.
    pub(super) stand_ins: BTreeMap<usize, StandIn>,
    /// The members of `ctx` that were made for this call.
    pub members: Vec<(&'static str, RegistryRef)>,
    pub visible: FxHashMap<UnitId, bool>,
    /// The shots and areas that it is the first of its team's calls to be told of.
    pub noticed: IndexSet<u64, FxBuildHasher>,
    /// What the `std` blocks now remember.
    pub memories: BTreeMap<UnitId, Memory>,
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
    fn new(call: &'a Call<'a>, pack: Id<Pack>, world: &World, rng: &Option<Rng>) -> Self {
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
    pub fn enter<R: PartialEq>(
        &self,
        world: &World,
        call: &Call<'_>,
        pack: Id<Pack>,
        transaction: &mut Transaction,
        mut body: impl FnMut(Env) -> Result<R>,
    ) -> std::result::Result<R, ScriptError> {
        let mut rerun: Option<Box<Rerun<R>>> = None;
        loop {
            match (self.attempt(world, call, pack, transaction, &mut body), &mut rerun) {
                (Err(error), None) if error.is_write_to_frozen() => {
                    rerun = Some(Rerun::start(self, error, transaction));
                }
                (result, None) => return result,
                (result, Some(rerun)) => {
                    if let ControlFlow::Break(result) = rerun.take(self, result, transaction) {
                        return result;
                    }
                }
            }
        }
    }

    #[inline(always)]
    fn attempt<R>(
        &self,
        world: &World,
        call: &Call<'_>,
        pack: Id<Pack>,
        transaction: &mut Transaction,
        body: impl FnOnce(Env) -> Result<R>,
    ) -> std::result::Result<R, ScriptError> {
        let frame = Frame::new(call, pack, world, &transaction.rng);
        let call = ActiveCall { world, runtime: self, frame: &frame };
        // An error's `__tostring` runs once `body` has unwound, and may still use the API.
        let run = |stack: Stack| {
            let env = &call.on(stack);
            env.begin_reading().and_then(|()| body(env))
        };
        let result = lend(&call, || self.sandbox.run_raw(run));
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
        let Work {
            commands,
            logged_bytes,
            states,
            changed,
            edits,
            stand_ins,
            members,
            visible,
            noticed,
            memories,
        } = &mut *self.work.borrow_mut();
        if let Some(transaction) = transaction {
            match transaction.commands.is_empty() {
                true => std::mem::swap(&mut transaction.commands, commands),
                false => transaction.commands.append(commands),
            }
            transaction.states.append(changed);
            transaction.edits.append(edits);
            if !noticed.is_empty() || !memories.is_empty() {
                transaction.noticed.extend(noticed.iter());
                transaction.memories.extend(std::mem::take(memories));
            }
        } else {
            commands.clear();
            changed.clear();
            edits.clear();
            memories.clear();
        }
        *logged_bytes = 0;
        // Clearing would take time by the most that any call has put in it.
        if !noticed.is_empty() {
            *noticed = IndexSet::default();
        }
        if visible.capacity() > 64 {
            *visible = FxHashMap::default();
        }
        visible.clear();
        self.sandbox.release(members.drain(..).map(|(_, reference)| reference));
        while let Some((_, stand_in)) = stand_ins.pop_last() {
            self.sandbox.release(stand_in.into_references());
        }
        while let Some((_, reference)) = states.pop_last() {
            self.sandbox.release([reference]);
        }
    }
}

/// The call in progress. Scripts run at no other time once the API exists.
#[inline(always)]
pub fn active_call<R>(body: impl FnOnce(&ActiveCall) -> R) -> R {
    borrowed(|call| {
        let call = call.expect("the API is reached only through a call");
        call.runtime.readings.note_other();
        body(call)
    })
}

/// Like [`current`], for a function that notes in [`Runtime::readings`] whatever it tells the script.
#[inline(always)]
pub fn for_reading<R>(stack: Stack, body: impl FnOnce(Env) -> R) -> R {
    borrowed(|call| body(&call.expect("the API is reached only through a call").on(stack)))
}

/// The environment of the native function that has this stack.
#[inline(always)]
pub fn current<R>(stack: Stack, body: impl FnOnce(Env) -> R) -> R {
    active_call(|call| body(&call.on(stack)))
}

impl<'a> ActiveCall<'a> {
    /// The environment of a function that runs in this call.
    #[inline(always)]
    pub fn on(self, stack: Stack<'a>) -> Environment<'a> {
        Environment { call: self, stack }
    }

    #[inline]
    pub fn rules(&self) -> &'a Rules {
        &self.world.rules
    }

    #[inline]
    pub fn limits(&self) -> &'a Limits {
        &self.runtime.limits
    }

    #[inline]
    pub fn charge(&self, steps: usize) -> Result<()> {
        self.runtime.sandbox.budget().charge(steps as u64)
    }

    /// The generator that the call draws from.
    #[inline]
    pub fn rng(&self) -> RefMut<'a, Rng> {
        let first = || self.frame.generator(self.world);
        RefMut::map(self.frame.rng.borrow_mut(), |rng| rng.get_or_insert_with(first))
    }

    /// `change` must not come back here.
    #[inline]
    pub fn work<R>(&self, change: impl FnOnce(&mut Work) -> R) -> R {
        self.frame.worked.set(true);
        change(&mut self.runtime.work.borrow_mut())
    }

    #[inline(always)]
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

    /// Queues an action that nothing follows.
    pub fn act(&self, unit: UnitId, action: Action) -> Result<()> {
        self.queue(Command::Act { unit, action, then: None })
    }
}

impl Environment<'_> {
    /// Pushes a table with room for this many items and fields, which are charged for, and fills it.
    #[inline]
    pub fn table(
        &self,
        items: usize,
        fields: usize,
        fill: impl FnOnce(Table) -> Result<()>,
    ) -> Result<Pushed> {
        self.charge(1 + items + fields)?;
        self.stack.push_table(items, fields, fill).map(|()| Pushed)
    }

    /// A member of `ctx` that is made at most once in a call, so that changes to it hold.
    pub fn once(
        &self,
        name: &'static str,
        make: impl FnOnce() -> Result<Pushed>,
    ) -> Result<Pushed> {
        if let Some((_, made)) = self.runtime.work.borrow().members.iter().find(|it| it.0 == name) {
            self.stack.push_ref(made);
            return Ok(Pushed);
        }
        make()?;
        let made = self.stack.ref_top();
        self.work(|work| work.members.push((name, made)));
        Ok(Pushed)
    }

    /// The one frozen table of a set of tags. It is charged for as if it were new.
    pub fn tag_set(&self, tags: &Tags) -> Result<Pushed> {
        if let Some(made) = self.runtime.tag_sets.borrow().get(tags) {
            self.charge(1 + tags.iter().count())?;
            self.stack.push_ref(made);
            return Ok(Pushed);
        }
        let names = &self.rules().names.tags;
        Map(tags.iter().map(|tag| (&names[tag.index()], true)).collect()).write(self)?;
        let made = self.stack.ref_top();
        self.runtime.tag_sets.borrow_mut().insert(tags.clone(), made);
        Ok(Pushed)
    }

    /// A frozen copy of `part`, which must lie inside the rules. It is made once for each VM, and
    /// so cannot be charged for.
    pub fn content<T>(&self, part: &T, convert: impl FnOnce(&T) -> ScriptValue) -> Result<Pushed> {
        let address = std::ptr::from_ref(part).addr();
        if let Some(made) = self.runtime.content.borrow().get(&address) {
            self.stack.push_ref(made);
            return Ok(Pushed);
        }
        self.frozen(&convert(part))?;
        let made = self.stack.ref_top();
        self.runtime.content.borrow_mut().insert(address, made);
        Ok(Pushed)
    }
}
