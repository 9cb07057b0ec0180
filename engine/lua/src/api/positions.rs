//! The tables of positions. There is one for each place, and it is frozen, so `==` and keys work on them as they are.
//! A call that writes to one is run again with copies, which it may change.

use std::cell::{Cell, RefCell};
use std::collections::hash_map::Entry;

use mlua::{Lua, Result};
use quarrel_space::Point;
use rustc_hash::FxHashMap;

use super::{Environment, Pushed};
use crate::sandbox::Sandbox;
use crate::sandbox::raw::{RegistryRef, Table, Value};

/// Past this many, their places are forgotten when a call ends, and the tables serve for others.
const MOST_KEPT: usize = 1 << 10;

pub(super) struct Positions {
    /// Whether the call in progress gets copies.
    pub gives_copies: Cell<bool>,
    /// The table that all others are made from.
    blank: RegistryRef,
    /// The one that copies are made from, and the address of the metatable by which they compare.
    blank_copy: (RegistryRef, usize),
    kept: RefCell<FrozenTables>,
}

/// The frozen tables. Those that stand for a place come first.
#[derive(Default)]
struct FrozenTables {
    tables: Vec<(RegistryRef, Point)>,
    /// Indices of those.
    by_place: FxHashMap<Point, u32>,
    by_address: FxHashMap<usize, u32>,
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
        let blank_copy = (RegistryRef::new(lua, blank)?, address);
        let blank = RegistryRef::new(lua, lua.create_table_from([("x", 0), ("y", 0)])?)?;
        Ok(Self { gives_copies: Cell::new(false), blank, blank_copy, kept: RefCell::default() })
    }

    pub fn is_copy(&self, table: Table) -> bool {
        table.metatable().addr() == self.blank_copy.1
    }

    /// The place that a table is the position of, unless a script has made it.
    #[inline]
    pub fn place_of(&self, table: Table) -> Option<Point> {
        if !table.is_frozen() {
            return None;
        }
        let kept = self.kept.borrow();
        kept.by_address.get(&table.address().addr()).map(|&index| kept.tables[index as usize].1)
    }

    /// Between calls, when no script holds one.
    #[inline]
    pub fn trim(&self, sandbox: &Sandbox) {
        if self.kept.borrow().by_place.len() > MOST_KEPT {
            self.forget_places(sandbox);
        }
    }

    #[cold]
    fn forget_places(&self, sandbox: &Sandbox) {
        let kept = &mut *self.kept.borrow_mut();
        kept.by_place.clear();
        if kept.tables.len() > 2 * MOST_KEPT {
            sandbox.release(std::mem::take(kept).tables.into_iter().map(|(table, _)| table));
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
        let axes = self.axes(self.world.space.coordinates(place));
        self.stack.push_clone(&known.blank_copy.0, axes, false);
        Ok(Pushed)
    }

    /// Pushes a new table of `x` and `y`, which is no different from one that a script makes.
    #[inline]
    pub(super) fn plain_position(&self, at: [f64; 2], frozen: bool) -> Pushed {
        self.stack.push_clone(&self.runtime.positions.blank, self.axes(at), frozen);
        Pushed
    }

    #[inline]
    fn axes(&self, [x, y]: [f64; 2]) -> [(&RegistryRef, f64); 2] {
        [(&self.runtime.texts.x, x), (&self.runtime.texts.y, y)]
    }

    /// Players' programs on the plane, which work with positions as vectors, get plain tables even here.
    pub(super) fn shared_position(&self, place: Point) -> Result<Pushed> {
        let space = &self.world.space;
        if self.frame.program.is_some() && !space.has_whole_coordinates() {
            return Ok(self.plain_position(space.coordinates(place), false));
        }
        let FrozenTables { tables, by_place, by_address } =
            &mut *self.runtime.positions.kept.borrow_mut();
        let spare = by_place.len();
        let unknown = match by_place.entry(place) {
            Entry::Occupied(known) => {
                self.stack.push_ref(&tables[*known.get() as usize].0);
                return Ok(Pushed);
            }
            Entry::Vacant(unknown) => unknown,
        };
        if let Some((table, own)) = tables.get_mut(spare) {
            self.stack.push_renumbered(table, self.axes(space.coordinates(place)));
            *own = place;
        } else {
            self.plain_position(space.coordinates(place), true);
            tables.push((self.stack.ref_top(), place));
            self.stack.with_top(|top| {
                if let Value::Table(table) = top {
                    by_address.insert(table.address().addr(), spare as u32);
                }
            });
        }
        unknown.insert(spare as u32);
        Ok(Pushed)
    }
}
