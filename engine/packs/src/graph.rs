//! Ordering things that must follow one another.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use petgraph::Direction::Incoming;
use petgraph::graph::{DiGraph, NodeIndex};

/// Orders `0..ranks.len()` so that each edge leads forward, with ties going to the lowest rank.
/// The error is the members of one cycle, sorted.
pub fn sort<R: Ord + Copy>(
    ranks: &[R],
    edges: &[(usize, usize)],
) -> Result<Vec<usize>, Vec<usize>> {
    let graph = build(ranks.len(), edges);
    let nodes: Vec<_> = graph.node_indices().collect();
    let mut waiting: Vec<_> =
        nodes.iter().map(|&node| graph.neighbors_directed(node, Incoming).count()).collect();
    let mut ready: BinaryHeap<_> =
        (0..ranks.len()).filter(|&i| waiting[i] == 0).map(|i| Reverse((ranks[i], i))).collect();
    let mut order = Vec::with_capacity(ranks.len());
    while let Some(Reverse((_, next))) = ready.pop() {
        order.push(next);
        for later in graph.neighbors(nodes[next]).map(NodeIndex::index) {
            waiting[later] -= 1;
            if waiting[later] == 0 {
                ready.push(Reverse((ranks[later], later)));
            }
        }
    }
    if order.len() == ranks.len() {
        return Ok(order);
    }
    Err(cycles(ranks.len(), edges).into_iter().next().unwrap_or_default())
}

/// The groups among `0..count` whose members lead to one another, each sorted.
pub fn cycles(count: usize, edges: &[(usize, usize)]) -> Vec<Vec<usize>> {
    let graph = build(count, edges);
    // Unlike Tarjan's, petgraph's Kosaraju does not recurse.
    let mut groups = petgraph::algo::kosaraju_scc(&graph);
    groups.retain(|group| group.len() > 1 || graph.contains_edge(group[0], group[0]));
    groups.iter_mut().for_each(|group| group.sort_unstable());
    groups.into_iter().map(|group| group.into_iter().map(NodeIndex::index).collect()).collect()
}

fn build(count: usize, edges: &[(usize, usize)]) -> DiGraph<(), ()> {
    let mut graph = DiGraph::new();
    let nodes: Vec<_> = (0..count).map(|_| graph.add_node(())).collect();
    graph.extend_with_edges(edges.iter().map(|&(from, to)| (nodes[from], nodes[to])));
    graph
}
