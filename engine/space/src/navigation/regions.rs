//! Whether a body can get from one place to another at all, and how near it can get.
//!
//! Two edges are linked if the body cannot pass between them. Two places are cut off from each other
//! exactly when some ring of linked edges crosses the line between them an odd number of times. So only
//! the obstacles that are linked to one on that line are looked at, however large the map.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BinaryHeap, VecDeque};

use super::edge::{Edge, crossing};
use super::{EdgeId, Keyed, LEEWAY, Navigator};
use crate::Vec2;

/// A closed line that the body's centre can never cross.
struct Fence(Vec<Vec2>);

impl Fence {
    fn separates(&self, line: (Vec2, Vec2)) -> bool {
        crosses_oddly(line, &self.0)
    }
}

fn crosses_oddly(line: (Vec2, Vec2), chain: &[Vec2]) -> bool {
    chain.windows(2).filter(|ends| crossing(line, (ends[0], ends[1])).is_some()).count() % 2 == 1
}

/// A line from one edge to another that keeps within both, and the gap between them.
fn link(from: &Edge, to: &Edge) -> [Vec2; 4] {
    let (own, other) = from.bridge_to(to.a, to.b);
    [from.a, own, other, to.a]
}

/// A fence that cuts one end of a line off from the other, if there is any.
fn find_fence(navigator: &Navigator<'_>, line: (Vec2, Vec2)) -> Option<Fence> {
    let (mut seeds, berth) = (Vec::new(), navigator.berth());
    navigator.any_near(line.0, line.1, berth, |id, _| {
        seeds.push(id);
        false
    });
    // For each edge: the one that it was reached from, and whether the way from its seed crosses oddly.
    let mut reached = BTreeMap::<EdgeId, (EdgeId, bool)>::new();
    // A walled goal is the usual case.
    seeds.sort_by(|&a, &b| {
        navigator.edge(a).distance_to(line.1).total_cmp(&navigator.edge(b).distance_to(line.1))
    });
    for seed in seeds {
        let Entry::Vacant(entry) = reached.entry(seed) else { continue };
        entry.insert((seed, false));
        let mut queue = VecDeque::from([(seed, false)]);
        while let Some((id, is_odd)) = queue.pop_front().filter(|_| !navigator.is_spent()) {
            let (edge, mut closing) = (navigator.edge(id), None);
            navigator.any_near(edge.a, edge.b, 2.0 * berth + edge.thickness, |other, far| {
                let is_odd = is_odd != crosses_oddly(line, &link(edge, far));
                navigator.count(4);
                match reached.entry(other) {
                    Entry::Occupied(old) => closing = (old.get().1 != is_odd).then_some(other),
                    Entry::Vacant(new) => {
                        new.insert((id, is_odd));
                        queue.push_back((other, is_odd));
                    }
                }
                closing.is_some()
            });
            if let Some(other) = closing {
                let mut ring = trail(navigator, &reached, id);
                ring.reverse();
                ring.extend(link(edge, navigator.edge(other)));
                ring.extend(trail(navigator, &reached, other));
                return Some(Fence(ring));
            }
        }
    }
    None
}

/// The links from an edge back to its seed.
fn trail(
    navigator: &Navigator<'_>,
    reached: &BTreeMap<EdgeId, (EdgeId, bool)>,
    mut id: EdgeId,
) -> Vec<Vec2> {
    let mut places = Vec::new();
    while let Some(&(before, _)) = reached.get(&id).filter(|(before, _)| *before != id) {
        places.extend(link(navigator.edge(before), navigator.edge(id)).into_iter().rev());
        id = before;
    }
    places
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Item {
    /// An index into the list of places.
    Place(usize),
    Edge(EdgeId),
    /// A layer, and a node of its tree.
    Node(usize, usize),
}

/// The place nearest to `goal` that the body can get to from `start`. If that is not the goal, it lies
/// beside one edge, or in the corner between two.
pub(super) fn nearest_reachable(
    navigator: &Navigator<'_>,
    start: Vec2,
    goal: Vec2,
) -> Option<Vec2> {
    /// Of places that are as near to the goal, this share of the distance picks the one nearer the start.
    const LAZINESS: f64 = 1e-6;
    let rim = navigator.berth() + LEEWAY;
    let (mut places, mut fences) = (vec![goal, start], Vec::<Fence>::new());
    let mut items = BinaryHeap::from([
        Keyed(f64::MIN, Item::Place(0)),
        Keyed((goal - start).length(), Item::Place(1)),
    ]);
    let filled = navigator.layers.iter().enumerate().filter(|(_, it)| it.size() > 0);
    items.extend(filled.map(|(layer, _)| Keyed(-rim, Item::Node(layer, 0))));
    while !navigator.is_spent() {
        navigator.count(4);
        match items.pop()?.1 {
            Item::Place(1) => return Some(start),
            Item::Place(index) => {
                let (place, line) = (places[index], (start, places[index]));
                if !navigator.is_clear(place, place, navigator.berth() - LEEWAY) {
                    continue;
                }
                navigator.count(fences.iter().map(|it| it.0.len() as u64 / 8).sum());
                if !fences.iter().any(|fence| fence.separates(line)) {
                    let Some(fence) = find_fence(navigator, line) else { return Some(place) };
                    fences.push(fence);
                }
            }
            Item::Node(layer, place) => {
                let nodes = &navigator.layers[layer].nodes;
                let edges = (nodes[place].first..nodes[place].end).map(|it| (layer, it as usize));
                items.extend(edges.map(|id| {
                    Keyed(navigator.edge(id).distance_to(goal).abs() - rim, Item::Edge(id))
                }));
                if !nodes[place].is_leaf() {
                    items.extend([place + 1, nodes[place + 1].after as usize].map(|child| {
                        Keyed(nodes[child].distance_to(goal) - rim, Item::Node(layer, child))
                    }));
                }
            }
            Item::Edge(id) => {
                for place in places_beside(navigator, navigator.edge(id), rim, (start, goal)) {
                    let key = (place - goal).length() + LAZINESS * (place - start).length();
                    items.push(Keyed(key, Item::Place(places.len())));
                    places.push(place);
                }
            }
        }
    }
    None
}

/// The places `rim` from an edge that could be the nearest to the goal.
fn places_beside(
    navigator: &Navigator<'_>,
    edge: &Edge,
    rim: f64,
    (start, goal): (Vec2, Vec2),
) -> Vec<Vec2> {
    let is_beside = |edge: &Edge, place: Vec2| (edge.distance_to(place) - rim).abs() < 1e-6;
    let mut places = Vec::from_iter(edge.rims(rim).map(|it| it.nearest(goal, start)));
    navigator.any_near(edge.a, edge.b, 2.0 * rim + edge.thickness, |_, other| {
        navigator.count(16);
        let meetings =
            edge.rims(rim).flat_map(|own| other.rims(rim).filter_map(move |it| own.meets(it)));
        places.extend(meetings.flatten().filter(|&place| is_beside(other, place)));
        navigator.is_spent()
    });
    places.retain(|&place| is_beside(edge, place));
    places.dedup();
    places
}
