//! What the fields of events can hold within the engine, and what each becomes outside it.

use std::borrow::Cow;

use quarrel_rules::{Fixed, Name};
use quarrel_space::Point;
use serde_json::{Number, Value as Json};

use super::named_field::{Coordinates, json_number};
use crate::{ScriptValue, UnitId, World};

/// A field that only some events of a kind have. One that is always there, but may be null, is an
/// `Option`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Extra<T> {
    #[default]
    Absent,
    Present(T),
}

pub trait Field {
    /// Its form in [`NamedData`](super::NamedData).
    type Named;

    /// As scripts get it. `None` leaves the field out.
    fn value(&self) -> Option<ScriptValue>;

    fn named(&self, world: &World) -> Self::Named;

    /// Gives each unit that it holds to `visit`.
    fn each_unit(&self, _visit: &mut impl FnMut(UnitId)) {}
}

macro_rules! copied_fields {
    ($($ty:ty => $named:ty: |$field:ident, $world:pat_param| $convert:expr,)*) => {$(
        impl Field for $ty {
            type Named = $named;

            fn value(&self) -> Option<ScriptValue> {
                Some((*self).into())
            }

            fn named(&self, $world: &World) -> $named {
                let $field = *self;
                $convert
            }
        }
    )*};
}

copied_fields! {
    bool => bool: |flag, _| flag,
    u32 => u32: |count, _| count,
    u64 => u64: |serial, _| serial,
    Fixed => Number: |number, _| json_number(number.to_f64()),
    &'static str => Cow<'static, str>: |word, _| word.into(),
    Point => Coordinates: |point, world| Coordinates(world.space.coordinates(point).map(json_number)),
}

impl Field for UnitId {
    type Named = Name;

    fn value(&self) -> Option<ScriptValue> {
        Some((*self).into())
    }

    fn named(&self, world: &World) -> Name {
        world.name_of(*self)
    }

    fn each_unit(&self, visit: &mut impl FnMut(UnitId)) {
        visit(*self);
    }
}

impl Field for Name {
    type Named = Self;

    fn value(&self) -> Option<ScriptValue> {
        Some(self.into())
    }

    fn named(&self, _: &World) -> Self {
        self.clone()
    }
}

impl Field for Cow<'static, str> {
    type Named = Name;

    fn value(&self) -> Option<ScriptValue> {
        Some(self.as_ref().into())
    }

    fn named(&self, _: &World) -> Name {
        self.as_ref().into()
    }
}

impl Field for ScriptValue {
    type Named = Box<Json>;

    fn value(&self) -> Option<ScriptValue> {
        Some(self.clone())
    }

    fn named(&self, world: &World) -> Box<Json> {
        self.to_json(world).into()
    }

    fn each_unit(&self, visit: &mut impl FnMut(UnitId)) {
        match self {
            Self::Unit(id) => visit(*id),
            Self::Table(table) => {
                let keyed = table.fields.iter().flat_map(|(key, value)| [key, value]);
                table.list.iter().chain(keyed).for_each(|value| value.each_unit(visit));
            }
            _ => {}
        }
    }
}

impl<T: Field> Field for Option<T> {
    type Named = Option<T::Named>;

    fn value(&self) -> Option<ScriptValue> {
        self.as_ref().map_or(Some(ScriptValue::Nil), T::value)
    }

    fn named(&self, world: &World) -> Self::Named {
        self.as_ref().map(|field| field.named(world))
    }

    fn each_unit(&self, visit: &mut impl FnMut(UnitId)) {
        self.iter().for_each(|field| field.each_unit(visit));
    }
}

impl<T: Field> Field for Extra<T> {
    type Named = Extra<T::Named>;

    fn value(&self) -> Option<ScriptValue> {
        match self {
            Self::Absent => None,
            Self::Present(field) => field.value(),
        }
    }

    fn named(&self, world: &World) -> Self::Named {
        match self {
            Self::Absent => Extra::Absent,
            Self::Present(field) => Extra::Present(field.named(world)),
        }
    }

    fn each_unit(&self, visit: &mut impl FnMut(UnitId)) {
        if let Self::Present(field) = self {
            field.each_unit(visit);
        }
    }
}

impl<T: Field> Field for Vec<T> {
    type Named = Vec<T::Named>;

    fn value(&self) -> Option<ScriptValue> {
        Some(ScriptValue::list(self.iter().map(T::value)))
    }

    fn named(&self, world: &World) -> Self::Named {
        self.iter().map(|item| item.named(world)).collect()
    }
}
