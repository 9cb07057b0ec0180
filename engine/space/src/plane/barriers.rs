//! The plane as paths see it: the outlines of all that stops a body.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use super::Plane;
use crate::Mobility;
use crate::navigation::{Outlines, Sketch};

/// The outlines that have been asked for so far.
#[derive(Clone, Debug, Default)]
pub(super) struct OutlineCache(Arc<Mutex<BTreeMap<Mobility, Arc<Outlines>>>>);

impl Plane {
    /// The outlines of what stops such a body, with the edge of the map.
    pub fn outlines(&self, mobility: Mobility) -> Arc<Outlines> {
        let mut cache = self.outlines.0.lock().unwrap_or_else(PoisonError::into_inner);
        cache.entry(mobility).or_insert_with(|| self.trace(mobility).into()).clone()
    }

    fn trace(&self, mobility: Mobility) -> Outlines {
        let mut sketch = Sketch::default();
        sketch.add_border(self.size);
        self.shapes_that_stop(mobility.layer).for_each(|shape| sketch.add_shape(&shape));
        self.cliffs(mobility.climb).for_each(|[a, b]| sketch.add_segment(a, b));
        sketch.finish()
    }
}
