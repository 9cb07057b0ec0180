//! Reads what scripts pass. Nothing here runs a metamethod.

use quarrel_sim::space::Toward;
use quarrel_sim::turns::Time;
use std::cell::{Cell, RefCell};
use std::sync::Arc;

use mlua::Result;
use quarrel_rules::{Arg, Fixed, Id, Kind, Name, NameError, Tag, Tags};
use quarrel_sim::{Callee, ScriptTable, ScriptValue, Target, TeamId, UnitId};
use quarrel_space::{Dir, MAX_COORD, Metric, Point};

use super::declare::{Class, Nameable};
use super::objects::unit_of;
use super::texts::Texts;
use super::words::is_same;
use super::{Env, Environment, Table, Value, excerpt, fail, unknown, within};

/// No name is longer, and looking one up takes time by its length.
const MAX_NAME_BYTES: usize = 1024;

/// The search for a near name compares with each candidate.
const MISS_STEPS: usize = 500;
const CALLEE_STEPS: usize = 10;

/// Something that a script can pass.
pub trait Input: Sized {
    fn lua_type() -> String;
    fn read(env: Env, value: Value) -> Result<Self>;
}

/// Implements [`Input`] for each type, given its Lua type and its reader.
macro_rules! inputs {
    ($($ty:ty as $lua_type:literal = |$env:pat_param, $value:ident| $read:expr;)*) => {$(
        impl $crate::api::input::Input for $ty {
            fn lua_type() -> String {
                $lua_type.into()
            }

            #[inline]
            fn read($env: $crate::api::Env, $value: $crate::api::Value) -> mlua::Result<Self> {
                $read
            }
        }
    )*};
}
pub(super) use inputs;

/// A cell, or a unit that stands for its cell. A brain may not know where that is.
#[derive(Clone, Copy)]
pub enum Place {
    Cell(Point),
    Unit(UnitId),
}

/// How far to move: whole cells, or any number of metres.
#[derive(Clone, Copy)]
pub struct Length(pub Fixed);

/// The arguments of an order.
pub type Arguments = Arc<Vec<(Name, Arg)>>;

inputs! {
    bool as "boolean" = |_, value| match value {
        Value::Boolean(flag) => Ok(flag),
        _ => expected("a boolean", value),
    };
    i64 as "integer" = |_, value| whole(value, -(1 << 53), 1 << 53);
    u32 as "integer" = |_, value| whole(value, 0, u32::MAX.into()).map(|number| number as u32);
    Fixed as "number" = |_, value| match number(value) {
        Some(number) => Fixed::from_f64(number).map_or_else(|| fail("it is NaN or infinite"), Ok),
        None => expected("a number", value),
    };
    Name as "string" = |env, value| match value {
        Value::String(text) if text.len() > MAX_NAME_BYTES => {
            fail(format!("a name has at most {MAX_NAME_BYTES} bytes"))
        }
        Value::String(text) => env.runtime.words.name(text).map_or_else(|| fail("it is not UTF-8"), Ok),
        _ => expected("a name", value),
    };
    Time as "number|{ turns: number }" = |env, value| match value {
        Value::Table(table) => {
            env.fill(table)?;
            table.with_field(&env.runtime.texts.turns, |turns| env.read("turns", turns)).map(Time::Turns)
        }
        _ => Fixed::read(env, value).map(Time::Ticks),
    };
    ScriptValue as "any" = |env, value| env.to_plain(value, "it");
    ScriptTable as "table" = |env, value| match value {
        Value::Table(table) => env.to_plain_table(table, "it"),
        _ => expected("a table", value),
    };
    UnitId as "Unit" = |env, value| match value {
        Value::Object(object) if let Some(unit) = unit_of(env, object) => Ok(unit),
        Value::Nil => fail("expected a unit, got nil; not every hook has a source and a target"),
        _ => expected("a unit", value),
    };
    Place as "Place" = |env, value| match value {
        Value::Table(table) => cell(env, table).map(Place::Cell),
        Value::Object(_) => UnitId::read(env, value).map(Place::Unit),
        _ => expected("a position or a unit", value),
    };
    Point as "Place" = |env, value| match env.locate(Place::read(env, value)?)? {
        Some(cell) => Ok(cell),
        None => fail("that unit is `not_visible`"),
    };
    Dir as "Direction" = |env, value| match value {
        Value::String(text) if let Some(&dir) = quarrel_space::Topology::Square.dirs().iter().find(|it| is_same(it.name().as_bytes(), text)) => Ok(dir),
        _ => Name::read(env, value)?.parse().or_else(fail),
    };
    Target as "Target" = |env, value| match value {
        Value::String(_) => Dir::read(env, value).map(Target::Dir),
        _ => Place::read(env, value).map(Target::from),
    };
    Toward as "Direction|number|Place" = |env, value| match value {
        Value::String(_) => Dir::read(env, value).map(Toward::Dir),
        Value::Number(_) => Fixed::read(env, value).map(Toward::Bearing),
        Value::Table(_) | Value::Object(_) => Point::read(env, value).map(Toward::Place),
        _ => expected("a direction, a bearing or a place", value),
    };
    Length as "number" = |env, value| match Fixed::read(env, value) {
        _ if env.world.space.has_whole_coordinates() => u32::read(env, value).map(|it| Length(it.into())),
        Ok(metres) if metres < Fixed::ZERO => fail(format!("expected 0 or more, got {metres}")),
        read => read.map(Length),
    };
    Metric as "Metric" = |env, value| match &*Name::read(env, value)? {
        "chebyshev" => Ok(Metric::Chebyshev),
        "manhattan" => Ok(Metric::Manhattan),
        "euclidean" => Ok(Metric::Euclidean),
        other => unknown("no metric is named", other, ["chebyshev", "manhattan", "euclidean"]),
    };
    TeamId as "string" = |env, value| team(env, &Name::read(env, value)?);
    Id<Tag> as "string" = |env, value| tag(env, &Name::read(env, value)?);
    Tags as "string[]" = |env, value| Vec::<Id<Tag>>::read(env, value).map(Tags::from_iter);
    Callee as "string" = |env, value| callee(env, Name::read(env, value)?).map(Callee::Named);
    Arguments as "table<string, number|string>" = |env, value| {
        arguments(ScriptTable::read(env, value)?)
    };
}

impl<T: Nameable> Input for Id<T> {
    fn lua_type() -> String {
        "string".into()
    }

    #[inline]
    fn read(env: Env, value: Value) -> Result<Self> {
        let known = match value {
            Value::String(text) => env.runtime.words.meaning(text, (T::KIND, env.frame.pack)),
            _ => None,
        };
        known.map_or_else(|| look_up(env, T::KIND, value), Ok).map(Id::new)
    }
}

impl<T: Input> Input for Option<T> {
    fn lua_type() -> String {
        T::lua_type() + "?"
    }

    #[inline(always)]
    fn read(env: Env, value: Value) -> Result<Self> {
        if value.is_nil() { Ok(None) } else { T::read(env, value).map(Some) }
    }
}

impl<T: Input> Input for Vec<T> {
    fn lua_type() -> String {
        T::lua_type() + "[]"
    }

    fn read(env: Env, value: Value) -> Result<Self> {
        let Value::Table(list) = value else { return expected("a list", value) };
        env.fill(list)?;
        let length = list.length();
        env.charge(length.saturating_mul(2))?;
        if length == 0 && !list.is_empty() {
            return fail("expected a list, got a table with other keys");
        }
        let mut items = Vec::with_capacity(length);
        for at in 1..=length {
            let item = list.with_item(at, |item| T::read(env, item));
            items.push(item.map_err(|error| within(format_args!("item {at}"), error))?);
        }
        Ok(items)
    }
}

impl From<Place> for Target {
    fn from(place: Place) -> Self {
        match place {
            Place::Cell(cell) => Self::Point(cell),
            Place::Unit(unit) => Self::Unit(unit),
        }
    }
}

impl Environment<'_> {
    /// Reads the argument or the option called `name`.
    #[inline(always)]
    pub fn read<T: Input>(&self, name: &str, value: Value) -> Result<T> {
        T::read(self, value).map_err(|error| within(format_args!("`{name}`"), error))
    }

    /// Hands `read` the values of a table that holds only fields of `class`, in the order of those
    /// fields. `None` if `value` is nil.
    #[inline(always)]
    pub fn options<const N: usize, R>(
        &self,
        value: Value,
        class: &Class,
        read: impl FnOnce([Value; N]) -> Result<R>,
    ) -> Result<Option<R>> {
        let table = match value {
            Value::Nil => return Ok(None),
            Value::Table(table) => table,
            other => return expected("a table", other),
        };
        self.fill(table)?;
        let known = class.fields.iter().map(|field| field.name);
        let count = Cell::new(0);
        // The least stray key is reported, since the first one depends on memory.
        let stray = RefCell::new(None::<Name>);
        let place_of = |key: Value| {
            count.set(count.get() + 1);
            let is_key =
                |name: &str| matches!(key, Value::String(key) if is_same(key, name.as_bytes()));
            let place = known.clone().position(is_key);
            if place.is_none() {
                let name = Name::read(self, key).unwrap_or_default();
                stray.replace(stray.take().into_iter().chain([name]).min());
            }
            place
        };
        table.with_selected(place_of, |values| {
            self.charge(class.fields.len() + 2 * count.get())?;
            match stray.take().as_deref() {
                None => read(values).map(Some),
                Some("") => {
                    let names = Vec::from_iter(known.clone()).join(", ");
                    fail(format!("each option needs a name: {names}"))
                }
                Some(key) => unknown("there is no option", key, known.clone()),
            }
        })
    }

    /// The cell of a place, unless it is an unseen unit.
    #[inline]
    pub fn locate(&self, place: Place) -> Result<Option<Point>> {
        Ok(match place {
            Place::Cell(cell) => Some(cell),
            Place::Unit(unit) => self.sees(unit)?.then(|| self.unit(unit).at),
        })
    }

    /// Like [`Environment::resolve`], and quicker for a name that has been asked for before.
    pub fn resolve_again(&self, kind: Kind, name: &Name) -> Result<usize> {
        let (words, sense) = (&self.runtime.words, (kind, self.frame.pack));
        if let Some(index) = words.meaning(name.as_bytes(), sense) {
            return Ok(index);
        }
        let index = self.resolve(kind, name)?;
        words.name(name.as_bytes());
        words.learn(name.as_bytes(), sense, index);
        Ok(index)
    }

    /// The index of a definition. A name may have come from any pack, so one that the function's
    /// own pack cannot see is accepted if it is unique.
    pub fn resolve(&self, kind: Kind, name: &str) -> Result<usize> {
        let names = &self.rules().names;
        let found = match names.resolve_index(kind, name, Some(self.frame.pack)) {
            Err(NameError::NotADependency(_) | NameError::Unknown { nearest: None }) => {
                names.resolve_index(kind, name, None)
            }
            found => found,
        };
        found.or_else(|error| {
            self.charge(MISS_STEPS)?;
            fail(error.message(kind, excerpt(name)))
        })
    }
}

fn look_up(env: Env, kind: Kind, value: Value) -> Result<usize> {
    let name = Name::read(env, value)?;
    let index = env.resolve(kind, &name)?;
    if let Value::String(text) = value {
        env.runtime.words.learn(text, (kind, env.frame.pack), index);
    }
    Ok(index)
}

#[cold]
pub fn expected<T>(what: &str, got: Value) -> Result<T> {
    fail(format!("expected {what}, got {}", kind_of(got)))
}

/// What messages call a value.
pub fn kind_of(value: Value) -> &'static str {
    match value {
        Value::Nil => "nil",
        Value::Boolean(_) => "a boolean",
        Value::Number(_) => "a number",
        Value::String(_) => "a string",
        Value::Table(_) => "a table",
        Value::Function => "a function",
        Value::Object(_) | Value::Other => "an object",
    }
}

#[inline]
fn number(value: Value) -> Option<f64> {
    if let Value::Number(number) = value { Some(number) } else { None }
}

#[inline]
fn whole(value: Value, least: i64, most: i64) -> Result<i64> {
    match number(value) {
        Some(it) if (it as i64) as f64 == it && (least..=most).contains(&(it as i64)) => {
            Ok(it as i64)
        }
        Some(it) => fail(format!("expected a whole number from {least} to {most}, got {it:?}")),
        None => expected("a whole number", value),
    }
}

#[inline(always)]
fn cell(env: Env, table: Table) -> Result<Point> {
    env.fill(table)?;
    let Texts { x, y, .. } = &env.runtime.texts;
    let column = |number: f64| {
        (f64::from(number as i32) == number && number.abs() <= MAX_COORD.into())
            .then_some(number as i32)
    };
    if env.world.space.has_whole_coordinates()
        && let Some(x) = table.number(x, 1).and_then(column)
        && let Some(y) = table.number(y, 2).and_then(column)
    {
        return Ok(Point::new(x, y));
    }
    any_place(env, table)
}

/// A place on the plane, or else why a table is no cell.
#[inline(never)]
fn any_place(env: Env, table: Table) -> Result<Point> {
    if let Some(place) = env.place_of(table) {
        return Ok(place);
    }
    let Texts { x, y, .. } = &env.runtime.texts;
    let coordinate = |value: Value| match env.world.space.has_whole_coordinates() {
        false => Fixed::read(env, value),
        true => whole(value, (-MAX_COORD).into(), MAX_COORD.into()).map(Fixed::whole),
    };
    let axis = |index: usize| {
        let read = table.with_field([x, y][index], |named| match named {
            Value::Nil => table.with_item(index + 1, coordinate),
            named => coordinate(named),
        });
        read.map_err(|error| within(["`x`", "`y`"][index], error))
    };
    env.world.space.point(quarrel_rules::Position([axis(0)?, axis(1)?])).or_else(fail)
}

fn team(env: Env, name: &str) -> Result<TeamId> {
    let world = env.world;
    env.charge((world.teams.ids().len() + 1) / 4)?;
    let known = world.teams.ids().filter_map(|team| world.teams.name(team)).map(|name| &**name);
    world.teams.named(name).map_or_else(|| unknown("this match has no team", name, known), Ok)
}

fn tag(env: Env, name: &str) -> Result<Id<Tag>> {
    let names = &env.rules().names;
    env.charge(names.tags.len() / 16)?;
    let known = names.tags.iter().map(|tag| &**tag);
    names.tag(name).map_or_else(|| unknown("no definition mentions the tag", name, known), Ok)
}

/// The full name of the function that a script calls `path`.
fn callee(env: Env, path: Name) -> Result<Name> {
    let (known, key) = (&env.runtime.callees, (env.frame.pack, path));
    if let Some(full) = known.borrow().get(&key) {
        return env.charge(CALLEE_STEPS).map(|()| full.clone());
    }
    let path = &*key.1;
    let Some((module, name)) = path.rsplit_once('.') else {
        return fail(format!("expected `module.function`, got `{}`", excerpt(path)));
    };
    env.charge(CALLEE_STEPS)?;
    let (pack, sandbox) = (&env.rules().names.packs[env.frame.pack.index()], &env.runtime.sandbox);
    let source = env.runtime.compiled.program.resolve(&pack.name, module).or_else(fail)?;
    if sandbox.function(&source.pack, &source.module, name).is_none() {
        env.charge(MISS_STEPS)?;
        let known = sandbox.function_names(&source.pack, &source.module);
        let what = format!("`{module}` has no function");
        return unknown(&what, name, known.iter().map(String::as_str));
    }
    let full = Name::from(format!("{}:{}.{name}", source.pack, source.module));
    known.borrow_mut().insert(key, full.clone());
    Ok(full)
}

fn arguments(table: ScriptTable) -> Result<Arguments> {
    let argument = |(name, value): (&Name, &ScriptValue)| match value {
        ScriptValue::Number(number) => Some((name.clone(), Arg::Number(Fixed::from_f64(*number)?))),
        ScriptValue::Text(word) => Some((name.clone(), Arg::Text(word.clone()))),
        _ => None,
    };
    let all: Vec<_> = table.named().filter_map(argument).collect();
    if all.len() != table.list.len() + table.fields.len() {
        return fail("each argument needs a name, and is a number or a string");
    }
    Ok(all.into())
}
