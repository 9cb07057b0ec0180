//! Reading a run, with no world. Each method gives `None` if the bytes are not what it reads.

use quarrel_rules::{Fixed, Name, Ticks};
use quarrel_space::{Point, Vec2};
use serde_json::{Map, Value as Json};
use smallvec::SmallVec;

use super::{Form, Glossary};
use crate::events::json_number;

/// Reads what a [`RunWriter`](super::RunWriter) wrote.
pub struct RunReader<'a> {
    rest: &'a [u8],
    glossary: &'a Glossary,
    tick: Ticks,
    is_on_plane: bool,
    unit: u32,
    place: Point,
    serial: u64,
}

/// An event that borrows its texts, so that a search can pass over it cheaply.
pub struct PackedEvent<'a> {
    tick: Ticks,
    pub name: &'a str,
    fields: SmallVec<[(&'a str, Value<'a>); 10]>,
}

enum Value<'a> {
    Absent,
    Null,
    Flag(bool),
    Whole(u64),
    Number(f64),
    Text(&'a str),
    Place([f64; 2]),
    List(Vec<Self>),
}

impl<'a> RunReader<'a> {
    pub fn new(rest: &'a [u8], glossary: &'a Glossary) -> Option<Self> {
        let (tick, is_on_plane, unit, place, serial) = Default::default();
        let mut run = Self { rest, glossary, tick, is_on_plane, unit, place, serial };
        run.tick = run.count()?.try_into().ok()?;
        run.is_on_plane = run.flag()?;
        Some(run)
    }

    pub fn is_done(&self) -> bool {
        self.rest.is_empty()
    }

    pub fn count(&mut self) -> Option<u64> {
        let mut count = 0;
        for shift in (0..u64::BITS).step_by(7) {
            let byte = *self.rest.split_off_first()?;
            count |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Some(count);
            }
        }
        None
    }

    pub fn flag(&mut self) -> Option<bool> {
        self.count().filter(|&count| count <= 1).map(|count| count == 1)
    }

    pub fn signed(&mut self) -> Option<i64> {
        self.count().map(|count| (count >> 1) as i64 ^ -((count & 1) as i64))
    }

    pub fn word(&mut self) -> Option<&'a Name> {
        self.glossary.0.get(usize::try_from(self.count()?).ok()?)
    }

    /// Its name.
    pub fn unit(&mut self) -> Option<&'a Name> {
        self.unit = self.signed()?.checked_add(self.unit.into())?.try_into().ok()?;
        self.glossary.1.get(self.unit as usize)
    }

    /// Its coordinates.
    pub fn place(&mut self) -> Option<[f64; 2]> {
        let Point { x, y } = self.place;
        let mut next = |last: i32| i32::try_from(self.signed()?.checked_add(last.into())?).ok();
        let place = Point::new(next(x)?, next(y)?);
        self.place = place;
        Some(match self.is_on_plane {
            true => [Vec2::from(place).x, Vec2::from(place).y],
            false => [place.x.into(), place.y.into()],
        })
    }

    pub fn event(&mut self) -> Option<PackedEvent<'a>> {
        let (name, forms) = self.glossary.2.get(usize::try_from(self.count()?).ok()?)?;
        let mut event = PackedEvent { tick: self.tick, name, fields: SmallVec::new() };
        for (key, form) in forms {
            event.fields.push((key, self.value(form)?));
        }
        Some(event)
    }

    /// Every value takes at least a byte.
    fn value(&mut self, form: &Form) -> Option<Value<'a>> {
        Some(match form {
            Form::Flag => Value::Flag(self.flag()?),
            Form::Count => Value::Whole(self.count()?),
            Form::Serial => {
                self.serial = self.serial.wrapping_add_signed(self.signed()?);
                Value::Whole(self.serial)
            }
            Form::Number => Value::Number(Fixed::from_millionths(self.signed()?).to_f64()),
            Form::Word => Value::Text(self.word()?),
            Form::Unit => Value::Text(self.unit()?),
            Form::Place => Value::Place(self.place()?),
            Form::Other => return None,
            Form::Nullable(form) | Form::Extra(form) if self.flag()? => self.value(form)?,
            Form::Nullable(_) => Value::Null,
            Form::Extra(_) => Value::Absent,
            Form::List(form) => {
                Value::List((0..self.count()?).map(|_| self.value(form)).collect::<Option<_>>()?)
            }
        })
    }
}

impl PackedEvent<'_> {
    /// Whether any of its fields is this text.
    pub fn has_text(&self, text: &str) -> bool {
        self.fields.iter().any(|(_, value)| matches!(value, Value::Text(own) if *own == text))
    }

    /// The object that it stands for.
    pub fn into_fields(self) -> Map<String, Json> {
        let mut all = Map::with_capacity(self.fields.len() + 2);
        all.insert("tick".into(), self.tick.into());
        all.insert("event".into(), self.name.into());
        for (key, value) in self.fields.into_iter().filter(|it| !matches!(it.1, Value::Absent)) {
            all.entry(key).or_insert(value.into_json());
        }
        all
    }
}

impl Value<'_> {
    fn into_json(self) -> Json {
        match self {
            Self::Absent | Self::Null => Json::Null,
            Self::Flag(flag) => flag.into(),
            Self::Whole(whole) => whole.into(),
            Self::Number(number) => json_number(number).into(),
            Self::Text(text) => text.into(),
            Self::Place(place) => place.into_iter().map(json_number).collect(),
            Self::List(items) => items.into_iter().map(Self::into_json).collect(),
        }
    }
}
