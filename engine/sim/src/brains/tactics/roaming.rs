//! Getting about where there are no cells to walk through. A body that travels is given one order for a
//! whole way, and one that steps is given each step.

use quarrel_rules::{Ability, Fixed, Gait, Id, Ticks};
use quarrel_space::Point;

use super::Mind;
use super::approach::SEARCH;
use crate::space::paths::{self, Advance, Goal, Pathfinder};
use crate::travel::{self, Journey};
use crate::{Target, ability};

/// The ticks between two looks: alone, in a crowd, and after an order that got it nowhere.
const PAUSE: Ticks = 2;
const CROWD_PAUSE: Ticks = 8;
const IDLE_PAUSE: Ticks = 32;

/// The work of one search for a step, in cells.
const MOST_SEARCHED: u64 = 2_000;

impl<'a> Mind<'a> {
    fn travels_with(&self, walk: Id<Ability>) -> bool {
        self.world.rules[ability::route(self.world, self.id, walk)].plan.gait == Some(Gait::Travel)
    }

    fn journey(&self) -> Option<&'a Journey> {
        travel::journey(&self.world[self.id])
    }

    /// [`Mind::approach`], with no enemy in reach.
    #[inline(never)]
    pub(super) fn roam(&mut self, careful: bool) -> bool {
        let Some(walk) = self.ready_ability() else { return false };
        let (now, here) = (self.world.tick(), self.here());
        if careful
            && self.place_ahead().is_some_and(|it| self.hit_on(it).is_some())
            && self.hit_on(here).is_none()
        {
            self.stand_still();
            return false;
        } else if self.is_fleeing() {
            return true;
        }
        let looks = now >= self.memory.looks_on;
        if looks {
            self.memory.quarry = self.enemy_to_approach();
            self.memory.looks_on =
                now.saturating_add(if self.is_in_crowd() { CROWD_PAUSE } else { PAUSE });
        }
        if self.travels_with(walk) && !looks {
            return self.journey().is_some();
        }
        let quarry = self.memory.quarry.filter(|&it| self.world[it].alive && self.sees(it));
        let Some(target) =
            quarry.map(Target::Unit).or_else(|| self.place_to_search().map(Target::Point))
        else {
            self.stand_still();
            return false;
        };
        if !self.travels_with(walk) {
            return self.step_toward(walk, target, careful);
        }
        let is_bound = |journey: &Journey| match target {
            Target::Unit(unit) => journey.quarry() == Some(unit),
            _ => journey.stops().map(Target::Point).eq([target]),
        };
        if self.journey().is_some_and(is_bound) {
            return true;
        } else if self.journey().is_none() && self.memory.left.replace(here) == Some(here) {
            // Its last order has ended where it began.
            (self.memory.last_seen, self.memory.goal) = (None, None);
            self.memory.looks_on =
                now.saturating_add(if quarry.is_some() { IDLE_PAUSE } else { PAUSE });
        }
        self.can_use(walk, target) && self.order(walk, target)
    }

    /// In fog, where an enemy was last seen, and once it is there a place picked at random.
    fn place_to_search(&mut self) -> Option<Point> {
        let (world, here) = (self.world, self.here());
        let near = Fixed::from_f64(2.0 * world[self.id].derived.build().radius)?;
        let is_far = |&at: &Point| self.distance(here, at) > near;
        (self.memory.last_seen, self.memory.goal) =
            (self.memory.last_seen.filter(is_far), self.memory.goal.filter(is_far));
        if world.has_fog() && self.memory.last_seen.or(self.memory.goal).is_none() {
            let (ground, [x, y]) = (&world.scenario.ground, world.space.coordinates(here));
            let mut near = |middle: f64, size: u32| {
                let (least, most) = (
                    (middle as i64 - SEARCH).max(0),
                    (middle as i64 + SEARCH).min(i64::from(size) - 1),
                );
                self.rng.between(least, most) as f64 + 0.5
            };
            self.memory.goal =
                world.space.nearest_point([near(x, ground.width), near(y, ground.height)]);
        }
        self.memory.last_seen.or(self.memory.goal).filter(|_| world.has_fog())
    }

    fn step_toward(&mut self, walk: Id<Ability>, target: Target, careful: bool) -> bool {
        let (world, id, mut searched) = (self.world, self.id, 0);
        let finder = Pathfinder::new(self.fares(), |other| self.sees(other));
        let attack = self.lead_attack().filter(|_| matches!(target, Target::Unit(_)));
        let advance = match (
            attack.and_then(|it| paths::into_reach(world, (id, it), target, world[id].team)),
            target,
        ) {
            (Some(goal), _) => finder.advance(&goal, MOST_SEARCHED, &mut searched),
            (_, target) => {
                let near = match target {
                    Target::Unit(unit) => world[unit].at,
                    Target::Point(at) => at,
                    Target::None | Target::Dir(_) => return false,
                };
                finder.advance(
                    &Goal { near, slack: Fixed::ZERO, accepts: |at| at == near },
                    MOST_SEARCHED,
                    &mut searched,
                )
            }
        };
        self.steps += searched;
        match advance {
            Advance::Step(to) if self.can_use(walk, Target::Point(to)) => {
                !(careful && self.hit_on(self.one_metre_toward(to)).is_some())
                    && self.order(walk, Target::Point(to))
            }
            _ => {
                (self.memory.last_seen, self.memory.goal) = (None, None);
                false
            }
        }
    }

    fn one_metre_toward(&self, to: Point) -> Point {
        let (space, share) =
            (&self.world.space, self.distance(self.here(), to).to_f64().max(1.0).recip());
        let ([x, y], [far_x, far_y]) = (space.coordinates(self.here()), space.coordinates(to));
        space.nearest_point([x + (far_x - x) * share, y + (far_y - y) * share]).unwrap_or(to)
    }

    /// About where its journey, or a way to the enemy that it is after, takes it next.
    fn place_ahead(&self) -> Option<Point> {
        let next = self.journey().and_then(Journey::next_turn).or(self.memory.last_seen)?;
        Some(self.one_metre_toward(next))
    }

    /// Ends a journey, by ordering one to where it stands.
    #[inline]
    pub(super) fn stand_still(&mut self) {
        if self.journey().is_some_and(|it| !it.is_errand())
            && !self.is_fleeing()
            && let Some(walk) = self.ready_ability().filter(|&it| self.travels_with(it))
        {
            self.order(walk, Target::Point(self.here()));
        }
    }

    /// Whether it is still on its way to the place that it last fled to.
    pub(super) fn is_fleeing(&self) -> bool {
        self.memory.refuge.is_some()
            && self.journey().and_then(|it| it.stops().next()) == self.memory.refuge
    }

    pub(super) fn flee(&mut self, walk: Id<Ability>, to: Point) -> bool {
        (self.memory.refuge, self.memory.looks_on) = (Some(to), 0);
        self.can_use(walk, Target::Point(to)) && self.order(walk, Target::Point(to))
    }

    /// The free places so many metres away that it could go straight to. There are none on a grid.
    pub(super) fn places_around(&self, metres: u32) -> Vec<Point> {
        let mut places = paths::places_around(self.world, self.id, metres.into());
        places.retain(|&at| !self.is_taken(at));
        places
    }

    /// Sets out for the nearest safe place within so many metres.
    pub(super) fn roam_to_safety(
        &mut self,
        most: u32,
        is_safe: impl Fn(&Self, Point) -> bool,
    ) -> bool {
        let Some(walk) = self.ready_ability().filter(|_| self.walker().is_none()) else {
            return false;
        };
        if self.is_fleeing() && self.memory.refuge.is_some_and(|it| is_safe(self, it)) {
            return true;
        }
        for metres in 1..=most {
            self.steps += 64;
            let safe = self.places_around(metres).into_iter().filter(|&at| is_safe(self, at));
            if let Some(to) = safe.min_by_key(|&at| self.toss.of_place(at)) {
                return self.flee(walk, to);
            }
        }
        false
    }
}
