//! Walking toward an enemy, or in search of one.
//!
//! A unit heads straight for its goal while no terrain is in between. Otherwise it plans a route and
//! keeps to it.

use quarrel_rules::{Fixed, Ticks};
use quarrel_space::{Heading, Point, Walker};

use super::Mind;
use super::memory::Route;
use super::routes::FIELD_PERIOD;

/// How far off a search picks its next goal, along each axis.
pub(super) const SEARCH: i64 = 24;

/// The most ticks between two looks. A side has a tick between them for each so many of its units.
const LONGEST_PAUSE: Ticks = 16;

/// How many of the next cells of its route a unit may step to, or head for.
const ROUTE_IN_VIEW: usize = 5;

impl Mind<'_> {
    /// Steps toward a cell from which its leading attack gets to an enemy. In fog with no enemy in
    /// sight, it goes to where one was last seen, and then searches.
    #[inline]
    pub fn approach(&mut self) -> bool {
        self.approach_with_care(self.options.careful)
    }

    pub(super) fn approach_with_care(&mut self, careful: bool) -> bool {
        if let Some(enemy) = self.enemy_in_reach() {
            let memory = &mut *self.memory;
            (memory.last_seen, memory.route) = (Some(self.world[enemy].at), None);
            (memory.looks_on, memory.stuck) = (0, 0);
            self.stand_still();
            return false;
        }
        let Some(walker) = self.walker() else { return self.roam(careful) };
        if self.world.tick() >= self.memory.looks_on || self.options.target.is_some() {
            self.look();
        }
        let Some((walk, _)) = self.ready_walk() else { return false };
        let cell = match (self.memory.quarry, self.memory.last_seen) {
            (Some(_), Some(goal)) => self.next_cell(walker, goal),
            _ if self.world.has_fog() => self.search(walker),
            _ => None,
        };
        let (Some(cell), here) = (cell, self.here()) else { return false };
        // Two units that move in step can block or circle each other for ever. So one that is getting
        // nowhere sometimes waits.
        let gets_nowhere = self.memory.left.is_some_and(|left| left == here || left == cell);
        if gets_nowhere && self.rng.below(2) == 0
            || careful && self.hit_on(cell).is_some()
            || !self.step(walk, cell)
        {
            self.drop_barred_route(walk, cell);
            return false;
        }
        (self.memory.left, self.memory.stuck) = (Some(here), 0);
        true
    }

    /// What a hook allows may have changed since its route was planned.
    fn drop_barred_route(&mut self, walk: quarrel_rules::Id<quarrel_rules::Ability>, cell: Point) {
        use crate::ability::{Grounds, Obstacle, Refusal, can_use};
        if self.has_fares()
            && let Err(Grounds::Hook(_) | Grounds::Check(Refusal::Blocked(Obstacle::Barred { .. }))) =
                can_use(self.world, (self.id, walk), crate::Target::Point(cell), &None, self.hooks)
        {
            self.memory.route = None;
        }
    }

    /// Finds the nearest enemy, checks its plan against that, and decides when to look again.
    fn look(&mut self) {
        let (now, here) = (self.world.tick(), self.here());
        self.memory.quarry = self.enemy_to_approach();
        if self.memory.route.as_ref().is_some_and(|route| !self.still_serves(route)) {
            self.memory.route = None;
        }
        let goal = self.memory.last_seen.or(self.memory.goal);
        self.memory.goes_straight = goal.is_some_and(|goal| self.can_go_straight(goal));
        let seen = self.memory.quarry.and(goal);
        let slack = seen.map_or(LONGEST_PAUSE, |goal| self.distance(here, goal).count() / 4 + 3);
        // Powers of two, counted from tick 1, make a side's looks fall together.
        let pause = 1 << slack.min(self.side / LONGEST_PAUSE).clamp(1, LONGEST_PAUSE).ilog2();
        self.memory.looks_on = (now - now.saturating_sub(1) % pause).saturating_add(pause);
    }

    fn still_serves(&self, route: &Route) -> bool {
        let (world, memory) = (self.world, &*self.memory);
        let Some(goal) = memory.quarry.and(memory.last_seen) else {
            return memory.last_seen.or(memory.goal) == Some(route.toward);
        };
        let is_overtaken =
            memory.quarry != route.quarry && self.distance(self.here(), goal) < route.distance;
        let Some(quarry) = route.quarry else {
            let is_renewed = self.is_in_crowd() && self.is_time_for(2 * FIELD_PERIOD);
            return !(is_renewed || is_overtaken && self.can_go_straight(goal));
        };
        let cells_left = route.cells.len().saturating_sub(memory.walked as usize) as u32;
        !is_overtaken
            && self.sees(quarry)
            && world[quarry].alive
            && self.distance(world[quarry].at, route.toward) <= (cells_left / 4).into()
    }

    pub(super) fn is_time_for(&self, period: Ticks) -> bool {
        self.world.tick().saturating_sub(1).is_multiple_of(period)
    }

    /// An enemy that is in range but not in reach is too near or behind something, so walking at it
    /// is not the best way.
    fn can_go_straight(&self, goal: Point) -> bool {
        let range = self.memory.quarry.and_then(|_| self.lead_range());
        range.is_none_or(|range| self.distance(self.here(), goal) > range)
            && !self.has_fares()
            && self.walker().is_some_and(|walker| walker.has_straight_way(self.here(), goal))
    }

    /// The next cell toward where an enemy was last seen, or else toward somewhere picked at random.
    fn search(&mut self, walker: Walker<'_>) -> Option<Point> {
        let (world, here) = (self.world, self.here());
        let goal = self.memory.last_seen.or(self.memory.goal).unwrap_or_else(|| {
            let mut near = |middle: i32, size: u32| {
                let middle = i64::from(middle);
                self.rng
                    .between((middle - SEARCH).max(0), (middle + SEARCH).min(i64::from(size) - 1))
                    as i32
            };
            let goal = Point::new(
                near(here.x, world.scenario.ground.width),
                near(here.y, world.scenario.ground.height),
            );
            self.memory.goes_straight = !self.has_fares() && walker.has_straight_way(here, goal);
            goal
        });
        let is_open = goal != here
            && self.chart().passable(world[self.id].derived.build(), goal)
            && !self.is_taken(goal);
        let cell = if is_open { self.next_cell(walker, goal) } else { None };
        self.memory.goal = cell.map(|_| goal);
        if cell.is_none() {
            (self.memory.last_seen, self.memory.route, self.memory.stuck) = (None, None, 0);
        }
        cell
    }

    #[inline]
    fn next_cell(&mut self, walker: Walker<'_>, goal: Point) -> Option<Point> {
        if self.lead_attack().is_none()
            && self.memory.quarry.is_some()
            && self.distance(self.here(), goal) <= Fixed::ONE
        {
            return None;
        }
        let heading = match self.follow_route(walker) {
            Heading::Walled if self.memory.goes_straight => self.head_for(walker, goal),
            heading => heading,
        };
        match heading {
            Heading::Go(cell) => Some(cell),
            _ => self.plan(walker, goal, heading == Heading::Walled),
        }
    }

    #[inline]
    fn head_for(&self, walker: Walker<'_>, goal: Point) -> Heading {
        walker.head_for(self.here(), goal, |cell| self.is_taken(cell))
    }

    /// The next step of its route. With no route that it can keep to, it has none and is walled in.
    #[inline]
    fn follow_route(&mut self, walker: Walker<'_>) -> Heading {
        let (Some(route), here) = (&self.memory.route, self.here()) else { return Heading::Walled };
        let ahead = route.cells.get(self.memory.walked as usize..).unwrap_or_default();
        let near = &ahead[..ahead.len().min(ROUTE_IN_VIEW)];
        let passed = near.iter().rposition(|&cell| cell == here).map_or(0, |place| place + 1);
        // Cutting a corner of its route may cost it more, or be barred.
        let in_view = if self.has_fares() { near.len().min(passed + 1) } else { near.len() };
        let next = near[..in_view]
            .iter()
            .rposition(|&cell| walker.is_step(here, cell))
            .filter(|&place| place >= passed);
        let heading = match (next, near[passed..].last()) {
            (Some(next), _) if !self.is_taken(near[next]) => Heading::Go(near[next]),
            // A crowd cannot afford a search for each unit that is in the way, so it steps around.
            (_, Some(&later)) if self.is_in_crowd() => self.head_for(walker, later),
            (Some(_), _) => Heading::Crowded,
            (None, _) => Heading::Walled,
        };
        // One that walks beside its route keeps abreast of it.
        let abreast = || {
            near.windows(2)
                .take_while(|two| walker.gap(here, two[1]) < walker.gap(here, two[0]))
                .count()
        };
        self.memory.walked += next.unwrap_or_else(|| abreast().max(passed)) as u32;
        if heading == Heading::Walled {
            self.memory.route = None;
        }
        heading
    }
}
