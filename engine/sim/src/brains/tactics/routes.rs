//! Planning a route for a unit that can get no further.
//!
//! A unit's own search is cut short sooner the more units its side has. A field that the team shares
//! answers what that leaves open, and a long search what the field cannot.

use std::sync::Arc;

use quarrel_rules::{Fixed, Ticks};
use quarrel_space::{Point, Walker};

use super::Mind;
use super::memory::Route;
use super::surveys::Goals;
use crate::space::paths::{self, Goal, Pathfinder};
use crate::tick::toss;
use crate::{Target, UnitId};

/// A crowd asks its fields for routes only once in so many ticks, so that each serves many units.
pub(super) const FIELD_PERIOD: Ticks = 8;

/// A route from a field has at most so many cells, since the enemies will have moved by its end.
const FIELD_ROUTE: usize = 24;

/// The cells that one search each would cost the units of a small side, and of a crowd, together.
const SIDE_SEARCHES: u32 = 20_000;
const CROWD_SEARCHES: u32 = 2_000;

/// A search of fewer cells than this seldom finds a way round other units.
const LEAST_DETOUR: u32 = 16;

/// A unit that has been stuck for so many tries may search this many cells.
const LONG_STUCK: u16 = 32;
const LONG_SEARCH: u32 = 50_000;

/// A unit that stays stuck tries again after ever longer waits, up to half of this.
const MOST_STUCK: u16 = 512;

impl Mind<'_> {
    /// Looks for a new route, if it is time to, and returns its first cell if that is free. Unless
    /// it `is_walled`, only units are in its way.
    #[inline(never)]
    pub(super) fn plan(
        &mut self,
        walker: Walker<'_>,
        mut goal: Point,
        is_walled: bool,
    ) -> Option<Point> {
        let tries = self.memory.stuck.min(MOST_STUCK - 1) + 1;
        self.memory.stuck = if tries == MOST_STUCK { MOST_STUCK / 2 } else { tries };
        let is_due = tries.is_power_of_two();
        let period = if tries < LONG_STUCK { FIELD_PERIOD } else { 8 * FIELD_PERIOD };
        let has_field =
            is_walled && if self.is_in_crowd() { self.is_time_for(period) } else { is_due };
        if is_due && tries >= LONG_STUCK && !has_field && !self.has_turn_to_search_long() {
            self.memory.stuck = tries - 1;
            return None;
        }
        let looks_near = is_due || !self.is_in_crowd() && self.is_time_for(FIELD_PERIOD);
        let share = if self.is_in_crowd() { CROWD_SEARCHES } else { SIDE_SEARCHES } / self.side;
        let allowance = share.max(if is_due { tries.into() } else { 0 });
        if !has_field && (!looks_near || !is_walled && allowance < LEAST_DETOUR) {
            return None;
        }
        let mut quarry = self.memory.quarry;
        if let Some(quarry) = quarry {
            // It may have been lost from sight since the last look.
            goal =
                (self.sees(quarry) && self.world[quarry].alive).then(|| self.world[quarry].at)?;
        }
        let mut route = self.any_route(goal, allowance, is_walled);
        if route.is_none() && has_field && !self.has_fares() {
            route = self.field_route(walker, goal).inspect(|_| quarry = None);
        }
        let is_at_a_loss = has_field && tries < LONG_STUCK || is_due && tries >= LONG_STUCK;
        if route.is_none() && is_at_a_loss && quarry.is_some() {
            route = self.long_route(goal, is_walled);
        }
        let cells = route?;
        let (first, distance) = (*cells.first()?, self.distance(self.here(), goal));
        self.memory.route = Some(Arc::new(Route { cells, quarry, toward: goal, distance }));
        self.memory.walked = 0;
        (!self.is_taken(first)).then_some(first)
    }

    /// In a battle, much of a crowd is stuck for long, and seldom has anywhere else to go.
    fn has_turn_to_search_long(&self) -> bool {
        (!self.is_in_crowd() || self.is_time_for(2 * FIELD_PERIOD))
            && self.world.brains.surveys.may_search_long(self.world, self.world[self.id].team)
    }

    /// A way round other units. With every way taken, one that `is_walled` queues up behind them.
    fn any_route(&mut self, goal: Point, allowance: u32, is_walled: bool) -> Option<Vec<Point>> {
        let quarry = self.memory.quarry;
        let route = self.search_route(quarry, goal, allowance, true);
        if route.is_none() && is_walled && quarry.is_some() {
            return self.search_route(quarry, goal, allowance, false);
        }
        route
    }

    /// The last resort, for which a team's units take turns. A field knows neither where an attack
    /// reaches from nor who will never make way.
    fn long_route(&mut self, goal: Point, is_walled: bool) -> Option<Vec<Point>> {
        let (world, team, before) = (self.world, self.world[self.id].team, self.steps);
        if !world.brains.surveys.may_search_long(world, team) {
            self.memory.stuck = LONG_STUCK - 1;
            return None;
        }
        let route = self.any_route(goal, LONG_SEARCH, is_walled);
        world.brains.surveys.count_long_search(world, team, self.steps - before);
        route
    }

    /// The cheapest way into reach of an enemy, or else next to it, or with no enemy to a cell.
    fn search_route(
        &mut self,
        quarry: Option<UnitId>,
        goal: Point,
        allowance: u32,
        around_units: bool,
    ) -> Option<Vec<Point>> {
        let (world, id) = (self.world, self.id);
        let range = quarry.and_then(|_| self.lead_range()).unwrap_or(Fixed::ONE);
        if self.distance(self.here(), goal) - range > allowance.into() {
            return None;
        }
        let finder = Pathfinder::new(self.fares(), |other| around_units && self.sees(other));
        // Two that chase each other round a pillar would never meet, if each kept to one side.
        let (finder, mut budget) =
            (finder.tossing(toss::way_of(world, Some(id))), u64::from(allowance));
        let route = match quarry {
            None => finder.to_cell(goal, &mut budget),
            Some(quarry) => {
                let in_reach = self.lead_attack().and_then(|attack| {
                    paths::into_reach(world, (id, attack), Target::Unit(quarry), world[id].team)
                });
                let way = in_reach.and_then(|cells| finder.to_goal(cells, &mut budget));
                way.filter(|cells| !cells.is_empty()).or_else(|| {
                    let accepts = |cell| self.distance(cell, goal) <= Fixed::ONE;
                    finder.to_goal(Goal { near: goal, slack: Fixed::ONE, accepts }, &mut budget)
                })
            }
        };
        self.steps += u64::from(allowance) - budget;
        route
    }

    fn field_route(&mut self, walker: Walker<'_>, goal: Point) -> Option<Vec<Point>> {
        let team = self.world[self.id].team;
        let goals = match self.memory.quarry {
            Some(_) if self.sole_target().is_none() && self.memory.shunned.is_empty() => {
                Goals::EnemiesOf(team)
            }
            Some(_) => Goals::Place(team, goal),
            // Any other place to search will do as well.
            None if self.is_in_crowd() || self.memory.last_seen.is_none() => return None,
            None => Goals::Place(team, goal),
        };
        let (cells, work) =
            self.world.brains.surveys.way(self.world, (self.id, walker), goals, goal, FIELD_ROUTE);
        self.steps += u64::from(work) / 8;
        cells
    }
}
