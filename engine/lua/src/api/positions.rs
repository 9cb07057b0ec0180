//! The tables of positions. There is one for each place, and it is frozen, so `==` and keys work on them as they are.
//! A call that writes to one is run again with [copies](super::copies).

use std::cell::RefCell;
use std::collections::hash_map::Entry;

use mlua::{Lua, Result};
use quarrel_space::Point;
use rustc_hash::FxHashMap;

use super::{Environment, Pushed, Runtime};
use crate::sandbox::Sandbox;
use crate::sandbox::raw::{RegistryRef, Table, Value};

/// Past this many, their places are forgotten when a call ends, and the tables serve for others.
const MOST_KEPT: usize = 1 << 10;

pub(super) struct Positions {
    /// The table that all others are made from.
    blank: RegistryRef,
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
        let blank = RegistryRef::new(lua, lua.create_table_from([("x", 0), ("y", 0)])?)?;
        Ok(Self { blank, kept: RefCell::default() })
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
    /// The place that a table is the position of, unless a script has made it.
    #[inline]
    pub(super) fn place_of(&self, table: Table) -> Option<Point> {
        let Runtime { positions, copies, .. } = self.runtime;
        if table.is_frozen() {
            let kept = positions.kept.borrow();
            if let Some(&index) = kept.by_address.get(&table.address().addr()) {
                return Some(kept.tables[index as usize].1);
            }
        }
        if copies.are_given.get() { copies.place_of(table) } else { None }
    }

    /// Pushes the position of a place.
    #[inline]
    pub(super) fn position(&self, place: Point) -> Result<Pushed> {
        match self.runtime.copies.are_given.get() {
            true => Ok(self.copy_of(place)),
            false => self.shared_position(place),
        }
    }

    /// Pushes a position within a value that no script may change.
    pub(super) fn fixed_position(&self, place: Point) -> Result<Pushed> {
        let other = self.runtime.copies.are_given.get().then(|| self.instead_of_frozen(place));
        other.flatten().map_or_else(|| self.shared_position(place), Ok)
    }

    /// Pushes a position as a key, which `pairs` can sort only if it is frozen.
    pub(super) fn key_position(&self, place: Point) -> Result<Pushed> {
        let pushed = self.fixed_position(place)?;
        if self.runtime.copies.are_given.get() {
            self.stack.with_top(|top| {
                if let Value::Table(table) = top {
                    table.freeze();
                }
            });
        }
        Ok(pushed)
    }

    /// Pushes a new table of `x` and `y`, which is no different from one that a script makes.
    #[inline]
    pub(super) fn plain_position(&self, at: [f64; 2], frozen: bool) -> Pushed {
        self.stack.push_clone(&self.runtime.positions.blank, self.axes(at), frozen);
        Pushed
    }

    #[inline]
    pub(super) fn axes(&self, [x, y]: [f64; 2]) -> [(&RegistryRef, f64); 2] {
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
