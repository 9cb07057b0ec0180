//! Finding the units around a place, without looking at every unit or at every cell.

use quarrel_rules::{Fixed, Relation};
use quarrel_space::{CellSets, Metric, Point, SetMask, Vec2};

use super::Space;
use crate::teams::{self, NO_TEAM};
use crate::{Cause, TeamId, UnitId, World};

/// With fewer units, looking at them all is as quick as keeping an index.
const WORTH_AN_INDEX: usize = 48;

/// Whose units a search is after.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sides {
    All,
    Only(TeamId),
    /// The enemies of this team, and its allies among the other teams.
    Against(TeamId),
}

impl Sides {
    /// The sides on which units can stand in a relation to the source of `cause`. The source itself
    /// counts for its `team` even if it has changed sides since.
    #[inline]
    pub(crate) fn of(world: &World, relation: Relation, cause: &Cause) -> Self {
        let has_changed_sides = || cause.source.is_some_and(|id| world[id].team != cause.team);
        match relation {
            Relation::Enemy => Self::Against(cause.team),
            Relation::Team | Relation::Friend if has_changed_sides() => Self::All,
            Relation::Ally | Relation::Friend if world.teams.has_alliances() => Self::All,
            Relation::Ally | Relation::Friend | Relation::Team => Self::Only(cause.team),
            Relation::Any | Relation::Other => Self::All,
        }
    }

    #[inline(always)]
    pub fn has(self, team: TeamId) -> bool {
        match self {
            Self::All => true,
            Self::Only(own) => team == own,
            Self::Against(own) => teams::may_be_enemies(own, team),
        }
    }
}

/// The places within a range of a centre, or all of them.
#[derive(Clone, Copy, Debug)]
pub struct Circle {
    pub centre: Point,
    pub range: Option<Fixed>,
    pub metric: Metric,
}

impl Circle {
    #[inline(always)]
    pub fn contains(&self, space: &Space, place: Point) -> bool {
        self.range.is_none_or(|range| space.within(self.metric, self.centre, place, range))
    }

    /// The corners of the square of cells that holds it.
    #[inline(always)]
    pub(super) fn corners(&self) -> (Point, Point) {
        let radius = self.range.map_or(i64::MAX, Fixed::floor).clamp(0, 1 << 24) as i32;
        let Point { x, y } = self.centre;
        let min = Point::new(x.saturating_sub(radius), y.saturating_sub(radius));
        (min, Point::new(x.saturating_add(radius), y.saturating_add(radius)))
    }
}

/// The cells, or squares of the plane, in which each team has units. If there are many teams,
/// several share a set.
#[derive(Clone, Debug)]
pub(super) struct TeamIndex {
    pub cells: CellSets,
    teams: usize,
}

impl TeamIndex {
    pub fn new((width, height): (u32, u32), teams: usize) -> Self {
        Self { cells: CellSets::new(width, height, teams), teams }
    }

    #[inline(always)]
    fn set_of(team: TeamId) -> usize {
        team.index() % CellSets::MOST
    }

    #[inline(always)]
    pub fn insert(&mut self, team: TeamId, cell: Point) {
        self.cells.insert(Self::set_of(team), cell);
    }

    /// Notes that a unit has left a cell, in which units of the teams `staying` still are.
    #[inline(always)]
    pub fn remove(&mut self, team: TeamId, cell: Point, staying: impl IntoIterator<Item = TeamId>) {
        if staying.into_iter().all(|other| Self::set_of(other) != Self::set_of(team)) {
            self.cells.remove(Self::set_of(team), cell);
        }
    }

    /// The sets that may hold units of these sides.
    #[inline(always)]
    pub fn sets(&self, sides: Sides) -> SetMask {
        let is_alone = |team: TeamId| Self::set_of(team) + CellSets::MOST >= self.teams;
        let only = |team: TeamId| SetMask::from(is_alone(team)) << Self::set_of(team);
        match sides {
            Sides::All => SetMask::MAX,
            Sides::Only(team) => 1 << Self::set_of(team),
            Sides::Against(team) => !(only(team) | only(NO_TEAM)),
        }
    }
}

/// Starts to keep an index of units, once there are many. It only makes searches faster.
pub(crate) fn keep_index(world: &mut World) {
    let is_kept = match &world.space {
        Space::Grid(grid) => grid.index().is_some(),
        Space::Plane(plane) => plane.index().is_some(),
    };
    if is_kept || !world.takes_shortcuts || world.units.listed_living().len() < WORTH_AN_INDEX {
        return;
    }
    let (teams, units) = (world.teams.slots(), &world.units);
    let bodies = units.living().map(|id| units.body(id));
    match &mut world.space {
        Space::Grid(grid) => grid.build_index(teams, bodies),
        Space::Plane(plane) => plane.build_index(teams),
    }
}

pub(crate) fn drop_index(space: &mut Space) {
    match space {
        Space::Grid(grid) => grid.drop_index(),
        Space::Plane(plane) => plane.drop_index(),
    }
}

/// The living units in a circle that `counts` accepts, which must all be on `sides`, in the order
/// that they entered. `counts` may be asked about other units too.
pub fn units_within(
    world: &World,
    circle: Circle,
    sides: Sides,
    counts: impl Fn(UnitId) -> bool,
) -> Vec<UnitId> {
    let mut found = Vec::new();
    any_near(world, circle, sides, |id| {
        if counts(id) && circle.reaches(world, id) {
            found.push(id);
        }
        false
    });
    found.sort_unstable();
    found
}

/// Offers the living units of some sides in a circle, and perhaps others, in no set order, until
/// one is accepted.
#[inline(always)]
pub(crate) fn any_near(
    world: &World,
    circle: Circle,
    sides: Sides,
    mut accept: impl FnMut(UnitId) -> bool,
) -> bool {
    if world.rules.has_footprints && !world.rules.has_edges {
        return any_near_once(world, circle, sides, &mut accept);
    }
    any_in_cells(world, circle, sides, accept)
}

/// Offers a large unit only for the first of its cells.
#[inline(never)]
fn any_near_once(
    world: &World,
    circle: Circle,
    sides: Sides,
    accept: &mut dyn FnMut(UnitId) -> bool,
) -> bool {
    let mut offered = std::collections::BTreeSet::new();
    any_in_cells(world, circle, sides, |id| {
        (!super::Cover::of(world, id).is_large() || offered.insert(id)) && accept(id)
    })
}

#[inline(always)]
fn any_in_cells(
    world: &World,
    circle: Circle,
    sides: Sides,
    mut accept: impl FnMut(UnitId) -> bool,
) -> bool {
    if let Space::Grid(grid) = &world.space
        && let Some([solid, stacked]) = grid.index()
    {
        let ((min, max), sets) = (circle.corners(), solid.sets(sides));
        let mut in_cell = |at| grid.solid_at(at).is_some_and(&mut accept);
        if solid.cells.any_between(min, max, sets, &mut in_cell) {
            return true;
        }
        let mut in_stacks = |at| grid.stacks_at(at, sides).flatten().any(|&id| accept(id));
        return grid.has_stacks() && stacked.cells.any_between(min, max, sets, &mut in_stacks);
    }
    any_near_elsewhere(world, circle, sides, &mut accept)
}

#[inline(never)]
fn any_near_elsewhere(
    world: &World,
    circle: Circle,
    sides: Sides,
    accept: &mut dyn FnMut(UnitId) -> bool,
) -> bool {
    let living = world.units.listed_living().len();
    match (&world.space, circle.range) {
        (Space::Plane(plane), Some(range))
            if plane.index().is_some() || living >= WORTH_AN_INDEX =>
        {
            let (centre, reach) = (Vec2::from(circle.centre), range.to_f64());
            let Some(mut index) = plane.index() else {
                return plane.bodies().near(centre, reach + 1e-3).any(|body| accept(body.item.id));
            };
            index.any(|(tier, index)| {
                let reach = reach + if world.rules.has_edges { tier.widest + 1e-3 } else { 0.0 };
                let [min, max] =
                    [-reach, reach].map(|by| tier.squares.square_of(centre + Vec2::new(by, by)));
                index.cells.any_between(min, max, index.sets(sides), &mut |square| {
                    tier.squares.list(square).iter().any(|body| accept(body.item.id))
                })
            })
        }
        (Space::Grid(grid), Some(range)) if world.space.most_cells_within(range) <= living => {
            grid.terrain().disc(circle.metric, circle.centre, range.millionths()).any(|cell| {
                grid.solid_at(cell).is_some_and(&mut *accept)
                    || grid.has_stacks()
                        && grid.stacks_at(cell, sides).flatten().any(|&id| accept(id))
            })
        }
        _ => world.units.living().any(accept),
    }
}
