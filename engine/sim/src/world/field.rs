//! The index of what is where on the plane.

use quarrel_space::{Buckets, Contact, Crowd, Plane, Sweep, Vec2};

use super::UnitId;

/// A body in the broad phase, with all that the narrow phase needs of it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Disc {
    pub id: UnitId,
    pub at: Vec2,
    pub radius: f64,
    pub solid: bool,
}

/// The plane's obstacles, and its bodies by where their centres are.
#[derive(Clone, Debug)]
pub(crate) struct Field {
    pub plane: std::sync::Arc<Plane>,
    pub bodies: Buckets<Disc>,
    /// The largest radius of any type of unit.
    pub widest: f64,
}

impl Disc {
    #[inline]
    fn overlaps(&self, at: Vec2, radius: f64) -> bool {
        (self.at - at).dot(self.at - at) < (self.radius + radius) * (self.radius + radius)
    }
}

impl Field {
    pub fn new(plane: Plane, rules: &quarrel_rules::Rules) -> Self {
        let widest = rules
            .definitions
            .units
            .iter()
            .map(|unit| unit.body.radius)
            .max()
            .unwrap_or_default()
            .to_f64();
        Self { bodies: Buckets::new(plane.size(), 8.0, 512), plane: plane.into(), widest }
    }

    /// The first body that a sweep meets, of those that `counts` accepts.
    pub fn first_body(
        &self,
        sweep: &Sweep,
        counts: impl Fn(&Disc) -> bool,
    ) -> Option<(Contact, UnitId)> {
        // Of two at one distance, the one that entered the match first counts.
        let test = |disc: &Disc| {
            let contact = sweep.meets_circle(disc.at, disc.radius).filter(|_| counts(disc))?;
            Some((contact, disc.id))
        };
        self.bodies.first(sweep, self.widest, test)
    }

    /// Whether a place is inside any body that `counts` accepts.
    #[inline(never)]
    pub fn covers(&self, at: Vec2, counts: impl Fn(UnitId) -> bool) -> bool {
        self.bodies.any_near(at, self.widest, |disc| disc.overlaps(at, 0.0) && counts(disc.id))
    }

    pub fn overlapping(&self, at: Vec2, radius: f64) -> impl Iterator<Item = &Disc> {
        let near = self.bodies.near(at, radius + self.widest);
        near.filter(move |disc| disc.overlaps(at, radius))
    }
}

/// The bodies that are in one body's way.
pub(super) struct Others<'a, F> {
    pub field: &'a Field,
    pub counts: F,
}

impl<F: Fn(&Disc) -> bool> Crowd for Others<'_, F> {
    type Body = UnitId;

    fn first(&self, sweep: &Sweep) -> Option<(Contact, UnitId)> {
        self.field.first_body(sweep, &self.counts)
    }

    fn overlaps(&self, at: Vec2, radius: f64) -> bool {
        let overlaps = |disc: &Disc| (self.counts)(disc) && disc.overlaps(at, radius);
        self.field.bodies.any_near(at, radius + self.field.widest, overlaps)
    }
}
