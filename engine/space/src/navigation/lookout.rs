//! Finding the corners that a way could go to next, at a cost that follows how many are in view.
//!
//! A body can go from one corner to another only if the bare line between them is free. So the tree is
//! gone through from near to far, and what lies in the shadow of nearer edges is left out.

use std::collections::BinaryHeap;

use super::edge::Edge;
use super::outlines::Node;
use super::{EdgeId, Keyed, Navigator};
use crate::Vec2;

/// A whole turn, as [`slope`] counts it.
const TURN: f64 = 4.0;
/// What lies on the very border of a shadow is in view.
const GRAZE: f64 = 1e-9;

/// Where to look.
pub(super) struct View {
    pub eye: Vec2,
    /// The eye is not inside an obstacle, so edges cast shadows.
    pub is_open: bool,
    /// Only between these directions, from left to right.
    pub wedge: Option<[Vec2; 2]>,
    /// What lies within so many metres of the wedge counts too.
    pub margin: f64,
    pub goal: Vec2,
    /// Going to the goal by a corner must add more than the first, and at most the second.
    pub detours: (f64, f64),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Item {
    /// An edge, by the distance of its far end. Whatever comes later lies beyond all of it.
    Shadow(EdgeId),
    /// A layer and a node of its tree, by its least distance.
    Node(usize, usize),
}

/// It keeps its memory from one look to the next.
#[derive(Default)]
pub(super) struct Lookout {
    items: BinaryHeap<Keyed<Item>>,
    /// The ranges of slope that are in shadow, in order.
    shadows: Vec<(f64, f64)>,
}

impl Lookout {
    /// Gives each corner that may be in view to `found`, with its sides. Returns whether a longer
    /// detour might find more.
    pub fn find_corners(
        &mut self,
        navigator: &Navigator<'_>,
        view: &View,
        mut found: impl FnMut(EdgeId, &Edge, [Vec2; 2]),
    ) -> bool {
        let (eye, direct, mut has_more) = (view.eye, (view.goal - view.eye).length(), false);
        self.shadows.clear();
        for (layer, outlines) in navigator.layers.iter().enumerate() {
            self.items.extend(outlines.nodes.first().map(|_| Keyed(0.0, Item::Node(layer, 0))));
        }
        while let Some(Keyed(distance, item)) = self.items.pop() {
            navigator.count(4);
            let (layer, place) = match item {
                Item::Node(layer, place) => (layer, place),
                Item::Shadow(id) => {
                    self.cast_shadow(navigator.edge(id), eye);
                    continue;
                }
            };
            let nodes = &navigator.layers[layer].nodes;
            let node = &nodes[place];
            if distance > GRAZE && self.hides_box(node.centre - eye, node.half) {
                continue;
            } else if distance + node.distance_to(view.goal) - direct > view.detours.1 {
                has_more = true;
                continue;
            } else if !node.is_leaf() {
                let children = [place + 1, nodes[place + 1].after as usize];
                for child in children.into_iter().filter(|&it| view.may_hold(&nodes[it])) {
                    self.items.push(Keyed(nodes[child].distance_to(eye), Item::Node(layer, child)));
                }
            }
            for id in (node.first..node.end).map(|place| (layer, place as usize)) {
                let edge = navigator.edge(id);
                let (near_end, thickness) = ((edge.a - eye).length(), edge.thickness);
                if view.is_open && edge.distance_to(eye) > GRAZE {
                    let far_end = near_end.max((edge.b - eye).length()) + thickness;
                    self.items.push(Keyed(far_end, Item::Shadow(id)));
                }
                let Some(sides) = edge.corner.filter(|_| near_end > GRAZE) else { continue };
                let detour = near_end + (view.goal - edge.a).length() - 2.0 * thickness - direct;
                let is_hidden = thickness == 0.0 && self.hides(edge.a - eye, edge.a - eye);
                if detour > view.detours.0 && !is_hidden {
                    match detour <= view.detours.1 {
                        true => found(id, edge, sides),
                        false => has_more = true,
                    }
                }
            }
        }
        has_more
    }

    fn cast_shadow(&mut self, edge: &Edge, eye: Vec2) {
        let (a, b) = (edge.a - eye, edge.b - eye);
        // A circle casts at least the shadow of its diameter.
        let across = a.unit().unwrap_or_default().right() * edge.thickness;
        let (left, right) = if a.cross(b) >= 0.0 { (a - across, b + across) } else { (b, a) };
        if left.cross(right) <= GRAZE {
            return;
        }
        let (from, to) = (slope(left), slope(right));
        if from <= to {
            return self.add_shadow(from, to);
        }
        self.add_shadow(from - TURN, to);
        self.add_shadow(from, to + TURN);
    }

    fn add_shadow(&mut self, from: f64, to: f64) {
        let first = self.shadows.partition_point(|old| old.1 < from);
        let end = self.shadows.partition_point(|old| old.0 <= to);
        let merged = (self.shadows[first..end].iter())
            .fold((from, to), |all, old| (all.0.min(old.0), all.1.max(old.1)));
        self.shadows.splice(first..end, [merged]);
    }

    /// Whether all directions from `left` round to `right` are in shadow.
    fn hides(&self, left: Vec2, right: Vec2) -> bool {
        let covers = |from: f64, to: f64| {
            let place = self.shadows.partition_point(|it| it.1 < to + GRAZE);
            self.shadows.get(place).is_some_and(|it| it.0 <= from - GRAZE)
        };
        let (from, to) = (slope(left), slope(right));
        if from <= to { covers(from, to) } else { covers(from, TURN) && covers(0.0, to) }
    }

    fn hides_box(&self, centre: Vec2, half: Vec2) -> bool {
        let corners = [half, half * -1.0, Vec2::new(half.x, -half.y), Vec2::new(-half.x, half.y)];
        let outermost = |hand: f64| {
            let further =
                |best: Vec2, next: Vec2| if hand * best.cross(next) > 0.0 { next } else { best };
            corners.iter().map(|&corner| centre + corner).fold(centre, further)
        };
        !self.shadows.is_empty() && self.hides(outermost(-1.0), outermost(1.0))
    }
}

impl View {
    fn may_hold(&self, node: &Node) -> bool {
        let Some([left, right]) = self.wedge else { return true };
        let reaches = |inward: Vec2| {
            let extent = inward.x.abs() * node.half.x + inward.y.abs() * node.half.y;
            inward.dot(node.centre - self.eye) + extent + self.margin >= 0.0
        };
        reaches(left.right()) && reaches(right.right() * -1.0) && reaches((left + right) * 0.5)
    }
}

/// A number from 0 up to 4 that grows as a direction turns right, and takes no trigonometry.
#[inline]
fn slope(direction: Vec2) -> f64 {
    let share = direction.x / (direction.x.abs() + direction.y.abs());
    if direction.y >= 0.0 { 1.0 - share } else { 3.0 + share }
}
