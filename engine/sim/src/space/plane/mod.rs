//! The index of what is where on the plane.

pub(crate) mod roads;
mod squares_under;
pub(super) mod steps;
pub(super) mod together;
mod ways;

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use quarrel_space::{
    Contact, Crowd, Figure, Glide, Listed, Pigeonhole, Plane, Point, Sweep, Tier, Tiers, Vec2,
};

pub(super) use self::ways::{Wayfinder, ring};
use super::Body;
use super::lines::screens::Screens;
use super::nearby::TeamIndex;
use crate::{TeamId, UnitId};

/// All that searches need of a body, besides its figure.
#[derive(Clone, Copy, Debug)]
pub(super) struct Occupant {
    pub id: UnitId,
    pub team: TeamId,
    pub solid: bool,
    pub feels_touch: bool,
}

/// The plane's terrain, and the bodies on it.
#[derive(Clone, Debug)]
pub(super) struct PlaneIndex {
    terrain: Arc<Plane>,
    /// How many shapes a viewer draws for the scenario's map.
    pub drawn_rectangles: OnceLock<usize>,
    pub screens: Screens,
    bodies: Tiers<Occupant>,
    boxes: BTreeMap<UnitId, Body>,
    box_changes: u64,
    /// How many bodies have a `touched` hook.
    feeling: usize,
    index: Option<TeamSquares>,
}

/// For each tier of bodies, the squares that each team has one in.
#[derive(Clone, Debug)]
struct TeamSquares {
    teams: usize,
    tiers: Vec<TeamIndex>,
}

impl TeamSquares {
    fn insert(&mut self, bodies: &Tiers<Occupant>, hole: Pigeonhole, team: TeamId) {
        for tier in bodies.tiers().iter().skip(self.tiers.len()) {
            let (columns, rows, _) = tier.squares.layout();
            self.tiers.push(TeamIndex::new((columns, rows), self.teams));
        }
        self.tiers[hole.tier].insert(team, hole.square);
    }
}

impl PlaneIndex {
    pub fn new(terrain: Plane) -> Self {
        Self {
            screens: Screens::on_plane(terrain.size()),
            bodies: Tiers::new(terrain.size()),
            terrain: terrain.into(),
            drawn_rectangles: OnceLock::new(),
            boxes: BTreeMap::new(),
            box_changes: 0,
            feeling: 0,
            index: None,
        }
    }

    #[inline]
    pub fn terrain(&self) -> &Plane {
        &self.terrain
    }

    pub fn set_terrain(&mut self, site: Point, terrain: quarrel_space::Terrain) -> bool {
        Arc::make_mut(&mut self.terrain).set(site, terrain)
    }

    #[inline]
    pub fn bodies(&self) -> &Tiers<Occupant> {
        &self.bodies
    }

    pub fn boxes(&self) -> impl Iterator<Item = &Body> {
        self.boxes.values()
    }

    pub fn box_changes(&self) -> u64 {
        self.box_changes
    }

    /// Each tier of bodies with the squares that each team has one in, if that is kept.
    #[inline]
    pub fn index(&self) -> Option<impl Iterator<Item = (&Tier<Occupant>, &TeamIndex)>> {
        Some(self.bodies.tiers().iter().zip(&self.index.as_ref()?.tiers))
    }

    /// Starts to keep an index of where its bodies stand.
    pub fn build_index(&mut self, teams: usize) {
        let mut index = TeamSquares { teams, tiers: Vec::new() };
        for (number, tier) in self.bodies.tiers().iter().enumerate() {
            for body in tier.squares.near(Vec2::default(), f64::INFINITY) {
                let square = tier.squares.square_of(body.figure.at);
                index.insert(&self.bodies, Pigeonhole { tier: number, square }, body.item.team);
            }
        }
        self.index = Some(index);
    }

    pub fn drop_index(&mut self) {
        self.index = None;
    }

    pub fn add(&mut self, body: &Body) {
        let Body { id, at, team, build, feels_touch } = *body;
        let occupant = Occupant { id, team, solid: build.solid, feels_touch };
        let hole = self.bodies.insert(id.index(), build.figure(at), occupant);
        self.feeling += usize::from(feels_touch);
        if let Some(index) = &mut self.index {
            index.insert(&self.bodies, hole, team);
        }
        if build.half.is_some() {
            self.boxes.insert(id, *body);
            self.box_changes += 1;
        }
    }

    pub fn remove(&mut self, body: &Body) {
        let Some((gone, hole)) = self.bodies.remove(body.id.index(), &body.build.figure(body.at))
        else {
            return;
        };
        self.feeling -= usize::from(gone.feels_touch);
        if let Some(index) = &mut self.index {
            let staying = self.bodies.list(hole).iter().map(|other| other.item.team);
            index.tiers[hole.tier].remove(body.team, hole.square, staying);
        }
        if body.build.half.is_some() {
            self.boxes.remove(&body.id);
            self.box_changes += 1;
        }
    }

    /// Moves a body if nothing but its own entry has to change, and returns whether it did.
    #[inline]
    pub fn nudge(&mut self, body: &Body, to: Point) -> bool {
        body.build.half.is_none()
            && !body.build.is_screen()
            && self.bodies.nudge(body.id.index(), &body.build.figure(body.at), to.into())
    }

    /// The first body that a sweep meets, of those that `counts` accepts. Of two at one distance,
    /// it is the one that entered the match first.
    pub fn first_body(
        &self,
        sweep: &Sweep,
        counts: impl Fn(&Occupant) -> bool,
    ) -> Option<(Contact, UnitId)> {
        self.bodies.first(sweep, |body| counts(&body.item).then_some(body.item.id))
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
            let covering = self.overlapping(Figure::circle(start, 0.0)).map(|body| body.id);
            return covering
                .filter(|&id| counts(id))
                .min_by_key(|&id| (rank(id), id))
                .map(|id| (id, from));
        };
        let sweep = Sweep { from: start, toward, distance: by.length(), radius: 0.0 };
        let ranked = |body: &Listed<Occupant>| {
            counts(body.item.id).then(|| (rank(body.item.id), body.item.id))
        };
        let (contact, (_, id)) = self.bodies.first(&sweep, ranked)?;
        Some((id, sweep.at(contact.distance).point()))
    }

    /// Whether a place is inside any body that `counts` accepts.
    #[inline(never)]
    pub fn covers(&self, at: Vec2, counts: impl Fn(UnitId) -> bool) -> bool {
        self.bodies.any_near(at, 0.0, |body| body.figure.covers(at) && counts(body.item.id))
    }

    /// The first solid body that a figure would overlap, of those that `counts` accepts.
    #[inline(never)]
    pub fn solid_overlapping(
        &self,
        figure: Figure,
        counts: impl Fn(UnitId) -> bool,
    ) -> Option<UnitId> {
        let bodies = self.overlapping(figure);
        bodies.filter(|body| body.solid && counts(body.id)).map(|body| body.id).min()
    }

    pub fn overlapping(&self, figure: Figure) -> impl Iterator<Item = &Occupant> {
        self.bodies.overlapping(figure).map(|body| &body.item)
    }

    /// Where a body would end up, with only the units that `avoid` accepts in its way. With `slides`,
    /// it goes on along what it meets. A box stays where it is.
    pub fn glide(
        &self,
        body: &Body,
        by: Vec2,
        slides: bool,
        avoid: impl Fn(UnitId) -> bool,
    ) -> Glide<UnitId> {
        self.glide_on(&self.terrain, body, by, slides, avoid)
    }

    /// Likewise, over terrain as a team knows it.
    pub fn glide_on(
        &self,
        terrain: &Plane,
        body: &Body,
        by: Vec2,
        slides: bool,
        avoid: impl Fn(UnitId) -> bool,
    ) -> Glide<UnitId> {
        if body.build.half.is_some() {
            return Glide { to: body.at, met: None };
        }
        let counts = |other: &Occupant| {
            body.build.solid && other.solid && other.id != body.id && avoid(other.id)
        };
        let mover = (body.at, body.build.radius, body.build.mobility());
        terrain.glide(mover, by, slides, &Others { plane: self, counts })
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
        let newly_touched = |other: &&Listed<Occupant>| {
            !other.item.solid
                && other.item.feels_touch
                && other.figure.contact(&sweep).is_some_and(|met| met.distance > 0.0)
        };
        let half_way = sweep.distance / 2.0;
        let near = self.bodies.near(sweep.at(half_way), half_way + sweep.radius);
        let mut found: Vec<_> = near.filter(newly_touched).map(|other| other.item.id).collect();
        found.sort_unstable();
        found
    }
}

/// The bodies that are in one body's way.
struct Others<'a, F> {
    plane: &'a PlaneIndex,
    counts: F,
}

impl<F: Fn(&Occupant) -> bool> Crowd for Others<'_, F> {
    type Body = UnitId;

    fn first(&self, sweep: &Sweep) -> Option<(Contact, UnitId)> {
        self.plane.first_body(sweep, &self.counts)
    }

    fn overlaps(&self, at: Vec2, radius: f64) -> bool {
        let own = Figure::circle(at, radius);
        let overlaps = |it: &Listed<Occupant>| it.figure.overlaps(&own) && (self.counts)(&it.item);
        self.plane.bodies.any_near(at, radius, overlaps)
    }
}
