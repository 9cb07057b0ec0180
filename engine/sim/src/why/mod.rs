//! The steps behind a hit or a refusal. They are kept only on request, and are no part of the match.

mod amount;
mod key;
mod refusal;

use std::collections::BTreeMap;
use std::sync::Arc;

use quarrel_rules::{Effect, Fixed, Id, Origin, Rules};

use self::key::ContentKey;
pub(crate) use self::refusal::refusal;
use crate::{World, delivery};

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
pub type LaunchSteps = Option<Arc<Vec<(Id<Effect>, Vec<Step>)>>>;

/// Where a mechanic tells what it is doing. `()` listens to nothing, and compiles to nothing.
pub(crate) trait Trace {
    fn note(&mut self, write: impl FnOnce(&mut Explanation));
}

impl Trace for () {
    #[inline(always)]
    fn note(&mut self, _: impl FnOnce(&mut Explanation)) {}
}

impl Trace for Explanation {
    fn note(&mut self, write: impl FnOnce(&mut Explanation)) {
        write(self);
    }
}

impl Trace for Option<Explanation> {
    #[inline(always)]
    fn note(&mut self, write: impl FnOnce(&mut Explanation)) {
        if let Some(why) = self {
            write(why);
        }
    }
}

/// The steps so far.
pub(crate) struct Explanation {
    steps: Vec<Step>,
    rules: Arc<Rules>,
    provenance: Arc<dyn Provenance>,
}

impl Explanation {
    /// One with no steps yet, if explanations are on.
    #[inline(always)]
    pub fn begin(world: &World) -> Option<Self> {
        let provenance = world.provenance.as_ref()?;
        std::hint::cold_path();
        Some(Self { steps: Vec::new(), rules: world.rules.clone(), provenance: provenance.clone() })
    }

    pub fn finish(&mut self) -> Vec<Step> {
        std::mem::take(&mut self.steps)
    }

    pub fn add(&mut self, text: String, value: impl Into<Option<Fixed>>, origin: Option<Origin>) {
        self.steps.push(Step { text, value: value.into(), origin });
    }

    /// Adds a step that a key caused.
    fn add_at(&mut self, text: String, value: impl Into<Option<Fixed>>, key: &ContentKey) {
        self.add(text, value, Some(key.origin(&self.rules, &*self.provenance)));
    }

    /// Adds a step, unless the amount is `value` already.
    fn add_if_changed(&mut self, text: String, value: Fixed, key: Option<&ContentKey>) {
        match key {
            _ if self.steps.last().is_some_and(|last| last.value == Some(value)) => {}
            Some(key) => self.add_at(text, value, key),
            None => self.add(text, value, None),
        }
    }

    /// Adds a number that is written out, and each patch that has changed it since.
    fn add_written(&mut self, subject: &str, value: Fixed, key: &ContentKey) {
        let history = key.history(&self.rules, &*self.provenance);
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
}

/// Hands the steps of what is in flight over to the world that `old` was migrated to.
pub(crate) fn inherit_steps(old: &mut World, new: &mut World) {
    let mut kept = BTreeMap::from_iter(delivery::in_flight_mut(old));
    for (serial, context) in delivery::in_flight_mut(new) {
        let Some(was) = kept.remove(&serial) else { continue };
        // The effects have new ids, but those that are left keep their order.
        let steps_of = |effect| was.why.as_ref()?.iter().find(|(id, _)| *id == effect);
        let pairs = was.rolled.iter().zip(&context.rolled);
        let moved = pairs.filter_map(|(old, new)| Some((new.0, steps_of(old.0)?.1.clone())));
        context.why = was.why.is_some().then(|| Arc::new(moved.collect()));
    }
}
