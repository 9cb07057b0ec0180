//! Calls that write to a position.
//!
//! The table of a place is frozen, so such a call fails, and is run again with a copy for each position that it
//! is given. Copies of one place are not one key. To learn whether that has mattered, the call is run once more,
//! with one table for each place in place of the copies that it left alone. If the two runs differ, it is a fault.

use std::cell::{Cell, RefCell};
use std::ops::ControlFlow::{self, Break, Continue};

use mlua::Lua;
use quarrel_sim::Transaction;
use quarrel_space::Point;
use rustc_hash::FxHashMap;

use super::{Environment, Pushed, Runtime};
use crate::sandbox::raw::{Cursor, RegistryRef, Table, Value};
use crate::sandbox::{Sandbox, ScriptError};

const NEEDS_A_CLONE: &str = "this changes a position, in a call that also relies on positions being shared, \
                             as keys do: change a `table.clone` of it instead";

pub(super) struct Copies {
    /// Whether the call in progress gets them.
    pub are_given: Cell<bool>,
    /// The table that they are made from.
    blank: RegistryRef,
    /// The address of the metatable by which they compare.
    metatable: usize,
    given: RefCell<Given>,
}

/// What the run in progress has been given.
#[derive(Default)]
struct Given {
    count: usize,
    /// On the first run with copies: each of them, with its coordinates.
    copies: Vec<(RegistryRef, [f64; 2])>,
    /// On the second: which of those were changed.
    changed: Option<Vec<bool>>,
    /// The tables that stand in for the rest. They are not frozen, since a write may have changed nothing.
    by_place: FxHashMap<Point, RegistryRef>,
    by_address: FxHashMap<usize, (Point, [f64; 2])>,
}

impl Copies {
    pub fn new(lua: &Lua) -> mlua::Result<Self> {
        let axes = |it: &mlua::Table| (it.raw_get::<f64>("x").ok(), it.raw_get::<f64>("y").ok());
        let equal = move |_: &Lua, (a, b): (mlua::Table, mlua::Table)| Ok(axes(&a) == axes(&b));
        let metatable = lua.create_table_from([("__eq", lua.create_function(equal)?)])?;
        metatable.set_readonly(true);
        let blank = lua.create_table_from([("x", 0), ("y", 0)])?;
        blank.set_metatable(Some(metatable.clone()))?;
        Ok(Self {
            are_given: Cell::new(false),
            blank: RegistryRef::new(lua, blank)?,
            metatable: metatable.to_pointer().addr(),
            given: RefCell::default(),
        })
    }

    pub fn is_copy(&self, table: Table) -> bool {
        table.metatable().addr() == self.metatable
    }

    /// The place that a table stands for, on the second run.
    #[cold]
    pub fn place_of(&self, table: Table) -> Option<Point> {
        let (place, axes) = *self.given.borrow().by_address.get(&table.address().addr())?;
        self.is_as_given(table, axes).then_some(place)
    }

    fn is_as_given(&self, table: Table, [x, y]: [f64; 2]) -> bool {
        let mut axes = 0;
        let other = table.walk(Cursor::default(), |_, key, value| {
            axes += 1;
            match (key, value) {
                (Value::String(b"x"), Value::Number(own)) if own == x => Continue(()),
                (Value::String(b"y"), Value::Number(own)) if own == y => Continue(()),
                _ => Break(()),
            }
        });
        other.is_none() && axes == 2 && self.is_copy(table)
    }

    /// After a run: whether it has changed each of its copies.
    fn changed(&self, sandbox: &Sandbox) -> Result<Vec<bool>, ScriptError> {
        sandbox.run_raw(|stack| {
            let is_changed = |(copy, axes): &(RegistryRef, [f64; 2])| {
                stack.with_ref(copy, |copy| {
                    !matches!(copy, Value::Table(it) if !it.is_frozen() && self.is_as_given(it, *axes))
                })
            };
            Ok(self.given.borrow().copies.iter().map(is_changed).collect())
        })
    }

    /// Lets go of what a run was given, and returns how many positions that was.
    fn clear(&self, sandbox: &Sandbox) -> usize {
        let Given { count, copies, by_place, .. } = self.given.take();
        sandbox.release(copies.into_iter().map(|(copy, _)| copy).chain(by_place.into_values()));
        count
    }
}

impl Environment<'_> {
    /// Pushes a position that the script may change.
    #[cold]
    pub(super) fn copy_of(&self, place: Point) -> Pushed {
        let copies = &self.runtime.copies;
        let mut given = copies.given.borrow_mut();
        let number = given.count;
        given.count += 1;
        if given.changed.as_ref().is_some_and(|changed| changed.get(number) != Some(&true)) {
            return self.one_copy_of(place, &mut given);
        }
        let axes = self.world.space.coordinates(place);
        self.stack.push_clone(&copies.blank, self.axes(axes), false);
        if given.changed.is_none() {
            given.copies.push((self.stack.ref_top(), axes));
        }
        Pushed
    }

    /// On the second run, pushes the table that takes the place of a frozen one.
    #[cold]
    pub(super) fn instead_of_frozen(&self, place: Point) -> Option<Pushed> {
        let mut given = self.runtime.copies.given.borrow_mut();
        given.changed.is_some().then(|| self.one_copy_of(place, &mut given))
    }

    fn one_copy_of(&self, place: Point, given: &mut Given) -> Pushed {
        if let Some(known) = given.by_place.get(&place) {
            self.stack.push_ref(known);
            return Pushed;
        }
        let axes = self.world.space.coordinates(place);
        self.stack.push_clone(&self.runtime.copies.blank, self.axes(axes), false);
        given.by_place.insert(place, self.stack.ref_top());
        self.stack.with_top(|top| {
            if let Value::Table(table) = top {
                given.by_address.insert(table.address().addr(), (place, axes));
            }
        });
        Pushed
    }
}

impl Runtime {
    /// Until a call has copies, `pcall` must not hide that it needs them.
    fn give_copies(&self, are_given: bool) {
        self.copies.are_given.set(are_given);
        self.sandbox.set_raises_writes(!are_given);
    }
}

/// A call that has written to a frozen table, which may have been a position.
pub(super) struct Rerun<R> {
    write: ScriptError,
    before: Transaction,
    /// What the first run with copies gave and asked for, and how many copies it got.
    first: Option<(Result<R, ScriptError>, Transaction, usize)>,
}

impl<R: PartialEq> Rerun<R> {
    #[cold]
    pub fn start(runtime: &Runtime, write: ScriptError, transaction: &Transaction) -> Box<Self> {
        runtime.give_copies(true);
        Box::new(Self { write, before: transaction.clone(), first: None })
    }

    /// Takes the result of a run. Either the call is over, or it must be run again.
    #[cold]
    pub fn take(
        &mut self,
        runtime @ Runtime { copies, sandbox, .. }: &Runtime,
        result: Result<R, ScriptError>,
        transaction: &mut Transaction,
    ) -> ControlFlow<Result<R, ScriptError>> {
        let changed = copies.changed(sandbox);
        let count = copies.clear(sandbox);
        let result = match (result, self.first.take(), changed) {
            (Err(error), ..) if error.machine_dependent => Err(error),
            (_, _, Err(error)) => Err(error),
            (Err(error), None, _) if error.is_write_to_frozen() => Err(error),
            (result, None, Ok(changed)) if !changed.contains(&false) => result,
            (result, None, Ok(changed)) => {
                let asked = std::mem::replace(transaction, self.before.clone());
                self.first = Some((result, asked, count));
                copies.given.borrow_mut().changed = Some(changed);
                return Continue(());
            }
            (Err(_), Some((Err(error), ..)), _) => Err(error),
            (result, Some((first, asked, first_count)), _) => {
                transaction.steps = asked.steps;
                match (&result, &*transaction, count) == (&first, &asked, first_count) {
                    true => result,
                    false => {
                        Err(ScriptError { message: NEEDS_A_CLONE.into(), ..self.write.clone() })
                    }
                }
            }
        };
        runtime.give_copies(false);
        if result.is_err() {
            *transaction = Transaction { steps: transaction.steps, ..self.before.clone() };
        }
        Break(result)
    }
}
