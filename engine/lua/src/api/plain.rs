//! Converts between Lua values and plain ones.
//!
//! Lua walks a table in the order of its memory. So each table is first read to its end, and only
//! then judged in the order of its keys: neither an error nor a charge can reveal that order.

use std::fmt::Write as _;

use mlua::Result;
use quarrel_sim::{Plain, PlainTable};
use smallvec::SmallVec;

use super::objects::unit_of;
use super::output::Output;
use super::{Env, Pushed, Setting, Table, Value, excerpt, fail};

/// What an entry counts toward the size of a table, apart from its text. One step pays for as much.
pub const ENTRY_BYTES: u64 = 16;

/// A value as it is first seen.
enum Seen {
    Plain(Plain),
    /// With the cursor that finds it again.
    Table(u32),
    Refused(&'static str),
}

type Entries = SmallVec<[(Plain, Seen); 8]>;

/// Reads one value within the limits.
struct Reader<'a> {
    env: Env<'a>,
    what: &'a str,
    bytes_left: u64,
    /// The tables that hold the one being read, and the key of it in each.
    trail: SmallVec<[(*const std::ffi::c_void, Plain); 4]>,
}

impl Setting<'_> {
    /// A copy of a value that can be stored. `what` names it in errors.
    #[inline]
    pub fn to_plain(&self, value: Value, what: &str) -> Result<Plain> {
        match value {
            Value::Nil => Ok(Plain::Nil),
            Value::Number(number) if number.is_finite() => Ok(Plain::Number(number + 0.0)),
            _ => self.reader(what).value(value),
        }
    }

    /// Like [`Env::to_plain`], but a table of `x` and `y` stays a table.
    pub fn to_plain_table(&self, table: Table, what: &str) -> Result<PlainTable> {
        self.reader(what).table(table)
    }

    fn reader<'r>(&'r self, what: &'r str) -> Reader<'r> {
        Reader { env: self, what, bytes_left: self.limits().state_bytes, trail: SmallVec::new() }
    }

    /// A copy that the script may change, charged by size.
    pub fn thaw(&self, plain: &Plain) -> Result<Pushed> {
        self.build(plain, false)
    }

    /// A copy that nobody can change, at no charge.
    pub fn frozen(&self, plain: &Plain) -> Result<Pushed> {
        self.build(plain, true)
    }

    fn build(&self, plain: &Plain, frozen: bool) -> Result<Pushed> {
        let charge = |steps| if frozen { Ok(()) } else { self.charge(steps) };
        let axes = match plain {
            Plain::Nil => return None::<bool>.write(self),
            Plain::Bool(flag) => return flag.write(self),
            Plain::Number(number) => return number.write(self),
            Plain::Unit(unit) => return self.handle(*unit),
            Plain::Text(text) => {
                charge(text.len() / ENTRY_BYTES as usize)?;
                return text.write(self);
            }
            Plain::Table(table) => return self.build_table(table, frozen),
            Plain::Point(point) => self.world.coordinates(*point),
            Plain::Position(x, y) => [*x, *y],
        };
        charge(3)?;
        let [x, y] = axes;
        let table = self.stack.push_filled(self.runtime.objects.position, [(c"x", x), (c"y", y)]);
        if frozen {
            table.freeze();
        }
        Ok(Pushed)
    }

    pub(super) fn build_table(&self, plain: &PlainTable, frozen: bool) -> Result<Pushed> {
        let PlainTable { list, fields } = plain;
        self.charge(if frozen { 0 } else { 1 + list.len() + fields.len() })?;
        let table = self.stack.push_table(list.len(), fields.len());
        // Most keys are short words and most values numbers, neither of which is charged for.
        let push = |plain: &Plain| match plain {
            Plain::Number(number) => number.write(self),
            Plain::Text(text) if text.len() < ENTRY_BYTES as usize => text.write(self),
            _ => self.build(plain, frozen),
        };
        for (index, item) in (1..).zip(list) {
            push(item)?;
            table.set_item(index);
        }
        for (key, value) in fields {
            push(key)?;
            push(value)?;
            table.set();
        }
        if frozen {
            table.freeze();
        }
        Ok(Pushed)
    }
}

impl Reader<'_> {
    fn value(&mut self, value: Value) -> Result<Plain> {
        if let Value::Table(table) = value {
            return self.table(table).map(as_position);
        }
        self.spend(text_bytes(value))?;
        match self.see(value, 0) {
            Seen::Plain(plain) => Ok(plain),
            Seen::Refused(kind) => self.refuse(kind),
            Seen::Table(_) => unreachable!("tables are read above"),
        }
    }

    #[inline(always)]
    fn see(&self, value: Value, cursor: u32) -> Seen {
        Seen::Plain(match value {
            Value::Nil => Plain::Nil,
            Value::Boolean(flag) => Plain::Bool(flag),
            // Adding zero turns -0 into 0, so that equal numbers are stored alike.
            Value::Number(number) if number.is_finite() => Plain::Number(number + 0.0),
            Value::Number(_) => return Seen::Refused("NaN or infinite"),
            Value::String(text) => match self.env.runtime.words.name(text) {
                Some(text) => Plain::Text(text),
                None => return Seen::Refused("text that is not UTF-8"),
            },
            Value::Table(_) => return Seen::Table(cursor),
            Value::Function => return Seen::Refused("a function"),
            Value::Object(object) if let Some(unit) = unit_of(self.env, object) => {
                Plain::Unit(unit)
            }
            _ => return Seen::Refused("an object other than a unit"),
        })
    }

    fn table(&mut self, table: Table) -> Result<PlainTable> {
        let (address, deepest) = (table.address(), self.env.limits().nesting);
        if table.has_metatable() {
            return self.refuse("a table with a metatable");
        } else if self.trail.iter().any(|(outer, _)| *outer == address) {
            return self.refuse("a table that holds itself");
        } else if self.trail.len() >= deepest as usize {
            return fail(format!("{} nests tables more than {deepest} deep", self.what));
        }
        let (mut plain, mut entries) = (PlainTable::default(), Entries::new());
        self.list_entries(table, &mut entries)?;
        for (key, seen) in entries.drain(..) {
            let (key, value) = match seen {
                Seen::Plain(value) => (key, value),
                Seen::Refused(kind) => {
                    self.trail.push((address, key));
                    return self.refuse(kind);
                }
                Seen::Table(mut cursor) => {
                    self.trail.push((address, key));
                    let height = self.env.stack.height();
                    let (_, inner) = table.next(&mut cursor).expect("it was there a moment ago");
                    let value = self.value(inner)?;
                    self.env.stack.truncate(height);
                    (self.trail.pop().expect("it was pushed above").1, value)
                }
            };
            match key {
                Plain::Number(index) if index == (plain.list.len() + 1) as f64 => {
                    plain.list.push(value);
                }
                key => plain.fields.push((key, value)),
            }
        }
        Ok(plain)
    }

    /// Lists a table's entries, sorted. Inner tables are read later, in that order.
    fn list_entries(&mut self, table: Table, entries: &mut Entries) -> Result<()> {
        let (mut bytes, mut bad_key, mut cursor) = (0, false, 0);
        let height = self.env.stack.height();
        while let (from, Some((key, value))) = (cursor, table.next(&mut cursor)) {
            bytes += ENTRY_BYTES + text_bytes(key) + text_bytes(value);
            if bytes > self.bytes_left {
                break;
            }
            match self.see(key, from) {
                Seen::Plain(key) => entries.push((key, self.see(value, from))),
                _ => bad_key = true,
            }
            self.env.stack.truncate(height);
        }
        self.spend(bytes)?;
        if bad_key {
            return self.refuse("a table with a key that is no string, number, boolean or unit");
        }
        entries.sort_unstable_by(|(a, _), (b, _)| a.key_order(b));
        Ok(())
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

fn text_bytes(value: Value) -> u64 {
    if let Value::String(text) = value { text.len() as u64 } else { 0 }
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
