//! Makes what scripts are given.

use mlua::{MultiValue, Result, Value};
use quarrel_rules::{Fixed, Id, Name, Tags};
use quarrel_sim::{Plain, Refusal, TeamId, UnitId};
use quarrel_space::{Dir, Point};

use super::Env;
use super::declare::Nameable;

/// Something that a script can be given.
pub trait Output {
    fn lua_type() -> String;
    fn write(self, env: Env) -> Result<Value>;
}

/// All that a method returns.
pub trait Results {
    fn lua_types() -> Vec<String>;
    fn write_all(self, env: Env) -> Result<MultiValue>;
}

/// Whether something is allowed, and why not.
pub type Verdict = std::result::Result<(), Refusal>;

/// A frozen table of these pairs.
pub struct Map<K, V>(pub Vec<(K, V)>);

macro_rules! outputs {
    ($($ty:ty as $lua_type:literal = |$env:pat_param, $this:ident| $write:expr;)*) => {$(
        impl Output for $ty {
            fn lua_type() -> String {
                $lua_type.into()
            }

            #[inline]
            fn write(self, $env: Env) -> Result<Value> {
                let $this = self;
                $write
            }
        }
    )*};
}

outputs! {
    Value as "any" = |_, value| Ok(value);
    bool as "boolean" = |_, flag| Ok(Value::Boolean(flag));
    u32 as "integer" = |_, number| Ok(Value::Number(number.into()));
    i32 as "integer" = |_, number| Ok(Value::Number(number.into()));
    u64 as "integer" = |_, number| Ok(Value::Number(number as f64));
    i64 as "integer" = |_, number| Ok(Value::Number(number as f64));
    f64 as "number" = |_, number| Ok(Value::Number(number));
    Fixed as "number" = |_, number| Ok(Value::Number(number.to_f64()));
    &str as "string" = |env, text| env.lua().create_string(text).map(Value::String);
    &Name as "string" = |env, text| (&**text).write(env);
    Name as "string" = |env, text| (&*text).write(env);
    Dir as "Direction" = |env, dir| dir.name().write(env);
    Point as "Position" = |env, cell| env.thaw(&Plain::Point(cell));
    quarrel_space::Vec2 as "Position" = |env, at| env.thaw(&Plain::Position(at.x, at.y));
    UnitId as "Unit" = |env, unit| env.handle(unit);
    TeamId as "string" = |env, team| env.world.team_name(team).write(env);
    mlua::Table as "table" = |_, table| Ok(Value::Table(table));
    &Plain as "any" = |env, plain| env.thaw(plain);
    &Tags as "table<string, true>" = |env, tags| {
        let names = &env.rules().names.tags;
        Map(tags.iter().map(|tag| (&names[tag.index()], true)).collect()).write(env)
    };
}

impl<T: Nameable> Output for Id<T> {
    fn lua_type() -> String {
        "string".into()
    }

    fn write(self, env: Env) -> Result<Value> {
        env.rules().name(self).write(env)
    }
}

impl<T: Output> Output for Option<T> {
    fn lua_type() -> String {
        T::lua_type() + "?"
    }

    fn write(self, env: Env) -> Result<Value> {
        self.map_or(Ok(Value::Nil), |value| value.write(env))
    }
}

impl<T: Output> Output for Vec<T> {
    fn lua_type() -> String {
        T::lua_type() + "[]"
    }

    fn write(self, env: Env) -> Result<Value> {
        let list = env.table(self.len(), 0)?;
        for (index, item) in (1..).zip(self) {
            list.raw_seti(index, item.write(env)?)?;
        }
        Ok(Value::Table(list))
    }
}

impl<K: Output, V: Output> Output for Map<K, V> {
    fn lua_type() -> String {
        format!("table<{}, {}>", K::lua_type(), V::lua_type())
    }

    fn write(self, env: Env) -> Result<Value> {
        let table = env.table(0, self.0.len())?;
        for (key, value) in self.0 {
            table.raw_set(key.write(env)?, value.write(env)?)?;
        }
        // A write would change nothing in the match, so it had better fail.
        table.set_readonly(true);
        Ok(Value::Table(table))
    }
}

impl<T: Output> Results for T {
    fn lua_types() -> Vec<String> {
        vec![T::lua_type()]
    }

    fn write_all(self, env: Env) -> Result<MultiValue> {
        Ok(MultiValue::from_iter([self.write(env)?]))
    }
}

impl Results for () {
    fn lua_types() -> Vec<String> {
        Vec::new()
    }

    fn write_all(self, _: Env) -> Result<MultiValue> {
        Ok(MultiValue::new())
    }
}

impl Results for Verdict {
    fn lua_types() -> Vec<String> {
        vec!["boolean".into(), "string?".into()]
    }

    fn write_all(self, env: Env) -> Result<MultiValue> {
        let reason = self.err().map(Refusal::name).write(env)?;
        Ok(MultiValue::from_iter([Value::Boolean(self.is_ok()), reason]))
    }
}
