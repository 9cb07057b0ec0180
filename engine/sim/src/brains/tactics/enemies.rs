//! Finding enemies, and attacking them.

use crate::space::Cover;
use quarrel_rules::{Ability, Delivery, Fixed, Id};
use quarrel_space::{Blocks, Metric, Point, Walker};

use super::Mind;
use crate::ability::{self, reach};
use crate::space::nearest::{self, Search, Ties};
use crate::space::{Circle, Sides, nearby};
use crate::tick::toss::Toss;
use crate::{Target, UnitId, perception};

/// In a crowd, an attack is tried on enemies up to this much further off than the nearest.
const BEYOND_NEAREST: Fixed = Fixed::whole(8);

/// Beyond this, it hardly matters which of two enemies is the nearer.
const FAR_OFF: Fixed = Fixed::whole(12);

/// A unit weighs no more enemies than these against each other.
const MOST_WEIGHED: usize = 16;

/// In a crowd, it weighs only those this close to its nearest enemy.
const AROUND_NEAREST: Fixed = Fixed::whole(2);

/// What a search for an enemy costs, in steps.
const SEARCH_STEPS: u64 = 8;

impl Mind<'_> {
    /// Orders the first attack that is ready and gets to an enemy, at the nearest such enemy.
    #[inline]
    pub fn attack(&mut self) -> bool {
        for (place, &attack) in self.attacks().iter().enumerate() {
            let known = self.in_reach.filter(|_| place == self.lead);
            if known == Some(None) || !self.is_ready(attack) {
                continue;
            }
            self.steps += SEARCH_STEPS;
            let can_hit = |enemy| self.can_use(attack, Target::Unit(enemy));
            let found = known.flatten().filter(|&enemy| can_hit(enemy));
            if let Some(enemy) = found.or_else(|| self.nearest_hit_by(attack, can_hit)) {
                self.memory.last_seen = Some(self.world[enemy].at);
                return self.order(attack, Target::Unit(enemy));
            }
        }
        false
    }

    /// The nearest enemy that its leading attack gets to, ready or not.
    #[inline]
    pub(super) fn enemy_in_reach(&mut self) -> Option<UnitId> {
        if self.in_reach.is_none() {
            self.in_reach = Some(self.find_in_reach());
        }
        self.in_reach.flatten()
    }

    /// If a `check` hook refuses all that an attack gets to, the next attack takes the lead. An enemy
    /// that every attack is refused is shunned.
    #[inline]
    fn find_in_reach(&mut self) -> Option<UnitId> {
        let mut refused = None;
        while let Some(attack) = self.lead_attack() {
            self.steps += SEARCH_STEPS;
            let (world, nearest) = (self.world, self.nearest_hit_by(attack, |_| true)?);
            if world.rules[ability::route(world, self.id, attack)].hooks.is_empty() {
                return Some(nearest);
            }
            let is_allowed =
                |enemy| !ability::is_vetoed(world, (self.id, attack), enemy, self.hooks);
            if let Some(enemy) = self.nearest_hit_by(attack, is_allowed) {
                return Some(enemy);
            }
            (refused, self.lead) = (Some(nearest), self.lead + 1);
        }
        self.memory.shun(refused?);
        None
    }

    /// The nearest enemy within a range, if it has one. It remembers where that was.
    pub(super) fn nearest_enemy(&mut self, range: Option<Fixed>) -> Option<UnitId> {
        self.steps += SEARCH_STEPS;
        let found = self.nearest(range, self.world.rules.game.metric, |_| true)?;
        self.memory.last_seen = Some(self.world[found].at);
        Some(found)
    }

    /// The enemy to walk toward: the nearest, and one that it shuns only if it knows of no other. From
    /// far off, a crowd's units share one with the others in their block of cells. It remembers where that was.
    pub(super) fn enemy_to_approach(&mut self) -> Option<UnitId> {
        let (world, here, team) = (self.world, self.here(), self.world[self.id].team);
        if !self.memory.shunned.is_empty() {
            let is_other = |enemy| !self.memory.shunned.contains(&enemy);
            if let Some(other) = self.nearest(None, world.rules.game.metric, is_other) {
                self.memory.last_seen = Some(world[other].at);
                return Some(other);
            }
        }
        let was_near = self
            .memory
            .quarry
            .and(self.memory.last_seen)
            .is_some_and(|at| self.distance(here, at) <= FAR_OFF);
        if !self.is_in_crowd() || was_near || self.sole_target().is_some() {
            return self.nearest_enemy(None);
        }
        let centre = Walker::middle_of_block(here, Toss::lasting(world).coin());
        let shared = world.brains.surveys.nearest_to(world, (team, centre), || {
            let circle = Circle { centre, range: None, metric: Metric::Euclidean };
            self.find(circle, Toss::lasting(world), |_| true)
        })?;
        if !world[shared].alive || self.distance(here, world[shared].at) <= FAR_OFF {
            return self.nearest_enemy(None);
        }
        self.memory.last_seen = Some(world[shared].at);
        Some(shared)
    }

    /// The enemies that matter most besides the nearest, and that one, nearest first. `range` is how
    /// far off one can still matter.
    pub(super) fn enemies_with(&mut self, nearest: UnitId, range: Option<Fixed>) -> Vec<UnitId> {
        if self.sole_target().is_some() {
            return vec![nearest];
        }
        let (world, here) = (self.world, self.here());
        let (centre, range) = if self.is_in_crowd() {
            (world[nearest].at, Some(AROUND_NEAREST))
        } else {
            (here, range)
        };
        let circle = Circle { centre, range, metric: world.rules.game.metric };
        let mut all =
            nearby::units_within(world, circle, Sides::Against(world[self.id].team), |it| {
                self.is_known_enemy(it)
            });
        self.steps += SEARCH_STEPS + all.len() as u64 / 4;
        all.sort_by_key(|&enemy| {
            (self.distance(here, world[enemy].at), self.toss.of_place(world[enemy].at))
        });
        all.truncate(MOST_WEIGHED);
        all
    }

    /// The one enemy that it is told to mind, while that is alive and in sight.
    #[inline]
    pub(super) fn sole_target(&self) -> Option<UnitId> {
        self.options.target.filter(|&target| self.sees(target) && self.world[target].alive)
    }

    #[inline]
    fn is_known_enemy(&self, other: UnitId) -> bool {
        self.world.teams.are_enemies(self.world[self.id].team, self.world[other].team)
            && self.sees(other)
    }

    #[inline]
    fn nearest(
        &self,
        range: Option<Fixed>,
        metric: Metric,
        will_do: impl Fn(UnitId) -> bool,
    ) -> Option<UnitId> {
        let (world, circle) = (self.world, Circle { centre: self.here(), range, metric });
        match self.sole_target() {
            Some(target) => (circle.reaches(world, target) && will_do(target)).then_some(target),
            None => self.find(circle, self.toss, will_do),
        }
    }

    #[inline]
    fn find(&self, circle: Circle, toss: Toss, will_do: impl Fn(UnitId) -> bool) -> Option<UnitId> {
        let (world, team) = (self.world, self.world[self.id].team);
        let search = Search { circle, sides: Sides::Against(team), toss, ties: Ties::Straightest };
        let far_places = || perception::places_of_known_enemies(world, team);
        nearest::find(world, search, far_places, &mut |other| {
            self.is_known_enemy(other) && will_do(other)
        })
    }

    #[inline]
    fn nearest_hit_by(
        &self,
        attack: Id<Ability>,
        will_do: impl Fn(UnitId) -> bool,
    ) -> Option<UnitId> {
        let (world, here) = (self.world, self.here());
        let ability = &world.rules[ability::route(world, self.id, attack)];
        let extent = self.extent(ability);
        let (mut range, metric) = match (&ability.reach, ability::range_of(world, self.id, attack))
        {
            (Some(reach), Some(range)) => (Some(range), reach::metric_of(world, reach)),
            _ => extent.map_or((None, world.rules.game.metric), |it| (it.range, it.metric)),
        };
        range = Circle { centre: here, range, metric }.widened(Cover::of(world, self.id)).range;
        // Most searches find nobody, which this shows at the least cost.
        let (circle, sides) =
            (Circle { centre: here, range, metric }, Sides::Against(world[self.id].team));
        if self.options.target.is_none() && !nearby::any_near(world, circle, sides, |_| true) {
            return None;
        }
        if self.is_in_crowd() && range.is_none_or(|range| range > BEYOND_NEAREST) {
            let nearest = world[self.nearest(range, metric, |_| true)?].at;
            let limit = world.space.distance(metric, here, nearest) + BEYOND_NEAREST;
            range = Some(range.map_or(limit, |range| range.min(limit)));
        }
        self.nearest(range, metric, |enemy| {
            ability::can_reach(world, self.id, attack, Target::Unit(enemy)).is_ok()
                && extent.is_none_or(|extent| {
                    Cover::of(world, enemy).any(&world.space, |cell| extent.covers(self, cell))
                })
                && will_do(enemy)
        })
    }

    /// A reach alone does not tell whether a shot or a blast around its user gets to an enemy.
    #[inline]
    fn extent(&self, ability: &Ability) -> Option<Extent> {
        let metric = self.world.rules.game.metric;
        match &ability.delivery {
            Delivery::Projectile(shot) => {
                let range = shot.range.as_ref().and_then(|range| range.literal());
                Some(Extent { range, metric, needs_line: true })
            }
            Delivery::Area(area) if ability.reach.is_none() => {
                let metric = area.metric.unwrap_or(metric);
                Some(Extent { range: area.radius.literal(), metric, needs_line: area.shielded })
            }
            _ => None,
        }
    }
}

/// How far a delivery goes from its user.
#[derive(Clone, Copy)]
struct Extent {
    range: Option<Fixed>,
    metric: Metric,
    needs_line: bool,
}

impl Extent {
    fn covers(self, mind: &Mind<'_>, place: Point) -> bool {
        let (space, Self { range, metric, needs_line }) = (&mind.world.space, self);
        Cover::of(mind.world, mind.id).any(space, |from| {
            Circle { centre: from, range, metric }.contains(space, place)
                && (!needs_line || mind.chart().clear(from, place, Blocks::Shots))
        })
    }
}
