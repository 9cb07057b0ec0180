//! The index of what is where on the plane.

use std::sync::Arc;

use quarrel_space::{Buckets, Contact, Crowd, Glide, Plane, Point, Sweep, Vec2};

use super::Body;
use super::nearby::TeamIndex;
use crate::{TeamId, UnitId};

/// A body in the broad phase, with all that the narrow phase needs of it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Disc {
    pub id: UnitId,
    pub team: TeamId,
    pub at: Vec2,
    pub radius: f64,
    pub solid: bool,
    pub feels_touch: bool,
}

impl Disc {
    #[inline]
    fn overlaps(&self, at: Vec2, radius: f64) -> bool {
        (self.at - at).dot(self.at - at) < (self.radius + radius) * (self.radius + radius)
    }
}

/// The plane's obstacles, and its bodies by where their centres are.
#[derive(Clone, Debug)]
pub(super) struct PlaneIndex {
    terrain: Arc<Plane>,
    pub screens: super::screens::Screens,
    bodies: Buckets<Disc>,
    /// The largest radius of any body that it has held.
    widest: f64,
    /// How many bodies have a `touched` hook.
    feeling: usize,
    /// The squares of `bodies` that each team has a body in.
    index: Option<TeamIndex>,
}

impl PlaneIndex {
    pub fn new(terrain: Plane) -> Self {
        let bodies = Buckets::new(terrain.size(), 8.0, 512);
        Self {
            terrain: terrain.into(),
            screens: Default::default(),
            bodies,
            widest: 0.0,
            feeling: 0,
            index: None,
        }
    }

    #[inline]
    pub fn terrain(&self) -> &Plane {
        &self.terrain
    }

    #[inline]
    pub fn bodies(&self) -> &Buckets<Disc> {
        &self.bodies
    }

    #[inline]
    pub fn index(&self) -> Option<&TeamIndex> {
        self.index.as_ref()
    }

    /// Starts to keep an index of where these bodies, which are all that it has, stand.
    pub fn build_index(&mut self, teams: usize, bodies: impl Iterator<Item = Body>) {
        let (columns, rows, _) = self.bodies.layout();
        let mut index = TeamIndex::new((columns, rows), teams);
        bodies.for_each(|body| index.insert(body.team, self.bodies.square_of(body.at.into())));
        self.index = Some(index);
    }

    pub fn drop_index(&mut self) {
        self.index = None;
    }

    pub fn add(&mut self, body: &Body) {
        let Body { id, team, build, feels_touch, .. } = *body;
        let (at, radius, solid) = (body.at.into(), build.radius, build.solid);
        self.bodies.list_mut(at).push(Disc { id, team, at, radius, solid, feels_touch });
        self.widest = self.widest.max(radius);
        self.feeling += usize::from(feels_touch);
        if let Some(index) = &mut self.index {
            index.insert(team, self.bodies.square_of(at));
        }
    }

    pub fn remove(&mut self, body: &Body) {
        let square = self.bodies.square_of(body.at.into());
        let list = self.bodies.list_mut(body.at.into());
        let Some(place) = list.iter().position(|disc| disc.id == body.id) else { return };
        self.feeling -= usize::from(list.swap_remove(place).feels_touch);
        if let Some(index) = &mut self.index {
            index.remove(body.team, square, list.iter().map(|disc| disc.team));
        }
    }

    /// The first body that a sweep meets, of those that `counts` accepts. Of two at one distance,
    /// it is the one that entered the match first.
    pub fn first_body(
        &self,
        sweep: &Sweep,
        counts: impl Fn(&Disc) -> bool,
    ) -> Option<(Contact, UnitId)> {
        let test = |disc: &Disc| {
            let contact = sweep.meets_circle(disc.at, disc.radius).filter(|_| counts(disc))?;
            Some((contact, disc.id))
        };
        self.bodies.first(sweep, self.widest, test)
    }

    /// The first body that a line enters or begins in, of those that `counts` accepts, and where.
    /// Of two at one distance, it is the one of lower `rank`.
    #[inline(never)]
    pub fn first_on_line<R: Ord>(
        &self,
        from: Point,
        to: Point,
        rank: impl Fn(UnitId) -> R,
        counts: impl Fn(UnitId) -> bool,
    ) -> Option<(UnitId, Point)> {
        let (start, by) = (Vec2::from(from), Vec2::from(to) - from.into());
        let Some(toward) = by.unit() else {
            let covering = self.overlapping(start, 0.0).map(|disc| disc.id);
            return covering
                .filter(|&id| counts(id))
                .min_by_key(|&id| (rank(id), id))
                .map(|id| (id, from));
        };
        let sweep = Sweep { from: start, toward, distance: by.length(), radius: 0.0 };
        let test = |disc: &Disc| {
            let contact = sweep.meets_circle(disc.at, disc.radius).filter(|_| counts(disc.id))?;
            Some((contact, (rank(disc.id), disc.id)))
        };
        let (contact, (_, id)) = self.bodies.first(&sweep, self.widest, test)?;
        Some((id, sweep.at(contact.distance).point()))
    }

    /// Whether a place is inside any body that `counts` accepts.
    #[inline(never)]
    pub fn covers(&self, at: Vec2, counts: impl Fn(UnitId) -> bool) -> bool {
        self.bodies.any_near(at, self.widest, |disc| disc.overlaps(at, 0.0) && counts(disc.id))
    }

    /// The first solid body that a circle would overlap, of those that `counts` accepts.
    #[inline(never)]
    pub fn solid_overlapping(
        &self,
        at: Point,
        radius: f64,
        counts: impl Fn(UnitId) -> bool,
    ) -> Option<UnitId> {
        let bodies = self.overlapping(at.into(), radius);
        bodies.filter(|disc| disc.solid && counts(disc.id)).map(|disc| disc.id).min()
    }

    fn overlapping(&self, at: Vec2, radius: f64) -> impl Iterator<Item = &Disc> {
        let near = self.bodies.near(at, radius + self.widest);
        near.filter(move |disc| disc.overlaps(at, radius))
    }

    /// Where a body would end up, with only the units that `avoid` accepts in its way. With `slides`,
    /// it goes on along what it meets.
    pub fn glide(
        &self,
        body: &Body,
        by: Vec2,
        slides: bool,
        avoid: impl Fn(UnitId) -> bool,
    ) -> Glide<UnitId> {
        let counts =
            |disc: &Disc| body.build.solid && disc.solid && disc.id != body.id && avoid(disc.id);
        let mover = (body.at, body.build.radius, body.build.layer);
        self.terrain.glide(mover, by, slides, &Others { plane: self, counts })
    }

    /// The bodies that are not solid and have a `touched` hook, and that a body has come to touch on
    /// its way from `from` to where it is.
    pub fn brushed(&self, body: &Body, from: Point) -> Vec<UnitId> {
        let (from, to) = (Vec2::from(from), Vec2::from(body.at));
        let Some(toward) = (to - from).unit().filter(|_| self.feeling > 0) else {
            return Vec::new();
        };
        let sweep =
            Sweep { from, toward, distance: (to - from).length(), radius: body.build.radius };
        let reach = sweep.distance / 2.0 + sweep.radius + self.widest;
        let newly_touched = |disc: &&Disc| {
            !disc.solid
                && disc.feels_touch
                && sweep.meets_circle(disc.at, disc.radius).is_some_and(|met| met.distance > 0.0)
        };
        let near = self.bodies.near(sweep.at(sweep.distance / 2.0), reach);
        let mut found: Vec<_> = near.filter(newly_touched).map(|disc| disc.id).collect();
        found.sort_unstable();
        found
    }
}

/// The bodies that are in one body's way.
struct Others<'a, F> {
    plane: &'a PlaneIndex,
    counts: F,
}

impl<F: Fn(&Disc) -> bool> Crowd for Others<'_, F> {
    type Body = UnitId;

    fn first(&self, sweep: &Sweep) -> Option<(Contact, UnitId)> {
        self.plane.first_body(sweep, &self.counts)
    }

    fn overlaps(&self, at: Vec2, radius: f64) -> bool {
        let overlaps = |disc: &Disc| (self.counts)(disc) && disc.overlaps(at, radius);
        self.plane.bodies.any_near(at, radius + self.plane.widest, overlaps)
    }
}
