//! Steps that several units take at the same moment.

use std::collections::BTreeMap;

use quarrel_rules::Outcome;

use super::{Space, Way, grid, plane};
use crate::{Report, UnitId, World};

/// One unit's step, as far as it has got.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stride {
    pub(super) wanted: Way,
    pub report: Report,
}

impl Stride {
    pub fn new(wanted: Way) -> Self {
        Self { wanted, report: Report::DONE }
    }

    /// The way that it has gone.
    pub fn way(&self) -> Way {
        self.wanted.with_length(self.report.amount)
    }

    pub(super) fn stop(&mut self, outcome: Outcome, other: Option<UnitId>) {
        self.report = Report { outcome, other, ..self.report };
    }
}

/// Takes every stride to its end.
pub(crate) fn step_together(world: &mut World, strides: &mut BTreeMap<UnitId, Stride>) {
    match world.space {
        Space::Grid(_) => grid::together::step(world, strides),
        Space::Plane(_) => plane::together::step(world, strides),
    }
}
