//! What a team sees of a map that has no cells, sampled on a lattice for a viewer's fog.

use std::collections::BTreeMap;

use super::unit_sees;
use crate::{TeamId, UnitId, World};

/// The lattice has this many squares along the map's longer side, unless that makes them under a metre.
const MOST_SQUARES: u32 = 96;

/// Rows of squares that cover the map, each with whether the team sees its middle. `None` if sight is not
/// limited. Of the units in one square, only the one that sees farthest is asked.
pub fn survey(world: &World, team: TeamId) -> Option<Vec<Vec<bool>>> {
    world.rules.game.sight.as_ref()?;
    let size = [world.scenario.ground.width, world.scenario.ground.height].map(|it| it.max(1));
    let side = size[0].max(size[1]).div_ceil(MOST_SQUARES);
    let counts = size.map(|length| length.div_ceil(side) as usize);
    let steps = [0, 1].map(|axis| f64::from(size[axis]) / counts[axis] as f64);
    let square = |axis: usize, along: f64| ((along / steps[axis]) as usize).min(counts[axis] - 1);
    let sight = |id: UnitId| world[id].derived.sight().unwrap_or_default();

    let mut eyes = BTreeMap::new();
    for id in world.units.living().filter(|&id| world.teams.share_sight(world[id].team, team)) {
        let [x, y] = world.space.coordinates(world[id].at);
        let eye = eyes.entry((square(0, x), square(1, y))).or_insert(id);
        if sight(id) > sight(*eye) {
            *eye = id;
        }
    }
    let mut rows = vec![vec![false; counts[0]]; counts[1]];
    for id in eyes.into_values() {
        let (at, reach) = (world.space.coordinates(world[id].at), sight(id).to_f64());
        let span = |axis| square(axis, at[axis] - reach)..=square(axis, at[axis] + reach);
        for (row, column) in span(1).flat_map(|row| span(0).map(move |column| (row, column))) {
            let middle = [(column as f64 + 0.5) * steps[0], (row as f64 + 0.5) * steps[1]];
            let is_seen = &mut rows[row][column];
            *is_seen = *is_seen
                || world.space.nearest_point(middle).is_some_and(|it| unit_sees(world, id, it));
        }
    }
    Some(rows)
}
