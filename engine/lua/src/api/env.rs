//! The call in progress, as callbacks reach it.

use std::cell::RefCell;
use std::sync::Arc;

use mlua::{Lua, Result, Table, Value};
use quarrel_rules::{Data, Fixed, Id, Limits, Pack, Rules};
use quarrel_sim::{
    Args, Call, Cause, Command, Plain, PlainTable, Rng, StateKey, TeamId, Transaction, UnitId,
    World,
};
use quarrel_space::Point;
use rustc_hash::FxHashMap;
use scoped_tls::scoped_thread_local;

use super::{Runtime, fail};

scoped_thread_local!(static WORLD: World);
scoped_thread_local!(static RUNTIME: Runtime);
scoped_thread_local!(static FRAME: Frame);
scoped_thread_local!(pub(super) static DATA: Data);

/// Everything that a callback can reach.
#[derive(Clone, Copy)]
pub struct Env<'a> {
    pub world: &'a World,
    pub runtime: &'a Runtime,
    pub frame: &'a Frame,
}

/// A [`Call`] without its borrows, which a thread-local cannot hold, and what it has done so far.
pub struct Frame {
    /// The pack of the function that was called.
    pub pack: Id<Pack>,
    pub state: StateKey,
    pub has_data: bool,
    pub cause: Cause,
    pub actor: Option<UnitId>,
    pub source: Option<UnitId>,
    pub target: Option<UnitId>,
    pub other: Option<UnitId>,
    pub amount: Option<Fixed>,
    pub at: Option<Point>,
    pub from: Option<Point>,
    pub args: Args,
    pub fields: Vec<(&'static str, Plain)>,
    pub side: Option<TeamId>,
    pub is_program: bool,
    /// The source and the target, if they have the two fast handles.
    pub pinned: [Option<UnitId>; 2],
    pub rng: RefCell<Rng>,
    /// Most formulas need none of it.
    work: RefCell<Option<Box<Work>>>,
}

/// What a call has queued, and what it has worked out once.
#[derive(Default)]
pub struct Work {
    pub commands: Vec<Command>,
    pub logged_bytes: usize,
    /// The state tables that it has opened.
    pub states: std::collections::BTreeMap<StateKey, Table>,
    /// The members of `ctx` that were made for this call.
    pub members: Vec<(&'static str, Value)>,
    pub visible: FxHashMap<UnitId, bool>,
}

/// New contents for state tables.
pub type States = Vec<(StateKey, Arc<PlainTable>)>;

impl Frame {
    #[inline]
    pub fn new(call: &Call<'_>, pack: Id<Pack>, rng: &Rng) -> Self {
        // The fast handles neither hide a unit from a brain nor give way to a hook's own fields.
        let plain = call.side.is_none()
            && !call.fields.iter().any(|(name, _)| matches!(*name, "source" | "target"));
        Self {
            pack,
            state: call.state.unwrap_or(StateKey::Pack(pack)),
            has_data: call.data.is_some(),
            cause: call.cause,
            actor: call.actor,
            source: call.source,
            target: call.target,
            other: call.other,
            amount: call.amount,
            at: call.at,
            from: call.from,
            args: call.args.clone(),
            fields: if call.fields.is_empty() { Vec::new() } else { call.fields.to_vec() },
            side: call.side,
            is_program: call.program.is_some(),
            pinned: if plain { [call.source, call.target] } else { [None; 2] },
            rng: RefCell::new(rng.clone()),
            work: RefCell::new(None),
        }
    }

    /// `change` must not come back here.
    pub fn work<R>(&self, change: impl FnOnce(&mut Work) -> R) -> R {
        change(self.work.borrow_mut().get_or_insert_default())
    }

    #[inline]
    pub fn has_work(&self) -> bool {
        self.work.borrow().is_some()
    }

    /// Hands over what a successful call has asked for.
    #[inline]
    pub fn commit(self, states: States, transaction: &mut Transaction) {
        transaction.rng = self.rng.into_inner();
        if let Some(mut work) = self.work.into_inner() {
            transaction.commands.append(&mut work.commands);
            transaction.states.extend(states);
        }
    }
}

/// Lets callbacks reach `env` while `run` runs.
#[inline]
pub fn enter<R>(env: Env, data: Option<&Data>, run: impl FnOnce() -> R) -> R {
    let run = || WORLD.set(env.world, || RUNTIME.set(env.runtime, || FRAME.set(env.frame, run)));
    match data {
        Some(data) => DATA.set(data, run),
        None => run(),
    }
}

/// False while modules load.
pub fn is_calling() -> bool {
    FRAME.is_set()
}

/// The call in progress. Scripts run at no other time once the API exists.
#[inline]
pub fn current<R>(body: impl FnOnce(Env) -> R) -> R {
    glance(|env| env.runtime.sandbox.unmetered(|| body(env)))
}

/// Like [`current`], for a callback that makes no Lua value.
#[inline]
pub fn glance<R>(body: impl FnOnce(Env) -> R) -> R {
    WORLD.with(|world| {
        RUNTIME.with(|runtime| FRAME.with(|frame| body(Env { world, runtime, frame })))
    })
}

impl<'a> Env<'a> {
    pub fn lua(self) -> &'a Lua {
        self.runtime.sandbox.lua()
    }

    pub fn rules(self) -> &'a Rules {
        self.world.rules()
    }

    pub fn limits(self) -> &'a Limits {
        &self.runtime.limits
    }

    #[inline]
    pub fn charge(self, steps: usize) -> Result<()> {
        self.runtime.sandbox.budget().charge(steps as u64)
    }

    /// A table with room for this many items and fields, which are charged for.
    pub fn table(self, items: usize, fields: usize) -> Result<Table> {
        self.charge(1 + items + fields)?;
        self.lua().create_table_with_capacity(items, fields)
    }

    pub fn queue(self, command: Command) -> Result<()> {
        let most = self.limits().effects_per_order;
        self.frame.work(|work| {
            if work.commands.len() >= most as usize {
                return fail(format!("one call may queue at most {most} commands"));
            }
            work.commands.push(command);
            Ok(())
        })
    }

    /// A member of `ctx` that is made at most once in a call, so that changes to it hold.
    pub fn once(self, name: &'static str, make: impl FnOnce() -> Result<Value>) -> Result<Value> {
        let made = |work: &mut Work| work.members.iter().find(|(own, _)| *own == name).cloned();
        if let Some((_, value)) = self.frame.work(made) {
            return Ok(value);
        }
        let value = make()?;
        self.frame.work(|work| work.members.push((name, value.clone())));
        Ok(value)
    }
}
