//! What one function has answered before.
//!
//! A module can remember nothing. So a call that reads the same numbers as an earlier one did, and
//! nothing else, would take the same steps to the same answer. Most formulas are like that, and the
//! units of a type share their stats.

use quarrel_rules::Fixed;
use quarrel_sim::{Call, Owner, ScriptValue, World};
use rustc_hash::FxHashMap;

use crate::api::readings::Reading;

/// Past this many, a function's answers differ too much to be worth keeping more.
const MOST_NODES: usize = 4096;
/// Likewise for the definitions that it runs for.
const MOST_OCCASIONS: usize = 16;

/// All that a script can tell of a call without reading anything: whose `data` it has, whether it has a
/// source and a target, and which of its source, target and unit are the same.
pub(super) type Occasion = (Option<Owner>, [bool; 5]);

/// A tree whose branches are the numbers that calls have read, in the order that they read them.
#[derive(Default)]
pub(super) struct Answers {
    roots: Vec<(Occasion, u32)>,
    nodes: Vec<Node>,
    branches: FxHashMap<(u32, i64), u32>,
}

enum Node {
    Read(Reading),
    /// With the steps that it took.
    Answer(ScriptValue, u64),
}

/// `None` for a call that is told more, or that may not be told all.
#[inline]
pub(super) fn occasion(world: &World, call: &Call<'_>) -> Option<Occasion> {
    let Call { source, target, actor, .. } = *call;
    let is_plain = call.side.is_none() && call.premise.is_none() && call.fields.is_empty();
    let who =
        [source.is_some(), target.is_some(), source == target, actor == source, actor == target];
    (is_plain && world.takes_shortcuts()).then_some((call.owner, who))
}

impl Answers {
    #[inline]
    fn root(&self, occasion: Occasion) -> Option<u32> {
        self.roots.iter().find(|(own, _)| *own == occasion).map(|&(_, root)| root)
    }

    /// What a call would return, and its steps.
    #[inline]
    pub fn find(
        &self,
        occasion: Occasion,
        world: &World,
        call: &Call<'_>,
    ) -> Option<(ScriptValue, u64)> {
        let mut node = self.root(occasion)?;
        loop {
            match &self.nodes[node as usize] {
                Node::Answer(value, steps) => return Some((value.clone(), *steps)),
                Node::Read(reading) => {
                    node = *self.branches.get(&(node, reading.value(world, call)?.millionths()))?;
                }
            }
        }
    }

    /// Keeps the answer of a call that [`Answers::find`] did not know.
    pub fn keep(
        &mut self,
        occasion: Occasion,
        readings: &[(Reading, Fixed)],
        (value, steps): (&ScriptValue, u64),
    ) {
        // Anything else could hold a unit.
        let is_simple =
            matches!(value, ScriptValue::Nil | ScriptValue::Bool(_) | ScriptValue::Number(_));
        let mut known = self.root(occasion);
        let is_full =
            self.nodes.len() >= MOST_NODES || known.is_none() && self.roots.len() >= MOST_OCCASIONS;
        if !is_simple || is_full {
            return;
        }
        let mut branch = None;
        for &(reading, number) in readings {
            let node = known.unwrap_or_else(|| self.add(occasion, branch, Node::Read(reading)));
            branch = Some((node, number.millionths()));
            known = branch.and_then(|branch| self.branches.get(&branch).copied());
        }
        self.add(occasion, branch, Node::Answer(value.clone(), steps));
    }

    /// Adds a node at the end of a branch, or else as a root.
    fn add(&mut self, occasion: Occasion, branch: Option<(u32, i64)>, node: Node) -> u32 {
        let index = self.nodes.len() as u32;
        self.nodes.push(node);
        match branch {
            Some(branch) => _ = self.branches.insert(branch, index),
            None => self.roots.push((occasion, index)),
        }
        index
    }
}
