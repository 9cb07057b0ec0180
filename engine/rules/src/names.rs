//! The names of packs, definitions and Lua functions, and the one rule that resolves them.

use std::collections::BTreeMap;

use crate::{Definition, FUNCTION_MARKER, Id, Name, Named};

/// The pack of built-in definitions and `std.*` scripts, which every pack sees.
pub const STD: &str = "std";

/// Declares the kinds of definition, and everything that has one entry for each.
macro_rules! kinds {
    ($($variant:ident $key:literal $field:ident $ty:ident,)*) => {
        /// A kind of definition: the first word of `[kind.name]`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Kind {
            $($variant,)*
        }

        impl Kind {
            pub const ALL: &[Kind] = &[$(Kind::$variant,)*];

            /// As written in content.
            pub const fn key(self) -> &'static str {
                match self {
                    $(Kind::$variant => $key,)*
                }
            }

            /// A reference to the schema of one definition.
            pub fn schema(self, generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
                match self {
                    $(Kind::$variant => generator.subschema_for::<crate::$ty>(),)*
                }
            }

            /// The newtype name by which the loader knows a reference to this kind.
            pub const fn marker(self) -> &'static str {
                match self {
                    $(Kind::$variant => concat!("$", $key),)*
                }
            }
        }

        /// Every definition, in the order of [`Names::labels`].
        #[derive(Debug, Default)]
        pub struct Definitions {
            $(pub $field: Vec<crate::$ty>,)*
        }

        impl Definitions {
            /// Reads one more definition of `kind`.
            pub fn read<'de, D>(&mut self, kind: Kind, source: D) -> Result<(), D::Error>
            where
                D: serde::Deserializer<'de>,
            {
                match kind {
                    $(Kind::$variant => self.$field.push(serde::Deserialize::deserialize(source)?),)*
                }
                Ok(())
            }
        }

        $(
            impl Named for crate::$ty {
                const MARKER: &'static str = Kind::$variant.marker();
            }

            impl Definition for crate::$ty {
                const KIND: Kind = Kind::$variant;

                #[inline]
                fn all(definitions: &Definitions) -> &[Self] {
                    &definitions.$field
                }
            }
        )*
    };
}

kinds! {
    Stat "stat" stats Stat,
    Terrain "terrain" terrains Terrain,
    Phase "phase" phases Phase,
    Unit "unit" units UnitType,
    Ability "ability" abilities Ability,
    Item "item" items Item,
    Style "style" styles Style,
    Status "status" statuses Status,
    Brain "brain" brains Brain,
    System "system" systems System,
}

impl Kind {
    pub fn from_key(key: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|kind| kind.key() == key)
    }
}

/// A loaded pack. The first is always [`STD`], and the rest are in load order.
#[derive(Clone, Debug)]
pub struct Pack {
    pub name: Name,
    pub version: Name,
    /// What the paths of its files begin with, as they are shown. Empty for the working directory.
    pub root: Name,
    /// The packs whose names it may use: its dependencies, and theirs.
    pub sees: Vec<Id<Pack>>,
}

impl Named for Pack {
    const MARKER: &'static str = "$pack";
}

/// A Lua function that content names. The host checks that it exists.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Function {
    /// The pack that holds the module.
    pub pack: Id<Pack>,
    pub module: Name,
    pub name: Name,
}

impl Named for Function {
    const MARKER: &'static str = FUNCTION_MARKER;
}

/// Where something was written.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Origin {
    pub pack: Name,
    pub file: Name,
    pub line: u32,
}

/// A definition's names, and what was written for it.
#[derive(Clone, Debug)]
pub struct Label {
    pub pack: Id<Pack>,
    pub bare: Name,
    /// `pack:name`.
    pub full: Name,
    /// The bare name, unless two loaded packs share it.
    pub shown: Name,
    pub origin: Origin,
    /// The definition as content, after inheritance and patches.
    pub effective: serde_json::Value,
}

/// Why a name stands for no one definition.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum NameError {
    Unknown {
        nearest: Option<Name>,
    },
    /// The full ids that it could mean.
    Ambiguous(Vec<Name>),
    /// It is defined by a pack that the asking pack does not depend on.
    NotADependency(Name),
}

impl NameError {
    /// What is wrong, and how to mend it if that is known.
    pub fn explain(&self, kind: Kind, name: &str) -> (String, Option<String>) {
        let kind = kind.key();
        match self {
            Self::Unknown { nearest } => (
                format!("no {kind} is named `{name}`"),
                nearest.as_ref().map(|nearest| did_you_mean(name, nearest)),
            ),
            Self::Ambiguous(ids) => (
                format!("the {kind} `{name}` could mean `{}`", ids.join("` or `")),
                Some("write the full id".into()),
            ),
            Self::NotADependency(pack) => (
                format!("the {kind} `{name}` belongs to `{pack}`, which is not a dependency"),
                Some(format!("add `{pack}` to [depends] in pack.toml")),
            ),
        }
    }

    /// [`explain`](Self::explain) as one line.
    pub fn message(&self, kind: Kind, name: &str) -> String {
        match self.explain(kind, name) {
            (what, Some(help)) => format!("{what}; {help}"),
            (what, None) => what,
        }
    }
}

/// The candidate that `word` is most likely a slip for.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    // Comparing costs the product of the lengths, and nobody mistypes a word this long.
    const LONGEST: usize = 100;
    if word.len() > LONGEST {
        return None;
    }
    let word = word.to_lowercase();
    let most = word.chars().count().div_ceil(3).max(1);
    candidates
        .into_iter()
        .filter(|candidate| candidate.len() <= LONGEST)
        .map(|candidate| (strsim::osa_distance(&word, &candidate.to_lowercase()), candidate))
        .filter(|(distance, _)| *distance <= most)
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, candidate)| candidate)
}

/// A candidate that is one keystroke from `word`. Where any word is allowed, a looser likeness, or
/// one between short words, is too often chance.
pub fn slip_for<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let near = nearest(word, candidates).filter(|near| *near != word && word.len() > 3)?;
    (strsim::osa_distance(&word.to_lowercase(), &near.to_lowercase()) <= 1).then_some(near)
}

/// Offers `near` in place of `word`.
pub fn did_you_mean(word: &str, near: &str) -> String {
    let case = if word.to_lowercase() == near.to_lowercase() {
        " Upper and lower case differ."
    } else {
        ""
    };
    format!("did you mean `{near}`?{case}")
}

/// Everything that has a name.
#[derive(Clone, Debug, Default)]
pub struct Names {
    pub packs: Vec<Pack>,
    pub tags: Vec<Name>,
    pub functions: Vec<Function>,
    labels: [Vec<Label>; Kind::ALL.len()],
    by_bare: [BTreeMap<Name, Vec<usize>>; Kind::ALL.len()],
}

impl Names {
    /// Names one more definition, and returns its index.
    pub fn declare(&mut self, kind: Kind, pack: Id<Pack>, bare: &str, origin: Origin) -> usize {
        let labels = &mut self.labels[kind as usize];
        let bare = Name::from(bare);
        let full = format!("{}:{bare}", self.packs[pack.index()].name).into();
        let index = labels.len();
        let effective = serde_json::Value::Null;
        labels.push(Label {
            pack,
            bare: bare.clone(),
            full,
            shown: bare.clone(),
            origin,
            effective,
        });
        let sharing = self.by_bare[kind as usize].entry(bare).or_default();
        sharing.push(index);
        if sharing.len() > 1 {
            sharing.iter().for_each(|&i| labels[i].shown = labels[i].full.clone());
        }
        index
    }

    /// Text that begins with a shown path, with the pack's name in place of the way to its folder.
    /// That is the same on every machine.
    pub fn portable(&self, text: &str) -> String {
        let has_drive = text.get(1..3) == Some(":/");
        let is_relative = !text.is_empty() && !text.starts_with(['/', '.']) && !has_drive;
        let homes = self.packs.iter().filter_map(|pack| match &*pack.root {
            "" => is_relative.then_some((pack, text)),
            root => Some((pack, text.strip_prefix(root)?.strip_prefix('/')?)),
        });
        let innermost = homes.min_by_key(|(_, rest)| rest.len());
        innermost.map_or_else(|| text.into(), |(pack, rest)| format!("{}/{rest}", pack.name))
    }

    pub fn labels(&self, kind: Kind) -> &[Label] {
        &self.labels[kind as usize]
    }

    pub fn set_effective(&mut self, kind: Kind, index: usize, effective: serde_json::Value) {
        self.labels[kind as usize][index].effective = effective;
    }

    pub fn label<T: Definition>(&self, id: Id<T>) -> &Label {
        &self.labels(T::KIND)[id.index()]
    }

    pub fn pack(&self, name: &str) -> Option<Id<Pack>> {
        self.packs.iter().position(|pack| &*pack.name == name).map(Id::new)
    }

    pub fn tag(&self, name: &str) -> Option<Id<crate::Tag>> {
        self.tags.iter().position(|tag| &**tag == name).map(Id::new)
    }

    /// Whether `from` may use the names of `pack`. `None` asks from outside, and sees every pack.
    pub fn sees(&self, from: Option<Id<Pack>>, pack: Id<Pack>) -> bool {
        pack == Id::default()
            || from.is_none_or(|from| from == pack || self.packs[from.index()].sees.contains(&pack))
    }

    /// A bare name means the asking pack's own, else the only one among the packs that it sees.
    pub fn resolve_index(
        &self,
        kind: Kind,
        name: &str,
        from: Option<Id<Pack>>,
    ) -> Result<usize, NameError> {
        let labels = self.labels(kind);
        let bare = name.split_once(':').map_or(name, |(_, bare)| bare);
        let sharing = self.by_bare[kind as usize].get(bare).into_iter().flatten().copied();
        let named = sharing.filter(|&i| bare == name || &*labels[i].full == name);
        if let Some(own) = named.clone().find(|&i| Some(labels[i].pack) == from) {
            return Ok(own);
        }
        let seen = named.clone().filter(|&i| self.sees(from, labels[i].pack));
        match (seen.clone().next(), seen.clone().nth(1), named.clone().next()) {
            (Some(only), None, _) => Ok(only),
            (Some(_), Some(_), _) => {
                Err(NameError::Ambiguous(seen.map(|i| labels[i].full.clone()).collect()))
            }
            (None, _, Some(hidden)) => {
                Err(NameError::NotADependency(self.packs[labels[hidden].pack.index()].name.clone()))
            }
            (None, _, None) => {
                let seen = labels.iter().filter(|label| self.sees(from, label.pack));
                let spelt =
                    seen.map(|label| if bare == name { &*label.bare } else { &*label.full });
                Err(NameError::Unknown { nearest: nearest(name, spelt).map(Name::from) })
            }
        }
    }

    pub fn resolve<T: Definition>(
        &self,
        name: &str,
        from: Option<Id<Pack>>,
    ) -> Result<Id<T>, NameError> {
        self.resolve_index(T::KIND, name, from).map(Id::new)
    }
}
