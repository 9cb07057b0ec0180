//! The forms in which events are declared.

/// Declares enums of words that events use.
macro_rules! words {
    ($($(#[$doc:meta])* $name:ident { $($variant:ident $word:literal),* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize, schemars::JsonSchema)]
        pub enum $name {
            $(#[serde(rename = $word)] $variant,)*
        }

        impl $name {
            /// As events spell it.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $word,)*
                }
            }
        }

        impl Field for $name {
            type Named = Self;

            fn value(&self) -> Option<ScriptValue> {
                Some(self.name().into())
            }

            fn named(&self, _: &World) -> Self {
                *self
            }
        }

        impl Pack for $name {
            fn form() -> Form {
                Form::Word
            }

            #[inline(always)]
            fn pack(&self, out: &mut Fields<'_>) -> Option<()> {
                out.literal(self.name())
            }
        }

        impl Shown for $name {
            fn shown(&self) -> FieldValue<'_> {
                FieldValue::Text(self.name())
            }
        }
    )*};
}

/// Declares each event as `Variant "name" in Section { fields }`, with its documentation.
///
/// Fields in a second list, after `+`, are added on the way out of the engine. They come last, and
/// no script hears them. The events under `unreserved` never occur in a tick, and content may give
/// their names to events of its own.
macro_rules! events {
    (reserved { $($reserved:tt)* } unreserved { $($unreserved:tt)* }) => {
        super::declare::events_with_ids! { $($reserved)* }
        super::declare::events_with_names! { $($reserved)* $($unreserved)* }
    };
}

/// Declares [`EventKind`](super::EventKind) and [`EventData`](super::EventData).
macro_rules! events_with_ids {
    ($(
        $(#[doc = $doc:literal])+
        $variant:ident $name:literal in $section:ident {
            $($(#[doc = $field_doc:literal])+ $field:ident: $ty:ty,)*
        } $(+ { $($(#[doc = $last_doc:literal])+ $last:ident: $last_ty:ty,)* })?
    )*) => {
        /// The engine's own events, and `Custom` for those that content emits.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum EventKind {
            $($variant,)*
            Custom,
        }

        impl EventKind {
            pub const NAMES: &[&str] = &[$($name,)*];

            pub fn of(name: &str) -> Self {
                match name {
                    $($name => Self::$variant,)*
                    _ => Self::Custom,
                }
            }

            /// How each of its fields is packed.
            pub(super) fn forms(self) -> Vec<(Name, Form)> {
                match self {
                    $(Self::$variant => vec![
                        $((super::declare::key!($field).into(), <$ty as Pack>::form()),)*
                    ],)*
                    Self::Custom => Vec::new(),
                }
            }
        }

        /// What happened.
        #[derive(Clone, Debug)]
        pub enum EventData {
            $($(#[doc = $doc])+ $variant { $($(#[doc = $field_doc])+ $field: $ty,)* },)*
            /// One that content has emitted. All of its fields are in [`Event::more`](super::Event).
            Custom { name: Name },
        }

        impl EventData {
            #[inline(always)]
            pub fn kind(&self) -> EventKind {
                match self {
                    $(Self::$variant { .. } => EventKind::$variant,)*
                    Self::Custom { .. } => EventKind::Custom,
                }
            }

            pub fn name(&self) -> &str {
                match self {
                    $(Self::$variant { .. } => $name,)*
                    Self::Custom { name } => name,
                }
            }

            /// Gives each field that it has to `visit`, in order.
            pub(super) fn each_field(&self, mut visit: impl FnMut(&'static str, ScriptValue)) {
                match self {
                    $(Self::$variant { $($field,)* } => {$(
                        if let Some(value) = Field::value($field) {
                            visit(super::declare::key!($field), value);
                        }
                    )*})*
                    Self::Custom { .. } => {}
                }
            }

            /// `None` if a field has no packed form.
            #[inline(always)]
            pub(super) fn pack(&self, out: &mut Fields<'_>) -> Option<()> {
                match self {
                    $(Self::$variant { $($field,)* } => {$(Pack::pack($field, out)?;)*})*
                    Self::Custom { .. } => {}
                }
                Some(())
            }

            pub(super) fn each_unit(&self, visit: &mut impl FnMut(UnitId)) {
                match self {
                    $(Self::$variant { $($field,)* } => {$(Field::each_unit($field, visit);)*})*
                    Self::Custom { .. } => {}
                }
            }

            /// The fields that are added on the way out are left at their defaults.
            pub(super) fn named(&self, world: &World) -> NamedData {
                match self {
                    $(Self::$variant { $($field,)* } => NamedData::$variant {
                        $($field: Field::named($field, world),)*
                        $($($last: Default::default(),)*)?
                    },)*
                    Self::Custom { name } => NamedData::Other { name: name.clone() },
                }
            }
        }
    };
}

/// Declares [`NamedData`](super::NamedData), and the list that documents it.
macro_rules! events_with_names {
    ($(
        $(#[doc = $doc:literal])+
        $variant:ident $name:literal in $section:ident {
            $($(#[doc = $field_doc:literal])+ $field:ident: $ty:ty,)*
        } $(+ { $($(#[doc = $last_doc:literal])+ $last:ident: $last_ty:ty,)* })?
    )*) => {
        /// What happened, with names in place of ids, so that it can be read without a world.
        #[derive(Clone, Debug, PartialEq)]
        pub enum NamedData {
            $($(#[doc = $doc])+ $variant {
                $($(#[doc = $field_doc])+ $field: <$ty as Field>::Named,)*
                $($($(#[doc = $last_doc])+ $last: $last_ty,)*)?
            },)*
            /// One that content has emitted, or that another release recorded in an unknown form.
            Other { name: Name },
        }

        impl NamedData {
            pub fn name(&self) -> &str {
                match self {
                    $(Self::$variant { .. } => $name,)*
                    Self::Other { name } => name,
                }
            }

            /// Adds the fields that it has, in order, apart from those that come last.
            pub(super) fn push_fields<'a>(&'a self, entries: &mut Entries<'a>) {
                match self {
                    $(Self::$variant { $($field,)* .. } => {
                        $($field.add_to(super::declare::key!($field), entries);)*
                    })*
                    Self::Other { .. } => {}
                }
            }

            pub(super) fn push_last_fields<'a>(&'a self, entries: &mut Entries<'a>) {
                match self {
                    $(Self::$variant { $($($last,)*)? .. } => {
                        $($($last.add_to(super::declare::key!($last), entries);)*)?
                    })*
                    Self::Other { .. } => {}
                }
            }

            /// `None` if no event has this name, or if the fields are not those of that event.
            pub(super) fn read(name: &str, stored: &Map<String, Json>) -> Option<Self> {
                match name {
                    $($name => Some(Self::$variant {
                        $($field: NamedField::read(stored.get(super::declare::key!($field)))?,)*
                        $($($last: NamedField::read(stored.get(super::declare::key!($last)))?,)*)?
                    }),)*
                    _ => None,
                }
            }
        }

        pub(super) const DECLARED: &[DeclaredEvent] = &[$(DeclaredEvent {
            variant: stringify!($variant),
            name: $name,
            #[cfg(test)]
            section: super::page::Section::$section,
            doc: concat!($($doc),+),
            fields: &[
                $(DeclaredField::of::<<$ty as Field>::Named>(
                    super::declare::key!($field),
                    concat!($($field_doc),+),
                ),)*
                $($(DeclaredField::of::<$last_ty>(
                    super::declare::key!($last),
                    concat!($($last_doc),+),
                ),)*)?
            ],
        },)*];
    };
}

/// The name of a field as events spell it, which is without the `r#` of a Rust keyword.
macro_rules! key {
    ($field:ident) => {
        const {
            match stringify!($field).as_bytes() {
                [b'r', b'#', ..] => stringify!($field).split_at(2).1,
                _ => stringify!($field),
            }
        }
    };
}

pub(super) use {events, events_with_ids, events_with_names, key, words};
