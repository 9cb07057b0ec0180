//! Makes what scripts are given.

use mlua::Result;
use quarrel_rules::{Fixed, Id, Name, Tags};
use quarrel_sim::ability::Grounds;
use quarrel_sim::{ScriptValue, TeamId, UnitId};
use quarrel_space::{Dir, Point};

use super::Env;
use super::declare::Nameable;

/// Stands for the value that has just been left on top of the stack. Return it before pushing another.
#[derive(Clone, Copy)]
pub struct Pushed;

/// A [`Pushed`] table.
pub struct PushedTable;

/// Something that a script can be given.
pub trait Output {
    fn lua_type() -> String;
    /// Pushes exactly one value.
    fn write(self, env: Env) -> Result<Pushed>;
}

/// All that a method returns.
pub trait Results {
    fn lua_types() -> Vec<String>;
    /// Returns how many values it has pushed.
    fn write_all(self, env: Env) -> Result<usize>;
}

/// Whether something is allowed, and why not.
pub type Verdict = std::result::Result<(), Grounds>;

/// A frozen table of these pairs.
pub struct Map<K, V>(pub Vec<(K, V)>);

macro_rules! outputs {
    ($($ty:ty as $lua_type:literal = |$env:pat_param, $this:ident| $write:expr;)*) => {$(
        impl Output for $ty {
            fn lua_type() -> String {
                $lua_type.into()
            }

            #[inline]
            fn write(self, $env: Env) -> Result<Pushed> {
                let $this = self;
                $write
            }
        }
    )*};
}

outputs! {
    Pushed as "any" = |_, pushed| Ok(pushed);
    PushedTable as "table" = |_, _table| Ok(Pushed);
    bool as "boolean" = |env, flag| {
        env.stack.push_boolean(flag);
        Ok(Pushed)
    };
    u32 as "integer" = |env, number| f64::from(number).write(env);
    i32 as "integer" = |env, number| f64::from(number).write(env);
    u64 as "integer" = |env, number| (number as f64).write(env);
    i64 as "integer" = |env, number| (number as f64).write(env);
    f64 as "number" = |env, number| {
        env.stack.push_number(number);
        Ok(Pushed)
    };
    Fixed as "number" = |env, number| number.to_f64().write(env);
    &str as "string" = |env, text| {
        env.stack.push_text(text);
        Ok(Pushed)
    };
    &Name as "string" = |env, name| Ok(env.name(name));
    Name as "string" = |env, text| (&*text).write(env);
    Dir as "Direction" = |env, dir| Ok(env.word(dir.name()));
    Point as "Position" = |env, cell| env.charge(3).and_then(|()| env.position(cell));
    quarrel_space::Vec2 as "Position" = |env, at| env.thaw(&ScriptValue::Position(at.x, at.y));
    UnitId as "Unit" = |env, unit| env.handle(unit);
    TeamId as "string" = |env, team| env.world.teams.name(team).write(env);
    &ScriptValue as "any" = |env, plain| env.thaw(plain);
    &Tags as "table<string, true>" = |env, tags| env.tag_set(tags);
}

impl<T: Nameable> Output for Id<T> {
    fn lua_type() -> String {
        "string".into()
    }

    fn write(self, env: Env) -> Result<Pushed> {
        env.rules().name(self).write(env)
    }
}

impl<T: Output> Output for Option<T> {
    fn lua_type() -> String {
        T::lua_type() + "?"
    }

    fn write(self, env: Env) -> Result<Pushed> {
        let Some(value) = self else {
            env.stack.push_nil();
            return Ok(Pushed);
        };
        value.write(env)
    }
}

impl<T: Output> Output for Vec<T> {
    fn lua_type() -> String {
        T::lua_type() + "[]"
    }

    fn write(self, env: Env) -> Result<Pushed> {
        env.table(self.len(), 0, |list| list.set_items(self, |item| item.write(env).map(drop)))
    }
}

impl<K: Output, V: Output> Output for Map<K, V> {
    fn lua_type() -> String {
        format!("table<{}, {}>", K::lua_type(), V::lua_type())
    }

    fn write(self, env: Env) -> Result<Pushed> {
        env.table(0, self.0.len(), |table| {
            table.set_entries(self.0, |(key, value)| {
                key.write(env)?;
                value.write(env).map(drop)
            })?;
            // A write would change nothing in the match, so it had better fail.
            table.freeze();
            Ok(())
        })
    }
}

impl<T: Output> Results for T {
    fn lua_types() -> Vec<String> {
        vec![T::lua_type()]
    }

    fn write_all(self, env: Env) -> Result<usize> {
        self.write(env).map(|Pushed| 1)
    }
}

impl Results for () {
    fn lua_types() -> Vec<String> {
        Vec::new()
    }

    fn write_all(self, _: Env) -> Result<usize> {
        Ok(0)
    }
}

impl Results for Verdict {
    fn lua_types() -> Vec<String> {
        vec!["boolean".into(), "string?".into()]
    }

    fn write_all(self, env: Env) -> Result<usize> {
        self.is_ok().write(env)?;
        self.as_ref().err().map(Grounds::reason).write(env).map(|Pushed| 2)
    }
}
