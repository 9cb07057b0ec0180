//! The tables of positions. There is one for each place, and it is frozen, so `==` and keys work on them as they are.
//! A call that writes to one is run again with copies, which it may change.

use std::cell::{Cell, RefCell};

use mlua::{Lua, Result};
use quarrel_space::Point;
use rustc_hash::FxHashMap;

use super::{Environment, Pushed};
use crate::sandbox::Sandbox;
use crate::sandbox::raw::{RegistryRef, Table, Value};

/// Past this many, they are let go when a call ends. More would only slow the collector down.
const MOST_KEPT: usize = 1 << 10;

pub(super) struct Positions {
    /// Whether the call in progress gets copies.
    pub gives_copies: Cell<bool>,
    /// The table that those are made from, and the address of the metatable by which they compare.
    blank_copy: (RegistryRef, usize),
    tables: RefCell<FxHashMap<Point, RegistryRef>>,
    /// By the address of each of those.
    places: RefCell<FxHashMap<usize, Point>>,
}

impl Positions {
    pub fn new(lua: &Lua) -> Result<Self> {
        let axes = |it: &mlua::Table| (it.raw_get::<f64>("x").ok(), it.raw_get::<f64>("y").ok());
        let equal = move |_: &Lua, (a, b): (mlua::Table, mlua::Table)| Ok(axes(&a) == axes(&b));
        let metatable = lua.create_table_from([("__eq", lua.create_function(equal)?)])?;
        metatable.set_readonly(true);
        let (blank, address) =
            (lua.create_table_from([("x", 0), ("y", 0)])?, metatable.to_pointer().addr());
        blank.set_metatable(Some(metatable))?;
        let (gives_copies, tables, places) = Default::default();
        Ok(Self {
            gives_copies,
            blank_copy: (RegistryRef::new(lua, blank)?, address),
            tables,
            places,
        })
    }

    pub fn is_copy(&self, table: Table) -> bool {
        table.metatable().addr() == self.blank_copy.1
    }

    /// The place that a table is the position of, unless a script has made it.
    #[inline]
    pub fn place_of(&self, table: Table) -> Option<Point> {
        self.places.borrow().get(&table.address().addr()).copied()
    }

    /// Between calls, when no script holds one.
    #[inline]
    pub fn trim(&self, sandbox: &Sandbox) {
        if self.tables.borrow().len() > MOST_KEPT {
            let (mut places, mut tables) = (self.places.borrow_mut(), self.tables.borrow_mut());
            places.clear();
            sandbox.release(tables.drain().map(|(_, table)| table));
            places.shrink_to(2 * MOST_KEPT);
            tables.shrink_to(2 * MOST_KEPT);
        }
    }
}

impl Environment<'_> {
    /// Pushes the position of a place.
    #[inline]
    pub(super) fn position(&self, place: Point) -> Result<Pushed> {
        let known = &self.runtime.positions;
        if !known.gives_copies.get() {
            return self.shared_position(place);
        }
        let [x, y] = self.world.space.coordinates(place);
        self.stack.push_clone(&known.blank_copy.0, [(c"x", x), (c"y", y)], false);
        Ok(Pushed)
    }

    /// Players' programs on the plane, which work with positions as vectors, get plain tables even here.
    #[inline]
    pub(super) fn shared_position(&self, place: Point) -> Result<Pushed> {
        let (known, space) = (&self.runtime.positions, &self.world.space);
        if let Some(table) = known.tables.borrow().get(&place) {
            self.stack.push_ref(table);
            return Ok(Pushed);
        }
        let ([x, y], is_shared) = (
            space.coordinates(place),
            self.frame.program.is_none() || space.has_whole_coordinates(),
        );
        self.stack.push_clone(&self.runtime.objects.position, [(c"x", x), (c"y", y)], is_shared);
        if is_shared {
            let table = self.stack.ref_top();
            known.tables.borrow_mut().insert(place, table);
            self.stack.with_top(|top| {
                if let Value::Table(table) = top {
                    known.places.borrow_mut().insert(table.address().addr(), place);
                }
            });
        }
        Ok(Pushed)
    }
}
