//! The forms in which the API is declared.

use mlua::Result;
use quarrel_rules::{Ability, Definition, Item, Stat, Status, Terrain, UnitType};
use quarrel_sim::UnitId;

use super::{Env, Pushed};

/// A group of methods, and the tables that they take and give.
pub struct Topic {
    pub title: &'static str,
    pub methods: &'static [Method],
    pub classes: &'static [Class],
}

/// Who may call a method.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Anyone,
    NotBrains,
}

/// A method of `ctx`.
pub struct Method {
    pub name: &'static str,
    pub doc: &'static str,
    pub access: Access,
    pub params: &'static [Field],
    /// The Lua type of each result.
    pub returns: fn() -> Vec<String>,
    /// Makes its function.
    pub make: fn(&mlua::Lua) -> Result<mlua::Function>,
}

/// A parameter, or a field of a table.
pub struct Field {
    pub name: &'static str,
    pub doc: &'static str,
    /// Ends in `?` if it may be nil.
    pub lua_type: fn() -> String,
}

/// A table with known fields.
pub struct Class {
    pub name: &'static str,
    pub doc: &'static str,
    pub fields: &'static [Field],
}

/// A member of `ctx` (for `()`) or of a unit.
pub struct Member<Of = UnitId> {
    pub field: Field,
    pub read: fn(Env, Of) -> Result<Pushed>,
}

/// A kind of definition that scripts refer to by name.
pub trait Nameable: Definition {}

impl Nameable for Ability {}
impl Nameable for Item {}
impl Nameable for Stat {}
impl Nameable for Status {}
impl Nameable for Terrain {}
impl Nameable for UnitType {}

/// An identifier as Lua spells it.
pub const fn unraw(name: &'static str) -> &'static str {
    match name.as_bytes() {
        [b'r', b'#', ..] => name.split_at(2).1,
        _ => name,
    }
}

/// Builds a [`Field`].
macro_rules! field {
    ($name:ident, [$($doc:literal)*], $lua_type:expr) => {
        $crate::api::declare::Field {
            name: $crate::api::declare::unraw(stringify!($name)),
            doc: concat!($($doc, "\n"),*),
            lua_type: $lua_type,
        }
    };
}

/// Declares methods. Their Lua types follow from their Rust types.
macro_rules! methods {
    ($(
        $(#[doc = $doc:literal])+
        $access:ident fn $name:ident($env:ident $(, $param:ident: $ty:ty)* $(,)?) -> $returns:ty
        $body:block
    )*) => {&[$({
        use $crate::api::{declare as d, output::Results};

        #[inline(always)]
        fn run($env: $crate::api::Env, $($param: $ty),*) -> mlua::Result<$returns> $body

        const NAME: &str = d::unraw(stringify!($name));
        d::Method {
            name: NAME,
            doc: concat!($($doc, "\n"),+),
            access: d::Access::$access,
            params: &[$(d::field!($param, [], <$ty as $crate::api::input::Input>::lua_type)),*],
            returns: <$returns as Results>::lua_types,
            make: |lua| $crate::sandbox::raw::native(lua, c"method", 0, #[inline(always)] |stack, _, arguments| {
                let [context, $($param,)* extra] = arguments;
                $crate::api::objects::run_method(stack, context, (NAME, d::Access::$access), #[inline(always)] |env| {
                    if !extra.is_nil() {
                        return $crate::api::fail("too many arguments");
                    }
                    run(env, $(env.read(d::unraw(stringify!($param)), $param)?),*)?.write_all(env)
                })
            }),
        }
    }),*]};
}

/// Declares members, each with its Lua type and the expression that gives its value.
macro_rules! members {
    (|$env:ident, $of:pat_param| $(
        $(#[doc = $doc:literal])+ $name:ident: $lua_type:literal = $value:expr;
    )*) => {&[$(
        $crate::api::declare::Member {
            field: $crate::api::declare::field!($name, [$($doc)+], || $lua_type.into()),
            read: |$env, $of| $crate::api::output::Output::write($value, $env),
        }
    ),*]};
}

/// Declares a struct and its [`Class`].
macro_rules! class {
    ($way:path, [$($doc:literal)+] $name:ident {
        $([$($about:literal)+] $field:ident: $ty:ty,)*
    }) => {
        $(#[doc = $doc])+
        #[derive(Default)]
        pub struct $name {
            $(pub $field: $ty,)*
        }

        impl $name {
            const CLASS: $crate::api::declare::Class = $crate::api::declare::Class {
                name: stringify!($name),
                doc: concat!($($doc, "\n"),+),
                fields: &[
                    $($crate::api::declare::field!($field, [$($about)+], <$ty as $way>::lua_type)),*
                ],
            };
        }
    };
}

/// Declares a table of options that a script may pass. It refuses any other key.
macro_rules! options {
    ($(#[doc = $doc:literal])+ struct $name:ident {
        $($(#[doc = $about:literal])+ $field:ident: $ty:ty,)*
    }) => {
        $crate::api::declare::class! {
            $crate::api::input::Input, [$($doc)+] $name { $([$($about)+] $field: Option<$ty>,)* }
        }

        impl $crate::api::input::Input for $name {
            fn lua_type() -> String {
                concat!(stringify!($name), "?").into()
            }

            #[inline(always)]
            fn read(env: $crate::api::Env, value: $crate::api::Value) -> mlua::Result<Self> {
                let options = env.options(value, &Self::CLASS, |[$($field),*]| {
                    Ok(Self {$(
                        $field: env.read($crate::api::declare::unraw(stringify!($field)), $field)?,
                    )*})
                });
                Ok(options?.unwrap_or_default())
            }
        }
    };
}

/// Declares a table that scripts are given.
macro_rules! record {
    ($(#[doc = $doc:literal])+ struct $name:ident {
        $($(#[doc = $about:literal])+ $field:ident: $ty:ty,)*
    }) => {
        $crate::api::declare::class! {
            $crate::api::output::Output, [$($doc)+] $name { $([$($about)+] $field: $ty,)* }
        }

        impl $crate::api::output::Output for $name {
            fn lua_type() -> String {
                stringify!($name).into()
            }

            fn write(self, env: $crate::api::Env) -> mlua::Result<$crate::api::Pushed> {
                env.table(0, Self::CLASS.fields.len(), |table| {
                    $(table.set(|| {
                        env.word(stringify!($field));
                        self.$field.write(env).map(drop)
                    })?;)*
                    Ok(())
                })
            }
        }
    };
}

pub(super) use {class, field, members, methods, options, record};
