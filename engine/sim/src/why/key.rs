//! Naming the key of a definition that caused a step.

use quarrel_rules::{Definition, Effect, Id, Kind, Label, Origin, Rules};

use super::{Provenance, Written};
use crate::units::Grantor;

/// A key of a definition, such as `reach.range` of one ability.
#[derive(Clone)]
pub(super) struct ContentKey {
    kind: Kind,
    index: usize,
    path: String,
}

impl ContentKey {
    pub fn of<T: Definition>(id: Id<T>, path: impl Into<String>) -> Self {
        Self { kind: T::KIND, index: id.index(), path: path.into() }
    }

    pub fn of_effect(rules: &Rules, effect: Id<Effect>, key: &str) -> Self {
        let entry = &rules.effects[effect.index()];
        let path = (entry.path.replace("effects.(channel)", "channel.effects"))
            .replace("effects.(finally)", "channel.finally")
            .replace("effects.(on_end)", "delivery.on_end");
        Self { kind: entry.holder.0, index: entry.holder.1, path: format!("{path}.{key}") }
    }

    pub fn of_grantor(rules: &Rules, grantor: Grantor, path: impl Into<String>) -> Self {
        match grantor {
            Grantor::Terrain(id, part) => {
                match part.and_then(|it| rules[id].selective.get_index(it as usize)) {
                    Some((name, _)) => Self::of(id, format!("grants.{name}.{}", path.into())),
                    None => Self::of(id, path),
                }
            }
            Grantor::Type(id) => Self::of(id, path),
            Grantor::Item(id) => Self::of(id, path),
            Grantor::Style(id) => Self::of(id, path),
            Grantor::Status(id, _) => Self::of(id, path),
        }
    }

    pub fn with(&self, key: &str) -> Self {
        Self { path: format!("{}.{key}", self.path), ..*self }
    }

    /// Its definition in words, such as "status `rage`".
    pub fn title(&self, rules: &Rules) -> String {
        let noun = if self.kind == Kind::Unit { "type" } else { self.kind.key() };
        format!("{noun} `{}`", self.label(rules).shown)
    }

    pub fn history(&self, rules: &Rules, provenance: &dyn Provenance) -> Vec<Written> {
        provenance.history(&format!("{}.{}.{}", self.kind.key(), self.label(rules).full, self.path))
    }

    /// Where it was last written. A key that was left to its default is found by the table that
    /// would hold it.
    pub fn origin(&self, rules: &Rules, provenance: &dyn Provenance) -> Origin {
        let mut paths = std::iter::successors(Some(&*self.path), |it| Some(it.rsplit_once('.')?.0));
        let written = paths
            .find_map(|path| Self { path: path.into(), ..*self }.history(rules, provenance).pop());
        written.map_or_else(|| self.label(rules).origin.clone(), |written| written.origin)
    }

    fn label<'a>(&self, rules: &'a Rules) -> &'a Label {
        &rules.names.labels(self.kind)[self.index]
    }
}
