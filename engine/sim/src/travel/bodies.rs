//! The bodies that take part in a tick's move, and what each sets out to do.

use quarrel_rules::Fixed;
use quarrel_space::crowd::{Manner, Member};
use quarrel_space::{Point, Vec2};

use super::journey::Journey;
use super::steering::{self, Limits};
use crate::tick::resources::{self, Held};
use crate::units::motion;
use crate::{Cause, Tick, Unit, UnitId, World, ability, turns};

/// A body that stands is pushed by at most so many metres a tick, and by no more than its radius.
pub(super) const LONGEST_SHOVE: f64 = 0.5;

/// A body that may move, turn, or have something to tell of.
pub(super) struct Mover {
    pub id: UnitId,
    /// It is out of its unit until the move has been made.
    pub journey: Option<Box<Journey>>,
    pub heading: Fixed,
    /// The speed that it is driving at, and the one that it tends to.
    pub drive: Fixed,
    pub wanted: Fixed,
    pub limits: Limits,
    /// What its ground costs.
    pub cost: f64,
}

/// Where those that are under way are bound, by unit.
#[derive(Debug, Default)]
pub(super) struct Goals(Vec<Option<Point>>);

impl Goals {
    pub fn note(&mut self, world: &World, movers: &[Mover]) {
        self.0.clear();
        for mover in movers {
            if let Some(journey) = mover.journey.as_ref().filter(|it| it.is_under_way()) {
                self.0.resize(world.units.count(), None);
                self.0[mover.id.index()] = Some(journey.to);
            }
        }
    }

    pub fn of(&self, id: UnitId) -> Option<Point> {
        *self.0.get(id.index())?
    }
}

#[inline]
pub(super) fn is_astir(world: &World, unit: &Unit) -> bool {
    let Some(motion) = &unit.extras().motion else { return false };
    let body = &world.rules[unit.kind].body;
    motion.journey.is_some()
        || motion.untold.is_some()
        || (motion.drive, motion.speed) != (Fixed::ZERO, Fixed::ZERO)
        || body.speed.is_some()
        || body.turn.is_some()
        || !body.mounts.is_empty()
}

impl Mover {
    /// Turns a body's mounts, and takes its journey out. One that is driven also turns and changes speed.
    #[inline]
    pub fn prepare(tick: &mut Tick<'_>, id: UnitId) -> Option<Self> {
        if let Some(journey) = super::journey(&tick.world[id]).filter(|it| !it.later.is_empty()) {
            let cause =
                Cause { source: Some(id), ability: Some(journey.ability), ..Cause::default() };
            resources::hold(tick, Held::Order(journey.later.len()), &cause);
        }
        let is_paused = match super::journey(&tick.world[id]) {
            Some(journey) if has_lapsed(tick.world, id, journey) => {
                super::halt(tick.world, id);
                false
            }
            Some(&Journey { ability, stop_for, .. }) => {
                let (unit, def) = (&tick.world[id], &tick.rules[ability]);
                def.about.disabled
                    || unit.derived.blocks().has_any(&def.about.tags)
                    || !turns::may_act(tick.world, id)
                    || stop_for.is_some_and(|it| ability::has_target(tick, id, it))
            }
            None => false,
        };
        let (world, unit) = (&mut *tick.world, id);
        let only_travels = super::journey(&world[unit]).is_some()
            && tick.rules[world[unit].kind].body.mounts.is_empty();
        let wanted = if only_travels { Fixed::ZERO } else { motion::advance(world, id) };
        let motion = motion::of_mut(&mut world.units, id)?;
        let (mut journey, heading, drive) = (motion.journey.take(), motion.heading, motion.drive);
        if let Some(journey) = &mut journey {
            journey.is_paused = is_paused;
        }
        Some(Self { id, journey, heading, drive, wanted, limits: Limits::default(), cost: 1.0 })
    }

    /// As the throng knows it. `cost` and `limits` must have been worked out.
    #[inline]
    pub fn member(&self, world: &World) -> Member {
        let (unit, mut member) = (&world[self.id], standing(world, self.id));
        if let Some(journey) = &self.journey {
            if journey.is_under_way() || self.drive > Fixed::ZERO {
                (member.wish, member.distance_left) =
                    self.limits.wish(journey, member.at, 8.0 * member.radius);
                (member.manner, member.reach) = (Manner::Travelling, self.limits.pace);
                (member.goal, member.yielding) =
                    (journey.to.into(), f64::from(journey.yielding) / 255.0);
                member.frustration = journey.struggle.frustration();
            }
        } else if self.drive != Fixed::ZERO {
            let metres =
                self.drive.to_f64() / world.rules.game.ticks_per_second.to_f64() / self.cost;
            member.wish = Vec2::along(self.heading.to_f64()) * metres;
            (member.manner, member.reach) = (Manner::Driving, member.reach.max(metres.abs()));
        }
        if unit.moved_on.saturating_add(1) == world.tick() {
            member.last_move = member.at - unit.came_from.into();
        }
        member
    }
}

/// A body with no move of its own.
#[inline]
pub(super) fn standing(world: &World, id: UnitId) -> Member {
    let (unit, radius) = (&world[id], world[id].derived.build().radius);
    let mass = steering::read(unit, world.rules[unit.kind].body.mass.as_ref());
    Member {
        at: unit.at.into(),
        radius,
        reach: mass.map_or(0.0, |_| radius.min(LONGEST_SHOVE)),
        distance_left: f64::MAX,
        lightness: mass.map_or(0.0, |it| it.max(1e-6).recip()),
        side: unit.team.index() as u32,
        ..Member::default()
    }
}

/// Whether the reason for a journey has gone, or its unit has become something that cannot travel.
#[inline]
fn has_lapsed(world: &World, id: UnitId, journey: &Journey) -> bool {
    let is_served = |order: &crate::Order| {
        world.rules[order.ability]
            .approach
            .is_some_and(|it| ability::route(world, id, it) == journey.ability)
    };
    journey.is_errand() && !world[id].extras().standing.iter().any(is_served)
        || super::check(world, id).is_err()
}
