//! The steps behind a hit or a refusal. They are kept only on request, and are no part of the match.

mod amount;
mod refusal;

use std::sync::Arc;

use quarrel_rules::{Definition, Effect, Fixed, Id, Kind, Origin, Rules};

use crate::world::{Holder, Task};
use crate::{Scope, World};

/// One thing that went into a hit or a refusal.
#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    pub text: String,
    /// The amount after this step. For a refusal, the number that it is about, if any.
    pub value: Option<Fixed>,
    /// The content that caused it.
    pub origin: Option<Origin>,
}

/// Knows where content was written, which [`Rules`] does not.
pub trait Provenance: Send + Sync {
    /// What has been written at a path such as `ability.frost:icicle.reach.range`, earliest first.
    fn history(&self, path: &str) -> Vec<Written>;
}

/// One writing of a value.
#[derive(Clone, Debug)]
pub struct Written {
    pub origin: Origin,
    /// A patch wrote it, rather than a definition.
    pub patched: bool,
    /// What it was afterwards, if it is a number.
    pub value: Option<Fixed>,
}

/// The steps of the amounts that a use read at launch.
pub type Launched = Option<Arc<Vec<(Id<Effect>, Vec<Step>)>>>;

/// A key of a definition.
#[derive(Clone)]
pub(crate) struct Key {
    owner: (Kind, usize),
    path: String,
}

impl Key {
    pub fn of<T: Definition>(id: Id<T>, path: impl Into<String>) -> Self {
        Self { owner: (T::KIND, id.index()), path: path.into() }
    }

    pub fn of_effect(rules: &Rules, effect: Id<Effect>, key: &str) -> Self {
        let entry = &rules.effects[effect.index()];
        let path = (entry.path.replace("effects.(channel)", "channel.effects"))
            .replace("effects.(finally)", "channel.finally");
        Self { owner: entry.holder, path: format!("{path}.{key}") }
    }

    pub fn of_holder(holder: Holder, path: impl Into<String>) -> Self {
        match holder {
            Holder::Type(id) => Self::of(id, path),
            Holder::Item(id) => Self::of(id, path),
            Holder::Style(id) => Self::of(id, path),
            Holder::Status(id, _) => Self::of(id, path),
        }
    }

    fn with(&self, key: &str) -> Self {
        Self { owner: self.owner, path: format!("{}.{key}", self.path) }
    }

    /// Its definition in words, such as "status `rage`".
    pub fn title(&self, rules: &Rules) -> String {
        let (kind, index) = self.owner;
        let noun = if kind == Kind::Unit { "type" } else { kind.key() };
        format!("{noun} `{}`", rules.names.labels(kind)[index].shown)
    }
}

/// The steps so far.
pub(crate) struct Trail {
    pub steps: Vec<Step>,
    rules: Arc<Rules>,
    provenance: Arc<dyn Provenance>,
}

impl Trail {
    pub fn new(world: &World, provenance: &Arc<dyn Provenance>) -> Self {
        Self { steps: Vec::new(), rules: world.rules.clone(), provenance: provenance.clone() }
    }

    pub fn add(&mut self, text: String, value: impl Into<Option<Fixed>>, origin: Option<Origin>) {
        self.steps.push(Step { text, value: value.into(), origin });
    }

    /// Adds a step that a key caused.
    pub fn add_at(&mut self, text: String, value: impl Into<Option<Fixed>>, key: &Key) {
        let (kind, index) = key.owner;
        // A key that was left to its default is found by the table that would hold it.
        let mut paths = std::iter::successors(Some(&*key.path), |p| Some(p.rsplit_once('.')?.0));
        let written = paths.find_map(|path| self.history(key.owner, path).pop());
        let whole = || self.rules.names.labels(kind)[index].origin.clone();
        self.add(text, value, Some(written.map_or_else(whole, |written| written.origin)));
    }

    /// Adds a step, unless the amount is `value` already.
    pub fn add_if_changed(&mut self, text: String, value: Fixed, key: Option<&Key>) {
        match key {
            _ if self.steps.last().is_some_and(|last| last.value == Some(value)) => {}
            Some(key) => self.add_at(text, value, key),
            None => self.add(text, value, None),
        }
    }

    /// Adds a number that is written out, and each patch that has changed it since.
    fn add_written(&mut self, subject: &str, value: Fixed, key: &Key) {
        let history = self.history(key.owner, &key.path);
        let defined = history.iter().rposition(|written| !written.patched).unwrap_or(0);
        let numbers = history.into_iter().skip(defined).filter_map(|it| Some((it.value?, it)));
        let before = self.steps.len();
        for (number, Written { origin, patched, .. }) in numbers {
            let text = match patched {
                true => format!("a patch in `{}` makes {subject} {number}", origin.pack),
                false => format!("{subject} is {number}"),
            };
            self.add(text, number, Some(origin));
        }
        if self.steps.len() == before {
            self.add_at(format!("{subject} is {value}"), value, key);
        }
    }

    fn history(&self, (kind, index): (Kind, usize), path: &str) -> Vec<Written> {
        let id = &self.rules.names.labels(kind)[index].full;
        self.provenance.history(&format!("{}.{id}.{path}", kind.key()))
    }
}

impl World {
    /// From now on, gives `damage` and `refused` events their steps, or stops doing so.
    pub fn explain(&mut self, provenance: Option<Arc<dyn Provenance>>) {
        self.scratch.provenance = provenance;
    }

    /// Takes over the steps of what is in flight, from the world that this one was migrated from.
    pub(crate) fn inherit_steps(&mut self, old: &mut Self) {
        let mut kept = std::collections::BTreeMap::from_iter(old.in_flight_mut());
        for (serial, scope) in self.in_flight_mut() {
            let Some(was) = kept.remove(&serial) else { continue };
            // The effects have new ids, but those that are left keep their order.
            let steps_of = |effect| was.why.as_ref()?.iter().find(|(id, _)| *id == effect);
            let pairs = was.rolled.iter().zip(&scope.rolled);
            let moved = pairs.filter_map(|(old, new)| Some((new.0, steps_of(old.0)?.1.clone())));
            scope.why = was.why.is_some().then(|| Arc::new(moved.collect()));
        }
    }

    /// The uses that have been launched, by the serial number of what carries each.
    fn in_flight_mut(&mut self) -> impl Iterator<Item = (u64, &mut Scope)> {
        let state = &mut self.state;
        let delayed = state.timers.iter_mut().filter(|(_, it)| matches!(it.task, Task::Effect(_)));
        (state.projectiles.iter_mut().map(|shot| (shot.serial, &mut shot.scope)))
            .chain(state.homing.iter_mut().map(|(key, shot)| (key.1, &mut shot.scope)))
            .chain(state.areas.iter_mut().map(|area| (area.serial, &mut area.scope)))
            .chain(delayed.map(|(key, timer)| (key.1, &mut timer.scope)))
    }
}
