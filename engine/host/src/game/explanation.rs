//! Telling the simulation where a value was written, for the steps in an event's `why`.

use quarrel_packs::Op;
use quarrel_rules::{Fixed, Origin};
use quarrel_sim::{Provenance, Written};

use crate::Content;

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
