//! Who stands in each cell of a grid.

mod mover;
pub(super) mod together;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use quarrel_space::{Grid, Point};
use smallvec::SmallVec;

pub(crate) use self::mover::CellMover;
use super::nearby::TeamIndex;
use super::{Body, Sides};
use crate::{TeamId, UnitId};

/// A grid's terrain, and the living units by cell.
#[derive(Clone, Debug)]
pub(super) struct GridSpace {
    terrain: Arc<Grid>,
    pub screens: super::lines::screens::Screens,
    /// The solid unit in each cell.
    solid: Vec<Option<UnitId>>,
    /// The units that are not solid, by cell and team. Each list is sorted, and none is empty.
    stacks: BTreeMap<(Point, TeamId), Vec<UnitId>>,
    /// Those of them that have a `touched` hook.
    feeling: BTreeSet<(Point, UnitId)>,
    /// The cells that hold solid units, and those that hold others.
    index: Option<[TeamIndex; 2]>,
}

impl GridSpace {
    pub fn new(terrain: Grid) -> Self {
        let solid = vec![None; terrain.width() as usize * terrain.height() as usize];
        let (stacks, feeling) = Default::default();
        Self {
            terrain: terrain.into(),
            screens: Default::default(),
            solid,
            stacks,
            feeling,
            index: None,
        }
    }

    #[inline(always)]
    pub fn terrain(&self) -> &Grid {
        &self.terrain
    }

    pub fn set_terrain(&mut self, cell: Point, terrain: quarrel_space::Terrain) -> bool {
        Arc::make_mut(&mut self.terrain).set(cell, terrain)
    }

    #[inline(always)]
    pub fn add(&mut self, body: &Body) {
        let Some(cell) = self.terrain.index(body.at) else { return };
        if body.build.solid {
            self.solid[cell] = Some(body.id);
        } else {
            self.add_to_stack(body);
        }
        if let Some(index) = &mut self.index {
            index[usize::from(!body.build.solid)].insert(body.team, body.at);
        }
    }

    #[inline(always)]
    pub fn remove(&mut self, body: &Body) {
        let Some(cell) = self.terrain.index(body.at) else { return };
        if !body.build.solid {
            return self.remove_from_stack(body);
        }
        self.solid[cell] = None;
        if let Some([solid, _]) = &mut self.index {
            solid.remove(body.team, body.at, []);
        }
    }

    #[inline(never)]
    fn add_to_stack(&mut self, body: &Body) {
        let stack = self.stacks.entry((body.at, body.team)).or_default();
        stack.insert(stack.partition_point(|&other| other < body.id), body.id);
        if body.feels_touch {
            self.feeling.insert((body.at, body.id));
        }
    }

    #[inline(never)]
    fn remove_from_stack(&mut self, body: &Body) {
        self.feeling.remove(&(body.at, body.id));
        let Some(stack) = self.stacks.get_mut(&(body.at, body.team)) else { return };
        if let Ok(place) = stack.binary_search(&body.id) {
            stack.remove(place);
        }
        if stack.is_empty() {
            self.stacks.remove(&(body.at, body.team));
            if let Some([_, stacked]) = &mut self.index {
                let staying = stacks_in(&self.stacks, body.at).map(|(team, _)| team);
                stacked.remove(body.team, body.at, staying);
            }
        }
    }

    #[inline(always)]
    pub fn solid_at(&self, at: Point) -> Option<UnitId> {
        self.solid[self.terrain.index(at)?]
    }

    /// Adds or removes a large body, as one in each of its cells.
    #[inline(never)]
    pub fn each_cell(&mut self, body: &Body, change: fn(&mut Self, &Body)) {
        for at in body.build.footprint.cells(self.terrain.topology(), body.at) {
            change(self, &Body { at, ..*body });
        }
    }

    /// The first solid unit under a footprint that `counts` accepts.
    #[inline(never)]
    pub fn solid_under(
        &self,
        footprint: quarrel_space::Footprint,
        at: Point,
        counts: &dyn Fn(UnitId) -> bool,
    ) -> Option<UnitId> {
        let cells = footprint.cells(self.terrain.topology(), at);
        cells.filter_map(|cell| self.solid_at(cell)).find(|&id| counts(id))
    }

    /// The solid unit in each cell, row by row.
    #[inline(always)]
    pub fn solid(&self) -> &[Option<UnitId>] {
        &self.solid
    }

    #[inline(always)]
    pub fn has_stacks(&self) -> bool {
        !self.stacks.is_empty()
    }

    /// The units in a cell that are not solid, by team.
    pub fn stacks_at(&self, at: Point, sides: Sides) -> impl Iterator<Item = &[UnitId]> {
        stacks_in(&self.stacks, at).filter(move |(team, _)| sides.has(*team)).map(|(_, ids)| ids)
    }

    /// At most `most` units in a cell that `counts` accepts, which are all on `sides`. The solid one
    /// comes first, and then the others in the order that they entered the match.
    #[inline]
    pub fn first_units_at(
        &self,
        at: Point,
        sides: Sides,
        most: usize,
        counts: impl Fn(UnitId) -> bool,
    ) -> SmallVec<[UnitId; 4]> {
        let mut found = SmallVec::from_iter(self.solid_at(at).filter(|&id| counts(id)));
        if self.has_stacks() && found.len() < most {
            let solid = found.len();
            for stack in self.stacks_at(at, sides) {
                found.extend(stack.iter().copied().filter(|&id| counts(id)).take(most));
            }
            found[solid..].sort_unstable();
            found.truncate(most);
        }
        found
    }

    #[inline(always)]
    pub fn anyone_feels_touch(&self) -> bool {
        !self.feeling.is_empty()
    }

    /// The units in a cell that are not solid and have a `touched` hook.
    pub fn feeling_at(&self, at: Point) -> impl Iterator<Item = UnitId> + '_ {
        let from_here = self.feeling.range((at, UnitId::new(0))..);
        from_here.take_while(move |(cell, _)| *cell == at).map(|&(_, id)| id)
    }

    /// The cells of solid units, and those of the others.
    #[inline(always)]
    pub fn index(&self) -> Option<&[TeamIndex; 2]> {
        self.index.as_ref()
    }

    /// Starts to keep an index of where these bodies, which are all that it has, stand.
    pub fn build_index(&mut self, teams: usize, bodies: impl Iterator<Item = Body>) {
        let size = (self.terrain.width(), self.terrain.height());
        let mut index = [(); 2].map(|()| TeamIndex::new(size, teams));
        for Body { at, team, build, .. } in bodies {
            let cells = build.footprint.cells(self.terrain.topology(), at);
            cells.for_each(|cell| index[usize::from(!build.solid)].insert(team, cell));
        }
        self.index = Some(index);
    }

    pub fn drop_index(&mut self) {
        self.index = None;
    }
}

fn stacks_in(
    stacks: &BTreeMap<(Point, TeamId), Vec<UnitId>>,
    at: Point,
) -> impl Iterator<Item = (TeamId, &[UnitId])> {
    let from_here = stacks.range((at, TeamId::new(0))..);
    from_here
        .take_while(move |((cell, _), _)| *cell == at)
        .map(|((_, team), ids)| (*team, &ids[..]))
}
