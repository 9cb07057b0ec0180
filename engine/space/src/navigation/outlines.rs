//! The edges of obstacles, in a tree of boxes. One tree serves bodies of every radius.

use super::edge::Edge;
use crate::{Shape, Vec2};

/// Longer sides are cut up, so that each piece has a tight box.
const LONGEST_EDGE: f64 = 16.0;
/// A side is never cut into more pieces, however far off the map it runs.
const MOST_PIECES: f64 = 64.0;
const EDGES_IN_A_LEAF: usize = 4;
/// Places nearer to each other than this are one.
const TOUCHING: f64 = 1e-7;

/// Outlines that are still being drawn.
#[derive(Default)]
pub struct Sketch(Vec<Edge>);

/// The outlines of some obstacles.
#[derive(Debug, Default)]
pub struct Outlines {
    pub(super) edges: Vec<Edge>,
    /// Each is followed by those beneath it.
    pub(super) nodes: Vec<Node>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Node {
    pub centre: Vec2,
    pub half: Vec2,
    /// The edges of a leaf. Any other node has none.
    pub first: u32,
    pub end: u32,
    /// The next node that is not beneath it.
    pub after: u32,
}

impl Sketch {
    /// The edge of a map of this size.
    pub fn add_border(&mut self, size: Vec2) {
        let corners = [Vec2::default(), Vec2::new(size.x, 0.0), size, Vec2::new(0.0, size.y)];
        let side = |n: usize| Edge {
            a: corners[n],
            b: corners[(n + 1) % 4],
            thickness: 0.0,
            corner: None,
        };
        self.0.extend((0..4).map(side));
    }

    pub fn add_shape(&mut self, shape: &Shape) {
        match shape {
            &Shape::Circle { centre, radius } => {
                let corner = Some(Default::default());
                self.0.push(Edge { a: centre, b: centre, thickness: radius, corner });
            }
            Shape::Polygon(corners) => {
                for (&a, &b) in corners.iter().zip(corners.iter().cycle().skip(1)) {
                    self.add_side(a, b);
                }
            }
        }
    }

    /// A wall with no thickness.
    pub fn add_segment(&mut self, a: Vec2, b: Vec2) {
        self.add_side(a, b);
        self.add_side(b, b);
    }

    fn add_side(&mut self, a: Vec2, b: Vec2) {
        let pieces = ((b - a).length() / LONGEST_EDGE).ceil().clamp(1.0, MOST_PIECES) as u32;
        let cut =
            |n: u32| if n == pieces { b } else { a + (b - a) * (f64::from(n) / f64::from(pieces)) };
        self.0.extend((0..pieces).map(|n| Edge {
            a: cut(n),
            b: cut(n + 1),
            thickness: 0.0,
            corner: (n == 0).then(Default::default),
        }));
    }

    pub fn finish(self) -> Outlines {
        let mut outlines = Outlines { edges: self.0, nodes: Vec::new() };
        if !outlines.edges.is_empty() {
            outlines.divide(0, outlines.edges.len());
        }
        for place in 0..outlines.edges.len() {
            if let Edge { a, thickness: 0.0, corner: Some(_), .. } = outlines.edges[place] {
                outlines.edges[place].corner = outlines.sides_at(a);
            }
        }
        outlines
    }
}

/// Puts the edges on one side of their middle first, and returns how many those are. It is written out,
/// since another version of the library's selection could order equals differently.
fn split(edges: &mut [Edge], is_across: bool) -> usize {
    let key = |it: &Edge| if is_across { it.a.x + it.b.x } else { it.a.y + it.b.y };
    let middle = edges.iter().map(key).sum::<f64>() / edges.len() as f64;
    let mut count = 0;
    for place in 0..edges.len() {
        if key(&edges[place]) < middle {
            edges.swap(count, place);
            count += 1;
        }
    }
    // However they lie, the tree stays shallow.
    count.clamp(edges.len().div_ceil(8), edges.len() - edges.len().div_ceil(8))
}

impl Node {
    #[inline]
    pub fn distance_to(&self, at: Vec2) -> f64 {
        let beyond = |offset: f64, half: f64| (offset.abs() - half).max(0.0);
        let offset = at - self.centre;
        Vec2::new(beyond(offset.x, self.half.x), beyond(offset.y, self.half.y)).length()
    }

    pub fn is_leaf(&self) -> bool {
        self.first < self.end
    }
}

impl Outlines {
    /// How many pieces they are made of.
    pub fn size(&self) -> usize {
        self.edges.len()
    }

    fn divide(&mut self, first: usize, end: usize) {
        let (mut min, mut max) = (Vec2::new(f64::MAX, f64::MAX), Vec2::new(f64::MIN, f64::MIN));
        for &Edge { a, b, thickness, .. } in &self.edges[first..end] {
            min =
                Vec2::new(min.x.min(a.x.min(b.x) - thickness), min.y.min(a.y.min(b.y) - thickness));
            max =
                Vec2::new(max.x.max(a.x.max(b.x) + thickness), max.y.max(a.y.max(b.y) + thickness));
        }
        let (place, half) = (self.nodes.len(), (max - min) * 0.5);
        let (centre, leaf) = (min + half, end - first <= EDGES_IN_A_LEAF);
        let own_end = if leaf { end } else { first };
        self.nodes.push(Node { centre, half, first: first as u32, end: own_end as u32, after: 0 });
        if !leaf {
            let middle = first + split(&mut self.edges[first..end], half.x > half.y);
            self.divide(first, middle);
            self.divide(middle, end);
        }
        self.nodes[place].after = self.nodes.len() as u32;
    }

    /// The outermost directions in which edges leave a place, unless those span half a turn or more.
    /// Then no way bends round it.
    fn sides_at(&self, at: Vec2) -> Option<[Vec2; 2]> {
        /// So many edges meet only in a heap of copies. The rest cannot change much.
        const MOST_SIDES: usize = 32;
        let mut sides = Vec::new();
        self.any_near(at, at, TOUCHING, &mut 0, |_, edge| {
            if edge.thickness == 0.0 && edge.distance_to(at) < TOUCHING {
                sides.extend([edge.a, edge.b].into_iter().filter_map(|end| (end - at).unit()));
            }
            sides.len() >= MOST_SIDES
        });
        let outermost = |hand: f64| {
            let is_inside = |own: Vec2, other: Vec2| match hand * own.cross(other) {
                sine if sine.abs() < 1e-9 => own.dot(other) > 0.0,
                sine => sine > 0.0,
            };
            sides.iter().copied().find(|&own| sides.iter().all(|&other| is_inside(own, other)))
        };
        if sides.is_empty() {
            Some(Default::default())
        } else {
            Some([outermost(1.0)?, outermost(-1.0)?])
        }
    }

    /// Offers the edges within `reach` of a segment, and perhaps others, until one is accepted.
    #[inline]
    pub(super) fn any_near(
        &self,
        from: Vec2,
        to: Vec2,
        reach: f64,
        work: &mut u64,
        mut accept: impl FnMut(usize, &Edge) -> bool,
    ) -> bool {
        let (middle, half) = ((from + to) * 0.5, (to - from) * 0.5);
        let (across, down, mut place) = (half.x.abs(), half.y.abs(), 0);
        while let Some(node) = self.nodes.get(place) {
            *work += 1;
            let (offset, wide, high) =
                (node.centre - middle, node.half.x + reach, node.half.y + reach);
            if offset.x.abs() > wide + across
                || offset.y.abs() > high + down
                || half.cross(offset).abs() > wide * down + high * across
            {
                place = node.after as usize;
                continue;
            }
            *work += u64::from(node.end - node.first);
            if (node.first as usize..node.end as usize).any(|it| accept(it, &self.edges[it])) {
                return true;
            }
            place += 1;
        }
        false
    }

    /// Gives each edge within `reach` of a place to `visit`: the direction to it, and how far it is.
    #[inline]
    pub fn each_wall(&self, at: Vec2, reach: f64, mut visit: impl FnMut(Vec2, f64)) {
        self.any_near(at, at, reach, &mut 0, |_, edge| {
            let line = super::edge::nearest_on(edge.a, edge.b, at) - at;
            let distance = line.length() - edge.thickness;
            if distance < reach {
                visit(line.unit().unwrap_or_default(), distance);
            }
            false
        });
    }
}
