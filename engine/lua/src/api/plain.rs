//! Converts between Lua values and plain ones.
//!
//! Lua walks a table in the order of its memory. So each table is first read to its end, and only
//! then judged in the order of its keys: neither an error nor a charge can reveal that order.

use std::fmt::Write as _;

use mlua::{Error, Result, Table, Value};
use quarrel_sim::{Plain, PlainTable};

use super::objects::unit_of;
use super::{Env, excerpt, fail};

/// What an entry counts toward the size of a table, apart from its text. One step pays for as much.
pub const ENTRY_BYTES: u64 = 16;

/// A value as it is first seen.
enum Seen {
    Plain(Plain),
    Table,
    Refused(&'static str),
}

/// Reads one value within the limits.
struct Reader<'a> {
    env: Env<'a>,
    what: &'a str,
    bytes_left: u64,
    /// The tables that hold the one being read, and the key of it in each.
    trail: Vec<(*const std::ffi::c_void, Plain)>,
}

impl<'a> Env<'a> {
    /// A copy of a value that can be stored. `what` names it in errors.
    #[inline]
    pub fn to_plain(self, value: &Value, what: &str) -> Result<Plain> {
        match *value {
            Value::Nil => Ok(Plain::Nil),
            Value::Integer(number) => Ok(Plain::Number(number as f64)),
            _ => self.reader(what).value(value),
        }
    }

    /// Like [`Env::to_plain`], but a table of `x` and `y` stays a table.
    pub fn to_plain_table(self, table: &Table, what: &str) -> Result<PlainTable> {
        self.reader(what).table(table)
    }

    fn reader(self, what: &'a str) -> Reader<'a> {
        Reader { env: self, what, bytes_left: self.limits().state_bytes, trail: Vec::new() }
    }

    /// A copy that the script may change, charged by size.
    pub fn thaw(self, plain: &Plain) -> Result<Value> {
        self.build(plain, false)
    }

    /// A copy that nobody can change, at no charge.
    pub fn frozen(self, plain: &Plain) -> Result<Value> {
        self.build(plain, true)
    }

    fn build(self, plain: &Plain, frozen: bool) -> Result<Value> {
        let charge = |steps| if frozen { Ok(()) } else { self.charge(steps) };
        let table = match plain {
            Plain::Nil => return Ok(Value::Nil),
            Plain::Bool(flag) => return Ok(Value::Boolean(*flag)),
            Plain::Number(number) => return Ok(Value::Number(*number)),
            Plain::Unit(unit) => return self.handle(*unit),
            Plain::Text(text) => {
                charge(text.len() / ENTRY_BYTES as usize)?;
                return self.lua().create_string(&**text).map(Value::String);
            }
            Plain::Point(point) => {
                charge(3)?;
                self.lua().create_table_from(
                    self.runtime.axes.iter().zip(self.world.coordinates(*point)),
                )?
            }
            Plain::Position(x, y) => {
                charge(3)?;
                self.lua().create_table_from(self.runtime.axes.iter().zip([*x, *y]))?
            }
            Plain::Table(plain) => {
                let PlainTable { list, fields } = &**plain;
                charge(1 + list.len() + fields.len())?;
                let table = self.lua().create_table_with_capacity(list.len(), fields.len())?;
                for (index, item) in (1..).zip(list) {
                    table.raw_seti(index, self.build(item, frozen)?)?;
                }
                for (key, value) in fields {
                    table.raw_set(self.build(key, frozen)?, self.build(value, frozen)?)?;
                }
                table
            }
        };
        table.set_readonly(frozen);
        Ok(Value::Table(table))
    }
}

impl Reader<'_> {
    fn value(&mut self, value: &Value) -> Result<Plain> {
        if let Value::Table(table) = value {
            return self.table(table).map(as_position);
        }
        self.spend(text_bytes(value))?;
        match self.see(value) {
            Seen::Plain(plain) => Ok(plain),
            Seen::Refused(kind) => self.refuse(kind),
            Seen::Table => unreachable!("tables are read above"),
        }
    }

    fn see(&self, value: &Value) -> Seen {
        Seen::Plain(match value {
            Value::Nil => Plain::Nil,
            Value::Boolean(flag) => Plain::Bool(*flag),
            Value::Integer(number) => Plain::Number(*number as f64),
            // Adding zero turns -0 into 0, so that equal numbers are stored alike.
            Value::Number(number) if number.is_finite() => Plain::Number(number + 0.0),
            Value::Number(_) => return Seen::Refused("NaN or infinite"),
            Value::String(text) => match text.to_str() {
                Ok(text) => Plain::from(&*text),
                Err(_) => return Seen::Refused("text that is not UTF-8"),
            },
            Value::Table(_) => return Seen::Table,
            Value::Function(_) => return Seen::Refused("a function"),
            other => match other.as_userdata().and_then(|object| unit_of(self.env, object)) {
                Some(unit) => Plain::Unit(unit),
                None => return Seen::Refused("an object other than a unit"),
            },
        })
    }

    fn table(&mut self, table: &Table) -> Result<PlainTable> {
        let (address, deepest) = (table.to_pointer(), self.env.limits().nesting);
        if table.has_metatable() {
            return self.refuse("a table with a metatable");
        } else if self.trail.iter().any(|(outer, _)| *outer == address) {
            return self.refuse("a table that holds itself");
        } else if self.trail.len() >= deepest as usize {
            return fail(format!("{} nests tables more than {deepest} deep", self.what));
        }
        let mut plain = PlainTable::default();
        for (key, seen) in self.entries(table)? {
            self.trail.push((address, key));
            let value = match seen {
                Seen::Plain(value) => value,
                Seen::Refused(kind) => return self.refuse(kind),
                Seen::Table => {
                    let key = self.env.frozen(&self.trail[self.trail.len() - 1].1)?;
                    as_position(self.table(&table.raw_get(key)?)?)
                }
            };
            match self.trail.pop().expect("it was pushed above").1 {
                Plain::Number(index) if index == (plain.list.len() + 1) as f64 => {
                    plain.list.push(value);
                }
                key => plain.fields.push((key, value)),
            }
        }
        Ok(plain)
    }

    /// A table's entries, sorted. Inner tables are fetched later, one at a time, because mlua can
    /// hold only so many at once.
    fn entries(&mut self, table: &Table) -> Result<Vec<(Plain, Seen)>> {
        let (mut entries, mut bytes, mut bad_key) = (Vec::new(), 0, false);
        let walked = table.for_each(|key: Value, value: Value| {
            bytes += ENTRY_BYTES + text_bytes(&key) + text_bytes(&value);
            if bytes > self.bytes_left {
                return Err(Error::StackError);
            }
            match self.see(&key) {
                Seen::Plain(key) => entries.push((key, self.see(&value))),
                _ => bad_key = true,
            }
            Ok(())
        });
        self.spend(bytes)?;
        walked?;
        if bad_key {
            return self.refuse("a table with a key that is no string, number, boolean or unit");
        }
        entries.sort_unstable_by(|(a, _), (b, _)| a.key_order(b));
        Ok(entries)
    }

    fn spend(&mut self, bytes: u64) -> Result<()> {
        self.env.charge((bytes.min(self.bytes_left) / ENTRY_BYTES) as usize)?;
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
                Plain::Text(name) => write!(path, ".{}", excerpt(name)),
                other => write!(path, "[{}]", other.to_json(self.env.world)),
            };
            written.expect("writing to a string succeeds");
        }
        let place = if path.is_empty() { path } else { format!(" at `{path}`") };
        fail(format!("{}{place} is {kind}, which cannot leave a script", self.what))
    }
}

fn text_bytes(value: &Value) -> u64 {
    value.as_string().map_or(0, |text| text.as_bytes().len() as u64)
}

fn as_position(table: PlainTable) -> Plain {
    use Plain::{Number, Text};
    match (&*table.list, &*table.fields) {
        ([], [(Text(a), Number(x)), (Text(b), Number(y))]) if (&**a, &**b) == ("x", "y") => {
            Plain::Position(*x, *y)
        }
        _ => table.into(),
    }
}
