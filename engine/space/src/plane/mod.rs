//! The continuous plane: a walled rectangle with obstacles in it.
//!
//! Only circles move, so the whole narrow phase is one swept circle against circles and edges. It
//! is written here rather than taken from a geometry crate so that it uses nothing but f64
//! arithmetic, `sqrt` and `libm`, and no release of another crate can change a replay.

mod barriers;
mod buckets;
mod figure;
mod ground;
#[cfg(test)]
mod ground_tests;
mod heights;
mod shape;
mod squares;
#[cfg(test)]
mod tests;
mod tiers;
mod vector;

use std::collections::BTreeMap;

pub use self::buckets::Buckets;
pub use self::figure::{Figure, Hull};
pub use self::shape::{Contact, Shape, Sweep};
pub use self::squares::Rectangle;
use self::squares::Squares;
pub use self::tiers::{Listed, Pigeonhole, Tier, Tiers};
pub use self::vector::{PER_METRE, Vec2};
use crate::{Blocks, Layer, Mobility, Point, Terrain};

/// A moving circle stops this far short of what it meets, and is then set back by a little more
/// than rounding its position can lose.
const SKIN: f64 = 1e-3;
const SET_BACK: f64 = 2e-4;

/// How often one move may turn along what it meets.
const MOST_SLIDES: usize = 3;

/// What an obstacle has to stop in order to count.
#[derive(Clone, Copy, Debug)]
pub enum Stops {
    Movement(Layer),
    Line(Blocks),
}

impl Stops {
    #[inline]
    fn holds_for(self, terrain: &Terrain) -> bool {
        match self {
            Self::Movement(Layer(layer)) => {
                terrain.blocks_layers.unbounded_shr(layer.into()) & 1 == 1
            }
            Self::Line(Blocks::Shots) => terrain.blocks_shots,
            Self::Line(Blocks::Sight) => terrain.blocks_sight,
        }
    }
}

/// The terrain of the plane: a map of square metres, and obstacles on it.
#[derive(Clone, Debug)]
pub struct Plane {
    size: Vec2,
    kinds: ground::Kinds,
    squares: Squares,
    /// The scenario's, and then rectangles of the map's squares that block anything.
    obstacles: Vec<Obstacle>,
    /// The site of each of the scenario's.
    sites: Vec<Point>,
    obstacles_by_site: BTreeMap<Point, u32>,
    /// By block: its rectangles, and their places among the obstacles.
    rectangles: BTreeMap<usize, Vec<(Rectangle, u32)>>,
    /// Places among the obstacles that nothing lists any more.
    vacant: Vec<u32>,
    cliffs: heights::Cliffs,
    index: Buckets<u32>,
    outlines: barriers::OutlineCache,
}

/// How a move turned out. `O` is another body.
#[derive(Clone, Copy, Debug)]
pub struct Glide<O> {
    pub to: Point,
    /// What it first met: another body, or else a wall or an obstacle.
    pub met: Option<Option<O>>,
}

/// Other bodies, as one moving body sees them.
pub trait Crowd {
    type Body: Copy;
    fn first(&self, sweep: &Sweep) -> Option<(Contact, Self::Body)>;
    fn overlaps(&self, at: Vec2, radius: f64) -> bool;
}

/// The corners of the box around two places, widened by `margin`.
#[inline]
fn around(a: Vec2, b: Vec2, margin: f64) -> (Vec2, Vec2) {
    let sorted = |a: f64, b: f64| if a < b { (a, b) } else { (b, a) };
    let ((left, right), (top, bottom)) = (sorted(a.x, b.x), sorted(a.y, b.y));
    (Vec2::new(left - margin, top - margin), Vec2::new(right + margin, bottom + margin))
}

#[derive(Clone, Debug)]
struct Obstacle {
    shape: Shape,
    terrain: Terrain,
    /// Of two that a sweep meets at once, the lower counts.
    rank: u32,
    /// A circle around it, with room to spare for rounding. Most questions end there.
    centre: Vec2,
    extent: f64,
}

impl Obstacle {
    fn new(shape: Shape, terrain: Terrain, rank: u32) -> Self {
        let (min, max) = shape.bounds();
        Self {
            shape,
            terrain,
            rank,
            centre: (min + max) * 0.5,
            extent: (max - min).length() / 2.0 + SKIN,
        }
    }

    #[inline]
    fn may_touch(&self, at: Vec2, radius: f64) -> bool {
        let (gap, reach) = (at - self.centre, self.extent + radius);
        gap.dot(gap) <= reach * reach
    }

    #[inline]
    fn contact(&self, sweep: &Sweep) -> Option<Contact> {
        let nearest = (self.centre - sweep.from).dot(sweep.toward).min(sweep.distance).max(0.0);
        self.may_touch(sweep.at(nearest), sweep.radius).then(|| self.shape.contact(sweep))?
    }
}

impl Plane {
    /// Its width and height, in metres.
    pub fn size(&self) -> Vec2 {
        self.size
    }

    #[inline]
    fn obstacle(&self, number: u32, stops: Stops) -> Option<&Obstacle> {
        Some(&self.obstacles[number as usize]).filter(|it| stops.holds_for(&it.terrain))
    }

    #[inline]
    fn encloses(&self, at: Vec2, radius: f64) -> bool {
        let inside = |along: f64, length: f64| along >= radius && along <= length - radius;
        inside(at.x, self.size.x) && inside(at.y, self.size.y)
    }

    fn first_wall(&self, sweep: &Sweep) -> Option<Contact> {
        let (origin, across, down) = (Vec2::default(), Vec2::new(1.0, 0.0), Vec2::new(0.0, 1.0));
        let walls = [
            (origin, across),
            (origin, down),
            (self.size, across * -1.0),
            (self.size, down * -1.0),
        ];
        Contact::first(walls.into_iter().filter_map(|(on, normal)| sweep.meets_wall(on, normal)))
    }

    /// Whether a circle lies within the walls, and in no obstacle.
    pub fn fits(&self, at: Vec2, radius: f64, stops: Stops) -> bool {
        let overlaps = |it: &Obstacle| it.may_touch(at, radius) && it.shape.overlaps(at, radius);
        let in_the_way = |&number: &u32| self.obstacle(number, stops).is_some_and(overlaps);
        self.encloses(at, radius) && !self.index.any_near(at, radius, in_the_way)
    }

    /// Like [`Plane::fits`], for a circle or a box.
    pub fn has_room_for(&self, figure: &Figure, stops: Stops) -> bool {
        if !figure.is_box() {
            return self.fits(figure.at, figure.radius, stops);
        }
        let (min, max) = figure.bounds();
        let overlaps = |it: &Obstacle| it.shape.overlaps_figure(figure);
        let in_the_way = |&number: &u32| self.obstacle(number, stops).is_some_and(overlaps);
        [min, max].iter().all(|&corner| self.encloses(corner, -figure::TOUCH))
            && !self.index.any_near(figure.at, figure.half.x.max(figure.half.y), in_the_way)
    }

    /// The first wall or obstacle that a sweep meets.
    pub fn first(&self, sweep: &Sweep, stops: Stops) -> Option<Contact> {
        let well_inside = |at| self.encloses(at, sweep.radius + SKIN);
        let stays_inside = well_inside(sweep.from) && well_inside(sweep.at(sweep.distance));
        let wall = if stays_inside { None } else { self.first_wall(sweep) };
        let sweep = Sweep { distance: wall.map_or(sweep.distance, |wall| wall.distance), ..*sweep };
        let contact = |&number: &u32| {
            let obstacle = self.obstacle(number, stops)?;
            let mut contact = obstacle.contact(&sweep)?;
            let is_of_map = number as usize >= self.sites.len();
            if is_of_map && self.is_seam(&sweep, contact, stops) {
                // It may yet come out on the rectangle's other side.
                let sides = obstacle.shape.sides_met(&sweep);
                contact = Contact::first(sides.filter(|&it| !self.is_seam(&sweep, it, stops)))?;
            }
            Some((contact, obstacle.rank))
        };
        self.index.first(&sweep, 0.0, contact).map(|(contact, _)| contact).or(wall)
    }

    /// Whether a point that is already in blocking squares of the map only passes from one of their rectangles
    /// into the next of the same kind.
    fn is_seam(&self, sweep: &Sweep, contact: Contact, stops: Stops) -> bool {
        let kind = |by: f64| {
            self.squares.kind(Squares::holding(sweep.at(contact.distance) + contact.normal * by))
        };
        sweep.radius == 0.0
            && kind(1e-6) == kind(-1e-6)
            && kind(1e-6).is_some_and(|kind| stops.holds_for(self.kinds.get(kind)))
            && !self.fits(sweep.from, 0.0, stops)
    }

    /// The first thing that stops a line: terrain that blocks such, or ground above a [level](Plane::level).
    #[inline]
    pub fn first_on_line(&self, sweep: &Sweep, blocks: Blocks, level: i32) -> Option<Contact> {
        let wall = self.first(sweep, Stops::Line(blocks));
        let distance = wall.map_or(sweep.distance, |wall| wall.distance);
        self.first_rise(&Sweep { distance, ..*sweep }, level).or(wall)
    }

    /// The first thing that stops a shot on its sweep, and the place on its near side where the
    /// shot ends.
    pub fn impact(&self, sweep: &Sweep, level: i32) -> Option<(Point, Contact)> {
        // The next sweep must not begin on a wall that rounding has put just beyond this one.
        let longer = Sweep { distance: sweep.distance + 1e-6, ..*sweep };
        let contact = self.first_on_line(&longer, Blocks::Shots, level)?;
        let back = contact.distance.min(SKIN);
        // At a shallow angle, going back along the line is too little to outlast rounding.
        let aside = (SET_BACK + back * sweep.toward.dot(contact.normal)).max(0.0);
        Some(((sweep.at(contact.distance - back) + contact.normal * aside).point(), contact))
    }

    /// The first place that does not block on the way from `inside` to `toward`, within so many
    /// metres.
    pub fn way_out(
        &self,
        inside: Point,
        toward: Point,
        metres: f64,
        what: Blocks,
    ) -> Option<Point> {
        /// How many outlines it may have to cross.
        const MOST_CROSSINGS: usize = 64;
        let (way, stops) = (Vec2::from(toward) - inside.into(), Stops::Line(what));
        let (toward, distance) = (way.unit()?, way.length().min(metres));
        let mut sweep = Sweep { from: inside.into(), toward, distance, radius: 0.0 };
        let mut gone = 0.0;
        for _ in 0..MOST_CROSSINGS {
            (sweep.from, sweep.distance) = (sweep.at(gone + SKIN), sweep.distance - gone - SKIN);
            if self.fits(sweep.from.point().into(), 0.0, stops) {
                return Some(sweep.from.point());
            }
            gone = self.first(&sweep, stops)?.distance;
        }
        None
    }

    /// Whether nothing blocks the line between two places.
    pub fn clear(&self, a: Point, b: Point, blocks: Blocks) -> bool {
        // Always from the same end, so that rounding cannot make it one-sided.
        let (from, to) = (Vec2::from(a.min(b)), Vec2::from(a.max(b)));
        let (Some(toward), distance) = ((to - from).unit(), (to - from).length()) else {
            return true;
        };
        let on_plane =
            |at: Vec2| (0.0..=self.size.x).contains(&at.x) && (0.0..=self.size.y).contains(&at.y);
        // Both ends are left out, so that a place on an obstacle's edge can be seen.
        let sweep = Sweep {
            from: from + toward * SKIN,
            toward,
            distance: distance - 2.0 * SKIN,
            radius: 0.0,
        };
        on_plane(from)
            && on_plane(to)
            && self.first_on_line(&sweep, blocks, self.level(from, to)).is_none()
    }

    /// Moves a circle that fits where it is. It stops at what it meets or, with `slides`, goes on
    /// along it. It never passes through anything or over a cliff, and always fits where it ends.
    pub fn glide<C: Crowd>(
        &self,
        (from, radius, mobility): (Point, f64, impl Into<Mobility>),
        by: Vec2,
        slides: bool,
        crowd: &C,
    ) -> Glide<C::Body> {
        let Mobility { layer, climb, .. } = mobility.into();
        // Most moves are in the open. The margin is far more than rounding can take.
        let room = radius + by.length() + 100.0 * SKIN;
        if self.fits(from.into(), room, Stops::Movement(layer))
            && !crowd.overlaps(from.into(), room)
            && (!self.has_cliffs_for(climb)
                || self
                    .cliffs_between(around(from.into(), from.into(), room), climb)
                    .next()
                    .is_none())
        {
            return Glide { to: (by + from.into()).point(), met: None };
        }
        let (mut at, mut left, mut met) = (Vec2::from(from), by, None);
        for _ in 0..MOST_SLIDES {
            let Some(toward) = left.unit() else { break };
            let sweep = Sweep { from: at, toward, distance: left.length(), radius: radius + SKIN };
            let wall = self.first(&sweep, Stops::Movement(layer));
            let distance = wall.map_or(sweep.distance, |wall| wall.distance);
            let cliff = self.first_cliff(&Sweep { distance, ..sweep }, climb);
            let fixed = cliff.or(wall).map(|contact| (contact, None));
            let nearer = Sweep {
                distance: fixed.map_or(sweep.distance, |(contact, _)| contact.distance),
                ..sweep
            };
            let Some((contact, body)) =
                crowd.first(&nearer).map(|(contact, body)| (contact, Some(body))).or(fixed)
            else {
                at = at + left;
                break;
            };
            met.get_or_insert(body);
            at = sweep.at(contact.distance) + contact.normal * SET_BACK;
            let rest = toward * (sweep.distance - contact.distance);
            left = if slides {
                rest - contact.normal * rest.dot(contact.normal)
            } else {
                Vec2::default()
            };
        }
        let to = at.point();
        let fits = || {
            self.fits(to.into(), radius, Stops::Movement(layer))
                && !crowd.overlaps(to.into(), radius)
        };
        let stays = met.is_some() && (at - from.into()).length() < 3.0 * SET_BACK;
        Glide { to: if !stays && fits() { to } else { from }, met }
    }
}
