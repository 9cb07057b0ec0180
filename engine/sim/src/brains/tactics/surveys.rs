//! What a team works out once for all of its units: the cells in danger, where its enemies are, and the
//! ways to them.

use std::cell::{RefCell, RefMut};
use std::collections::BTreeMap;

use quarrel_rules::Ticks;
use quarrel_space::{FlowField, Mobility, Point, Walker};
use rustc_hash::FxHashMap;

use crate::delivery::forecast;
use crate::tick::Serials;
use crate::{TeamId, UnitId, World, perception};

/// A field can be as large as the map, so no more than these are kept.
const MOST_FIELDS: usize = 16;

/// A team gets fields to no more single places than these on one tick.
const MOST_PLACES: usize = 2;

/// A team may begin long searches on a tick until they have looked at so many cells.
const LONG_SEARCHES: u64 = 20_000;

/// Where a field leads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Goals {
    /// To the nearest enemy that this team sees.
    EnemiesOf(TeamId),
    Place(TeamId, Point),
}

/// A cache. It lasts until anything moves or is made, and never beyond a tick.
#[derive(Debug, Default)]
pub(crate) struct Surveys(RefCell<Findings>);

#[derive(Debug, Default)]
struct Findings {
    as_of: Option<(Serials, u64, Ticks)>,
    /// Nothing depends on the order of the cells.
    danger: BTreeMap<TeamId, FxHashMap<Point, Ticks>>,
    fields: BTreeMap<(Goals, Mobility), FlowField>,
    /// The cells that each team's long searches have looked at.
    searched: BTreeMap<TeamId, u64>,
    /// The enemy nearest to the middle of a block of cells. Nothing depends on their order either.
    nearest: FxHashMap<(TeamId, Point), Option<UnitId>>,
}

impl Clone for Surveys {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Surveys {
    pub fn clear(&mut self) {
        self.0.get_mut().as_of.take().map(|_| self.0.take());
    }

    fn current(&self, world: &World) -> RefMut<'_, Findings> {
        let as_of = Some((world.serials, world.units.rearrangements(), world.projectiles.flown()));
        let mut findings = self.0.borrow_mut();
        if findings.as_of != as_of {
            *findings = Findings { as_of, ..Findings::default() };
        }
        findings
    }

    pub(super) fn hit_on(&self, world: &World, id: UnitId, cell: Point) -> Option<Ticks> {
        let (team, space) = (world[id].team, &world.space);
        let first_hits = || {
            let mut ticks = FxHashMap::<Point, Ticks>::default();
            for danger in forecast::danger(world, Some(team)) {
                for square in space.squares_crossed(danger.from, danger.at) {
                    let first = ticks.entry(square).or_insert(danger.tick);
                    *first = danger.tick.min(*first);
                }
            }
            ticks
        };
        let mut current = self.current(world);
        let ticks = current.danger.entry(team).or_insert_with(first_hits);
        space
            .squares_under(world[id].derived.build(), cell)
            .filter_map(|it| ticks.get(&it).copied())
            .min()
    }

    /// The enemy that `find` gives for a team and a place, the first time that it is asked.
    pub(super) fn nearest_to(
        &self,
        world: &World,
        key: (TeamId, Point),
        find: impl FnOnce() -> Option<UnitId>,
    ) -> Option<UnitId> {
        *self.current(world).nearest.entry(key).or_insert_with(find)
    }

    pub(super) fn may_search_long(&self, world: &World, team: TeamId) -> bool {
        self.current(world).searched.get(&team).is_none_or(|&cells| cells < LONG_SEARCHES)
    }

    pub(super) fn count_long_search(&self, world: &World, team: TeamId, cells: u64) {
        *self.current(world).searched.entry(team).or_default() += cells;
    }

    /// The first cells of a unit's cheapest way through terrain, as [`FlowField::way`] gives them, and
    /// how many cells had to be worked out for that.
    pub(super) fn way(
        &self,
        world: &World,
        (id, walker): (UnitId, Walker<'_>),
        goals: Goals,
        toward: Point,
        most: usize,
    ) -> (Option<Vec<Point>>, u32) {
        let (fields, key) =
            (&mut self.current(world).fields, (goals, world[id].derived.build().mobility()));
        let is_own_place = |it: &&(Goals, Mobility)| matches!(it.0, Goals::Place(team, _) if team == world[id].team);
        if is_own_place(&&key)
            && !fields.contains_key(&key)
            && fields.keys().filter(is_own_place).count() >= MOST_PLACES
        {
            return (None, 0);
        }
        if fields.len() >= MOST_FIELDS && !fields.contains_key(&key) {
            fields.clear();
        }
        let field = fields.entry(key).or_insert_with(|| match goals {
            Goals::Place(_, place) => FlowField::new(walker, [place]),
            Goals::EnemiesOf(team) => {
                let is_known = |&id: &UnitId| {
                    world.teams.are_enemies(team, world[id].team)
                        && perception::sees_unit(world, team, id)
                };
                FlowField::new(walker, world.units.living().filter(is_known).map(|id| world[id].at))
            }
        });
        // A team's own units that stood still on the last tick are likely to be in the way.
        let is_jammed = |cell| {
            let standing = world.space.occupant(cell).map(|id| &world[id]);
            standing.is_some_and(|unit| {
                goals == Goals::EnemiesOf(unit.team)
                    && unit.moved_on < world.tick().saturating_sub(1)
            })
        };
        let before = field.cells_done();
        (field.way(walker, world[id].at, toward, most, is_jammed), field.cells_done() - before)
    }
}
