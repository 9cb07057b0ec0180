//! Converts between Lua values and plain ones.
//!
//! Lua walks a table in the order of its memory. So each table is first read to its end, and only
//! then judged in the order of its keys: neither an error nor a charge can reveal that order.

use std::fmt::Write as _;
use std::ops::ControlFlow;
use std::sync::Arc;

use mlua::Result;
use quarrel_sim::scripts::{ENTRY_BYTES, Size, StateEdit};
use quarrel_sim::{ScriptTable, ScriptValue, StateKey};
use smallvec::SmallVec;

use super::objects::unit_of;
use super::output::Output;
use super::stand_ins::Key;
use super::{Cursor, Env, Environment, Pushed, Table, Value, excerpt, fail};

/// A value that has been read without looking inside it, if it is a table.
enum Entry {
    ScriptValue(ScriptValue),
    /// With the cursor that finds it again.
    Table(Cursor),
    Refused(&'static str),
}

type Entries = SmallVec<[(ScriptValue, Entry); 8]>;

/// Reads one value within the limits.
struct Reader<'a> {
    env: Env<'a>,
    what: &'a str,
    bytes_left: u64,
    /// The tables that hold the one being read, and the key of it in each.
    trail: SmallVec<[(*const std::ffi::c_void, ScriptValue); 4]>,
    /// The state table that it is reading, if any. Only there can a stand-in be stored by its changes.
    state: Option<StateKey>,
}

impl Environment<'_> {
    /// A copy of a value that can be stored. `what` names it in errors.
    #[inline]
    pub fn to_plain(&self, value: Value, what: &str) -> Result<ScriptValue> {
        match value {
            Value::Nil => Ok(ScriptValue::Nil),
            Value::Number(number) if number.is_finite() => Ok(ScriptValue::Number(number + 0.0)),
            _ => self.reader(what).value(value),
        }
    }

    /// Like [`Env::to_plain`], but a table of `x` and `y` stays a table.
    pub fn to_plain_table(&self, table: Table, what: &str) -> Result<ScriptTable> {
        self.reader(what).table(table)
    }

    /// A state table, but for the changes to stand-ins in it, which join the call's work.
    pub fn to_state(&self, table: Table, what: &str, key: StateKey) -> Result<Arc<ScriptTable>> {
        let mut reader = Reader { state: Some(key), ..self.reader(what) };
        match self.is_stand_in(table) {
            true => reader.stand_in(table, key),
            false => reader.table(table).map(Arc::new),
        }
    }

    /// A value as the key of a stored table, if it can be one.
    pub(super) fn to_key(&self, key: Value) -> Option<ScriptValue> {
        match self.reader("").shallow(key, Cursor::default()) {
            Entry::ScriptValue(key) if key != ScriptValue::Nil => Some(key),
            _ => None,
        }
    }

    /// Pushes the key of a stored table.
    pub(super) fn key(&self, key: &ScriptValue) -> Result<Pushed> {
        match key {
            ScriptValue::Point(place) => self.key_position(*place),
            _ => self.thaw(key),
        }
    }

    fn reader<'r>(&'r self, what: &'r str) -> Reader<'r> {
        Reader {
            env: self,
            what,
            bytes_left: self.limits().state_bytes,
            trail: SmallVec::new(),
            state: None,
        }
    }

    /// A copy that the script may change, charged by size.
    pub fn thaw(&self, plain: &ScriptValue) -> Result<Pushed> {
        self.build(plain, false)
    }

    /// A copy that nobody can change, at no charge.
    pub fn frozen(&self, plain: &ScriptValue) -> Result<Pushed> {
        self.build(plain, true)
    }

    fn build(&self, plain: &ScriptValue, frozen: bool) -> Result<Pushed> {
        let charge = |steps| if frozen { Ok(()) } else { self.charge(steps) };
        let axes = match plain {
            ScriptValue::Nil => return None::<bool>.write(self),
            ScriptValue::Bool(flag) => return flag.write(self),
            ScriptValue::Number(number) => return number.write(self),
            ScriptValue::Unit(unit) => return self.handle(*unit),
            ScriptValue::Text(text) => {
                charge(text.len() / ENTRY_BYTES as usize)?;
                return text.write(self);
            }
            ScriptValue::Table(table) => return self.build_table(table, frozen),
            ScriptValue::Point(point) => {
                charge(3)?;
                return if frozen { self.fixed_position(*point) } else { self.position(*point) };
            }
            ScriptValue::Position(x, y) => [*x, *y],
        };
        charge(3)?;
        let [x, y] = axes;
        Ok(self.plain_position([x, y], frozen))
    }

    pub(super) fn build_table(&self, plain: &ScriptTable, frozen: bool) -> Result<Pushed> {
        let (list, fields) = (&plain.list, &plain.fields);
        self.charge(if frozen { 0 } else { 1 + list.len() + fields.len() })?;
        // Most keys are short words and most values numbers, neither of which is charged for.
        let push = |plain: &ScriptValue| match plain {
            ScriptValue::Number(number) => number.write(self),
            ScriptValue::Text(text) if text.len() < ENTRY_BYTES as usize => text.write(self),
            _ => self.build(plain, frozen),
        };
        self.stack.push_table(list.len(), fields.len(), |table| {
            if !list.is_empty() {
                table.set_items(list, |item| push(item).map(drop))?;
            }
            table.set_entries(fields, |(key, value)| {
                match key {
                    ScriptValue::Point(place) => self.key_position(*place)?,
                    _ => push(key)?,
                };
                push(value).map(drop)
            })?;
            if frozen {
                table.freeze();
            }
            Ok(Pushed)
        })
    }
}

impl Reader<'_> {
    fn value(&mut self, value: Value) -> Result<ScriptValue> {
        if let Value::Table(table) = value
            && self.env.place_of(table).is_none()
        {
            // One that has been moved further in may now nest too deeply.
            if let Some(key) = self.state.filter(|_| self.env.is_stand_in(table))
                && self.trail.len() <= self.env.with_stand_in(table, |it| it.depth)
            {
                return self.stand_in(table, key).map(ScriptValue::Table);
            }
            let space = &self.env.world.space;
            return Ok(match as_position(self.table(table)?) {
                ScriptValue::Position(x, y) if self.env.runtime.copies.is_copy(table) => {
                    let place =
                        space.nearest_point([x, y]).filter(|&it| space.coordinates(it) == [x, y]);
                    place.map_or(ScriptValue::Position(x, y), ScriptValue::Point)
                }
                other => other,
            });
        }
        self.spend(text_bytes(value))?;
        match self.shallow(value, Cursor::default()) {
            Entry::ScriptValue(plain) => Ok(plain),
            Entry::Refused(kind) => self.refuse(kind),
            Entry::Table(_) => unreachable!("tables are read above"),
        }
    }

    #[inline(always)]
    fn shallow(&self, value: Value, cursor: Cursor) -> Entry {
        Entry::ScriptValue(match value {
            Value::Nil => ScriptValue::Nil,
            Value::Boolean(flag) => ScriptValue::Bool(flag),
            // Adding zero turns -0 into 0, so that equal numbers are stored alike.
            Value::Number(number) if number.is_finite() => ScriptValue::Number(number + 0.0),
            Value::Number(_) => return Entry::Refused("NaN or infinite"),
            Value::String(text) => match self.env.runtime.words.name(text) {
                Some(text) => ScriptValue::Text(text),
                None => return Entry::Refused("text that is not UTF-8"),
            },
            Value::Table(table) => match self.env.place_of(table) {
                Some(place) => ScriptValue::Point(place),
                None => return Entry::Table(cursor),
            },
            Value::Function => return Entry::Refused("a function"),
            Value::Object(object) if let Some(unit) = unit_of(self.env, object) => {
                ScriptValue::Unit(unit)
            }
            _ => return Entry::Refused("an object other than a unit"),
        })
    }

    /// Gives the table that a stand-in stands for, and notes how that is to change.
    fn stand_in(&mut self, table: Table, state: StateKey) -> Result<Arc<ScriptTable>> {
        let (env, address) = (self.env, table.address());
        if self.trail.iter().any(|(outer, _)| *outer == address) {
            return self.refuse("a table that holds itself");
        }
        let (stored, touched) = env.with_stand_in(table, |it| {
            (it.stored.clone(), Vec::from_iter(it.touched.keys().cloned()))
        });
        let old_value = |key: &Key| stored.get(&key.0).unwrap_or(&ScriptValue::Nil);
        let replaced: u64 =
            touched.iter().map(|key| Size::of_field(&key.0, old_value(key)).counted).sum();
        self.take_room(stored.size().counted - replaced)?;
        for key in &touched {
            let first_edit = env.work(|work| work.edits.len());
            self.trail.push((address, key.0.clone()));
            let value =
                env.stack.with_pushed(|| _ = env.push_touched(table, key), |it| self.value(it))?;
            let path = Vec::from_iter(self.trail.iter().map(|(_, key)| key.clone()));
            self.trail.pop();
            let (old, new) =
                (Size::of_field(&key.0, old_value(key)), Size::of_field(&key.0, &value));
            self.spend(new.counted - Size::of(&value).counted)?;
            if value != *old_value(key) {
                // Those within its new value must follow it.
                let edit = StateEdit { key: state, path, value, old, new };
                env.work(|work| work.edits.insert(first_edit, edit));
            }
        }
        Ok(stored)
    }

    fn table(&mut self, table: Table) -> Result<ScriptTable> {
        self.env.fill(table)?;
        let (address, deepest) = (table.address(), self.env.limits().nesting);
        if !table.metatable().is_null() && !self.env.runtime.copies.is_copy(table) {
            return self.refuse("a table with a metatable");
        } else if self.trail.iter().any(|(outer, _)| *outer == address) {
            return self.refuse("a table that holds itself");
        } else if self.trail.len() >= deepest as usize {
            return fail(format!("{} nests tables more than {deepest} deep", self.what));
        }
        let mut entries = Entries::new();
        self.list_entries(table, &mut entries)?;
        let (mut list, mut fields, count) = (Vec::new(), Vec::new(), entries.len());
        for (key, entry) in entries.drain(..) {
            let (key, value) = match entry {
                Entry::ScriptValue(value) => (key, value),
                Entry::Refused(kind) => {
                    self.trail.push((address, key));
                    return self.refuse(kind);
                }
                Entry::Table(cursor) => {
                    self.trail.push((address, key));
                    let inner = table.walk(cursor, |_, _, it| ControlFlow::Break(self.value(it)));
                    let value = inner.expect("it was there a moment ago")?;
                    (self.trail.pop().expect("it was pushed above").1, value)
                }
            };
            match key {
                ScriptValue::Number(index) if index == (list.len() + 1) as f64 => list.push(value),
                key => {
                    fields.reserve_exact(count - list.len() - fields.len());
                    fields.push((key, value));
                }
            }
        }
        Ok(ScriptTable::from_sorted(list, fields))
    }

    /// Lists a table's entries, sorted. Inner tables are read later, in that order.
    fn list_entries(&mut self, table: Table, entries: &mut Entries) -> Result<()> {
        let (mut bytes, mut bad_key) = (0, false);
        table.walk(Cursor::default(), |from, key, value| {
            bytes += ENTRY_BYTES + text_bytes(key) + text_bytes(value);
            if bytes > self.bytes_left {
                return ControlFlow::Break(());
            }
            match self.shallow(key, from) {
                Entry::ScriptValue(key) => entries.push((key, self.shallow(value, from))),
                _ => bad_key = true,
            }
            ControlFlow::Continue(())
        });
        self.spend(bytes)?;
        if bad_key {
            return self.refuse("a table with a key that is no string, number, boolean, unit or position of the engine's");
        }
        entries.sort_unstable_by(|(a, _), (b, _)| a.key_order(b));
        Ok(())
    }

    fn spend(&mut self, bytes: u64) -> Result<()> {
        self.env.charge((bytes.min(self.bytes_left) / ENTRY_BYTES) as usize)?;
        self.take_room(bytes)
    }

    fn take_room(&mut self, bytes: u64) -> Result<()> {
        let Some(left) = self.bytes_left.checked_sub(bytes) else {
            let most = self.env.limits().state_bytes;
            return fail(format!("{} is larger than the limit of {most} bytes", self.what));
        };
        self.bytes_left = left;
        Ok(())
    }

    fn refuse<T>(&self, kind: &str) -> Result<T> {
        let mut path = String::new();
        for (_, key) in &self.trail {
            let written = match key {
                ScriptValue::Text(name) => write!(path, ".{}", excerpt(name)),
                other => write!(path, "[{}]", other.to_json(self.env.world)),
            };
            written.expect("writing to a string succeeds");
        }
        let place = if path.is_empty() { path } else { format!(" at `{path}`") };
        fail(format!("{}{place} is {kind}, which cannot leave a script", self.what))
    }
}

fn text_bytes(value: Value) -> u64 {
    if let Value::String(text) = value { text.len() as u64 } else { 0 }
}

fn as_position(table: ScriptTable) -> ScriptValue {
    use ScriptValue::{Number, Text};
    match (&*table.list, &*table.fields) {
        ([], [(Text(a), Number(x)), (Text(b), Number(y))]) if (&**a, &**b) == ("x", "y") => {
            ScriptValue::Position(*x, *y)
        }
        _ => table.into(),
    }
}
