//! Telling where a hit's amount came from, and why an order was refused.

use std::sync::Arc;

use quarrel_packs::Op;
use quarrel_rules::{Fixed, Origin};
use quarrel_sim::{Provenance, Step, Written};
use serde_json::{Value, json};

use crate::{Content, Event, Match};

impl Match {
    /// While this is on, the `damage` and `refused` events that [`step`](Self::step) returns have a
    /// field `why`: a list of steps, each with `text`, `value`, `file` and `line`. For a hit, each
    /// `value` is the amount so far, and the last is the hp lost.
    ///
    /// It changes no hash, and recordings leave the steps out. So does
    /// [`events_for`](Self::events_for), since they name what a team may not know.
    pub fn explain_events(&mut self, on: bool) {
        self.explains = on;
    }

    /// Tells the world whether to explain the next tick, and against which files.
    pub(crate) fn prepare_explanations(&mut self) {
        let content = self.explains.then(|| Arc::new(self.content.clone()) as Arc<dyn Provenance>);
        self.world.explain(content);
    }

    /// Adds their steps to the events of the tick that has just been played, which come last.
    pub(crate) fn explained(&self, mut events: Vec<Event>) -> Vec<Event> {
        for (event, played) in events.iter_mut().rev().zip(self.events.iter().rev()) {
            if !played.why.is_empty() {
                event.0.insert("why".into(), played.why.iter().map(to_json).collect());
            }
        }
        events
    }
}

fn to_json(Step { text, value, origin }: &Step) -> Value {
    let (file, line) = origin.as_ref().map(|origin| (&origin.file, origin.line)).unzip();
    json!({ "text": text, "value": value, "file": file, "line": line })
}

impl Provenance for Content {
    fn history(&self, path: &str) -> Vec<Written> {
        let steps = self.loaded().explain(path).map(|found| found.steps).unwrap_or_default();
        // A table's history is that of each of its keys in turn, and the first stands for it.
        let first = steps.first().map(|step| step.key.clone());
        let own = steps.into_iter().take_while(|step| Some(&step.key) == first.as_ref());
        let written = own.map(|step| Written {
            origin: Origin { pack: step.pack, file: step.file, line: step.line },
            patched: !matches!(step.op, Op::Define | Op::Extends),
            value: step.value.as_f64().and_then(Fixed::from_f64),
        });
        written.collect()
    }
}
