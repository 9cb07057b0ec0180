//! The units nearest to each unit, of those that its team sees.

use std::collections::BTreeMap;

use quarrel_sim::orders::menu::{Among, Choice};
use quarrel_sim::{Order, TeamId, UnitId, World, perception};
use quarrel_space::{Point, PointTree, Topology};

use super::{Channels, Squad};

/// Units that a team sees, by where they would be drawn.
struct Sighted {
    is_hex: bool,
    tree: PointTree,
    /// Sorted.
    units: Vec<(Point, UnitId)>,
}

impl Sighted {
    fn by(world: &World, team: TeamId, among: Among) -> Self {
        let counts = |&id: &UnitId| {
            let is_enemy = world.teams.are_enemies(team, world[id].team);
            (among == Among::All || is_enemy == (among == Among::Enemies))
                && perception::sees_unit(world, team, id)
        };
        let is_hex = world.rules.game.space == Topology::Hex;
        let placed =
            world.units.living().filter(counts).map(|id| (drawn(world[id].at, is_hex), id));
        let mut units = Vec::from_iter(placed);
        units.sort_unstable();
        Self { is_hex, tree: PointTree::new(units.iter().map(|it| it.0).collect()), units }
    }

    /// Fills `found` with at most `count` others, nearest first by the straight line. Of two that are as near,
    /// the one that entered first comes first.
    fn nearest(&self, world: &World, id: UnitId, count: usize, found: &mut Vec<(u128, UnitId)>) {
        found.clear();
        if count == 0 {
            return;
        }
        let from = drawn(world[id].at, self.is_hex);
        let distance = |to: Point| {
            let square = |a: i32, b: i32| u128::from(u64::from(a.abs_diff(b)).pow(2));
            square(from.x, to.x) + square(from.y, to.y) * if self.is_hex { 3 } else { 1 }
        };
        let least = |min: Point, max: Point| {
            distance(Point::new(from.x.clamp(min.x, max.x), from.y.clamp(min.y, max.y)))
        };
        let mut farthest = u128::MAX;
        self.tree.best_first(&mut farthest, &least, &mut |place, farthest| {
            let distance = distance(place);
            if distance > *farthest {
                return;
            }
            let here = &self.units[self.units.partition_point(|it| it.0 < place)..];
            let here = here.iter().take_while(|it| it.0 == place).filter(|it| it.1 != id);
            for &(_, other) in here.take(count) {
                found
                    .insert(found.partition_point(|it| *it < (distance, other)), (distance, other));
                found.truncate(count);
            }
            if found.len() == count {
                *farthest = found[count - 1].0;
            }
        });
    }
}

/// On hexes, columns count half cells, and rows are the root of 3 of those apart.
fn drawn(at: Point, is_hex: bool) -> Point {
    if is_hex { Point::new(2 * at.x + (at.y & 1), at.y) } else { at }
}

/// Finds the targets of actions, while the world stays as it is.
#[derive(Default)]
pub(super) struct Targets {
    sighted: BTreeMap<(TeamId, Among), Sighted>,
    found: Vec<(u128, UnitId)>,
}

impl Targets {
    /// The order that an action is for a unit, unless it is aimed at a neighbour that is not there.
    pub fn order(&mut self, world: &World, id: UnitId, choice: &Choice) -> Option<Order> {
        choice.order(world, id, |among, rank| {
            let team = world[id].team;
            let sighted = self.sighted.entry((team, among));
            let sighted = sighted.or_insert_with(|| Sighted::by(world, team, among));
            sighted.nearest(world, id, rank + 1, &mut self.found);
            self.found.get(rank).map(|&(_, other)| other)
        })
    }
}

pub(super) fn fill(
    world: &World,
    squad: &Squad,
    (among, count): (Among, usize),
    channels: &Channels,
    out: &mut [f32],
) {
    if out.is_empty() {
        return;
    }
    out.fill(0.0);
    let (sighted, mut found) = (Sighted::by(world, squad.team, among), Vec::new());
    for (&id, rows) in squad.units.iter().zip(out.chunks_exact_mut((count + 1) * channels.count)) {
        sighted.nearest(world, id, count, &mut found);
        let listed = std::iter::once(id).chain(found.iter().map(|&(_, other)| other));
        for (other, row) in listed.zip(rows.chunks_exact_mut(channels.count)) {
            for &(place, channel) in &channels.of_units {
                row[place] = channel.read(world, squad.team, other);
            }
            let offset = world.space.translate(Point::default(), world[id].at, world[other].at);
            for &(place, axis) in &channels.offsets {
                row[place] = world.space.coordinates(offset)[axis] as f32;
            }
        }
    }
}
