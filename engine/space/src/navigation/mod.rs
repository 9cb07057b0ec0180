//! Shortest ways across the plane, for a circle of any radius.
//!
//! Such a way is made of tangents and arcs round corners. Nothing is worked out ahead for a radius: a
//! search finds the corners that it needs in a tree of [`Outlines`], so obstacles that come and go only
//! need a small tree of their own. Like the rest of the plane, it uses only arithmetic, `sqrt` and `libm`.

mod edge;
mod ground;
mod lookout;
mod outlines;
mod regions;
mod search;
#[cfg(test)]
mod tests;

use std::cell::Cell;

use self::edge::Edge;
pub use self::ground::Ground;
pub use self::outlines::{Outlines, Sketch};
use self::search::Search;
use crate::Vec2;

/// A way keeps this many metres from obstacles, besides the radius, so that a body never scrapes them.
const CLEARANCE: f64 = 3e-3;
/// How much of that a straight stretch may lose and still count as clear.
const LEEWAY: f64 = 5e-4;
/// A search that has turned so many corners first makes sure that there is a way at all.
const CORNERS_BEFORE_DOUBT: usize = 64;

/// Finds ways for one size of body among some outlines.
pub struct Navigator<'a> {
    layers: &'a [&'a Outlines],
    radius: f64,
    /// 1 or -1: the side that it takes of two ways that are as short.
    hand: f64,
    work: Cell<u64>,
    most_work: u64,
}

/// A way, as the places at which it turns, and then its end.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Route {
    pub places: Vec<Vec2>,
    /// It ends at the goal, or with the body over it. Otherwise it ends as near as the body can get.
    pub is_whole: bool,
    /// It is longer than the shortest, so as to keep off slow ground.
    pub is_roundabout: bool,
}

/// An edge: its layer, and its place in that.
type EdgeId = (usize, usize);

impl<'a> Navigator<'a> {
    /// It gives up once it has looked at `most_work` boxes and edges.
    pub fn new(layers: &'a [&'a Outlines], radius: f64, keeps_right: bool, most_work: u64) -> Self {
        let hand = if keeps_right { 1.0 } else { -1.0 };
        Self { layers, radius, hand, work: Cell::new(0), most_work }
    }

    /// The boxes and edges that it has looked at.
    pub fn work(&self) -> u64 {
        self.work.get()
    }

    /// Whether the body can go straight from one place to another.
    #[inline]
    pub fn is_open(&self, from: Vec2, to: Vec2) -> bool {
        self.is_clear(from, to, self.radius - LEEWAY)
    }

    /// The shortest way to a goal, within 1%, unless finding that is too much work.
    pub fn route(&self, from: Vec2, goal: Vec2) -> Route {
        if self.is_clear(from, goal, self.berth() - LEEWAY) {
            return Route { places: vec![goal], is_whole: true, is_roundabout: false };
        }
        let start = self.set_clear(from);
        let mut search = Search::new(self, start, goal);
        let fits = self.is_clear(goal, goal, self.berth() - LEEWAY);
        if fits && let Some(places) = search.run(CORNERS_BEFORE_DOUBT) {
            return Route { places, is_whole: true, is_roundabout: false };
        }
        let Some(end) = regions::nearest_reachable(self, start, goal) else {
            return Route::default();
        };
        if end != goal {
            search = Search::new(self, start, end);
        }
        let Some(places) = search.run(usize::MAX) else { return Route::default() };
        let is_whole =
            (end - goal).length() <= 2.0 * self.berth() && self.is_clear(end, goal, 1e-6);
        Route { places, is_whole: is_whole || end == goal, is_roundabout: false }
    }

    /// How far from an obstacle the centre of a body on a way keeps.
    fn berth(&self) -> f64 {
        self.radius + CLEARANCE
    }

    fn is_spent(&self) -> bool {
        self.work.get() > self.most_work
    }

    fn count(&self, work: u64) {
        self.work.set(self.work.get() + work);
    }

    fn edge(&self, (layer, place): EdgeId) -> &'a Edge {
        &self.layers[layer].edges[place]
    }

    #[inline]
    fn is_clear(&self, from: Vec2, to: Vec2, reach: f64) -> bool {
        !self.any_near(from, to, reach, |_, _| true)
    }

    /// Offers the edges within `reach` of a segment, until one is accepted.
    #[inline]
    fn any_near(
        &self,
        from: Vec2,
        to: Vec2,
        reach: f64,
        mut accept: impl FnMut(EdgeId, &Edge) -> bool,
    ) -> bool {
        let (mut work, reach) = (0, reach.max(1e-6));
        let found = self.layers.iter().enumerate().any(|(layer, outlines)| {
            outlines.any_near(from, to, reach, &mut work, |place, edge| {
                edge.is_near(from, to, reach) && accept((layer, place), edge)
            })
        });
        self.count(work);
        found
    }

    /// A body may stand closer to an obstacle than a way runs. This is the place just beside it.
    fn set_clear(&self, mut at: Vec2) -> Vec2 {
        /// Enough to get out of a corner of 30 degrees.
        const MOST_NUDGES: usize = 32;
        for _ in 0..MOST_NUDGES {
            let mut nudge = Vec2::default();
            self.any_near(at, at, self.berth(), |_, edge| {
                let outward =
                    (at - edge::nearest_on(edge.a, edge.b, at)).unit().unwrap_or_default();
                let needed = outward * (self.berth() + LEEWAY - edge.distance_to(at));
                if needed.dot(needed) > nudge.dot(nudge) {
                    nudge = needed;
                }
                false
            });
            if nudge == Vec2::default() {
                break;
            }
            at = at + nudge.at_most(2.0 * CLEARANCE);
        }
        at
    }
}

/// An item of a heap that gives the lowest key first, and of equals the least item.
struct Keyed<T>(f64, T);

impl<T: Ord> Ord for Keyed<T> {
    #[inline]
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        other.0.total_cmp(&self.0).then_with(|| other.1.cmp(&self.1))
    }
}

impl<T: Ord> PartialOrd for Keyed<T> {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl<T: Ord> PartialEq for Keyed<T> {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl<T: Ord> Eq for Keyed<T> {}
