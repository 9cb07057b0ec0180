//! The continuous plane: a walled rectangle with obstacles in it.
//!
//! Only circles move, so the whole narrow phase is one swept circle against circles and edges. It
//! is written here rather than taken from a geometry crate so that it uses nothing but f64
//! arithmetic, `sqrt` and `libm`, and no release of another crate can change a replay.

mod buckets;
mod shape;
#[cfg(test)]
mod tests;
mod vector;

pub use self::buckets::Buckets;
pub use self::shape::{Contact, Shape, Sweep};
pub use self::vector::{PER_METRE, Vec2};
use crate::{Blocks, Layer, Point, Terrain};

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

/// The fixed things on the plane.
#[derive(Clone, Debug)]
pub struct Plane {
    size: Vec2,
    obstacles: Vec<(Shape, Terrain)>,
    index: Buckets<u32>,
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
fn around(a: Vec2, b: Vec2, margin: f64) -> (Vec2, Vec2) {
    let (min, max) = (Vec2::new(a.x.min(b.x), a.y.min(b.y)), Vec2::new(a.x.max(b.x), a.y.max(b.y)));
    (min - Vec2::new(margin, margin), max + Vec2::new(margin, margin))
}

impl Plane {
    pub fn new(size: Vec2, obstacles: Vec<(Shape, Terrain)>) -> Self {
        let mut index = Buckets::new(size, 16.0, 128);
        (0..).zip(&obstacles).for_each(|(number, (shape, _))| index.spread(shape.bounds(), number));
        Self { size, obstacles, index }
    }

    /// Its width and height, in metres.
    pub fn size(&self) -> Vec2 {
        self.size
    }

    fn shape(&self, number: u32, stops: Stops) -> Option<&Shape> {
        let (shape, terrain) = &self.obstacles[number as usize];
        let counts = match stops {
            Stops::Movement(Layer(layer)) => {
                terrain.blocks_layers.unbounded_shr(layer.into()) & 1 == 1
            }
            Stops::Line(Blocks::Shots) => terrain.blocks_shots,
            Stops::Line(Blocks::Sight) => terrain.blocks_sight,
        };
        counts.then_some(shape)
    }

    /// Whether a circle lies within the walls, and in no obstacle.
    pub fn fits(&self, at: Vec2, radius: f64, stops: Stops) -> bool {
        let inside = |along: f64, length: f64| along >= radius && along <= length - radius;
        let mut near = self.index.near(at, radius).filter_map(|&number| self.shape(number, stops));
        inside(at.x, self.size.x)
            && inside(at.y, self.size.y)
            && !near.any(|shape| shape.overlaps(at, radius))
    }

    /// The first wall or obstacle that a sweep meets.
    pub fn first(&self, sweep: &Sweep, stops: Stops) -> Option<Contact> {
        let (origin, across, down) = (Vec2::default(), Vec2::new(1.0, 0.0), Vec2::new(0.0, 1.0));
        let walls = [
            (origin, across),
            (origin, down),
            (self.size, across * -1.0),
            (self.size, down * -1.0),
        ];
        let wall = Contact::first(
            walls.into_iter().filter_map(|(on, normal)| sweep.meets_wall(on, normal)),
        );
        let sweep = Sweep { distance: wall.map_or(sweep.distance, |wall| wall.distance), ..*sweep };
        let contact = |&number: &u32| Some((self.shape(number, stops)?.contact(&sweep)?, number));
        self.index.first(&sweep, 0.0, contact).map(|(contact, _)| contact).or(wall)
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
        on_plane(from) && on_plane(to) && self.first(&sweep, Stops::Line(blocks)).is_none()
    }

    /// Moves a circle that fits where it is. It stops at what it meets or, with `slides`, goes on
    /// along it. It never passes through anything, and always fits where it ends.
    pub fn glide<C: Crowd>(
        &self,
        (from, radius, layer): (Point, f64, Layer),
        by: Vec2,
        slides: bool,
        crowd: &C,
    ) -> Glide<C::Body> {
        let (mut at, mut left, mut met) = (Vec2::from(from), by, None);
        for _ in 0..MOST_SLIDES {
            let Some(toward) = left.unit() else { break };
            let sweep = Sweep { from: at, toward, distance: left.length(), radius: radius + SKIN };
            let fixed = self.first(&sweep, Stops::Movement(layer)).map(|contact| (contact, None));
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
