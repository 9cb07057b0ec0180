//! Shots that fly straight, and hit in every cell that they cross.

mod barrier;
mod stage;

use crate::space::{Shielding, Space, edges};
use crate::tick::resources::Held;
use quarrel_rules::{Ability, Adjusted, Delivery, Filter, Fixed, Ticks};
use quarrel_space::Metric;
use quarrel_space::Point;
use serde::{Deserialize, Serialize};

pub(crate) use self::stage::fly_all;
use crate::ability::{numbers, reach};
use crate::events::{Extra, emit};
use crate::space::{Course, Flight, Sides};
use crate::tick::budget;
use crate::world::number_of;
use crate::{Tick, UnitId, UseContext, World, is_default, teams};

/// A shot in flight.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Projectile {
    pub serial: u64,
    #[serde(rename = "scope")]
    pub context: UseContext,
    pub flight: Flight,
    /// How many more units it passes through.
    #[serde(default, skip_serializing_if = "is_default")]
    pierce: u32,
    /// Whom it has hit since it last turned back.
    #[serde(default, skip_serializing_if = "is_default")]
    struck: Vec<UnitId>,
    /// The areas that have had their say about it since then.
    #[serde(default, skip_serializing_if = "is_default")]
    met: Vec<u64>,
    /// It has ended, and goes when the others have had their turn.
    #[serde(skip)]
    spent: bool,
}

impl Projectile {
    /// It has turned back, so it meets everything afresh.
    fn forget(&mut self) {
        self.struck.clear();
        self.met.clear();
    }

    /// Its use, as that stands where the shot is.
    #[inline(always)]
    fn here(&self) -> UseContext {
        let course = &self.flight.course;
        UseContext { from: course.origin(), aim: course.at(), ..self.context.clone() }
    }
}

/// Tells whom a shot would hit if it met them.
struct Marks<'a> {
    context: &'a UseContext,
    hits: &'a Filter,
    struck: &'a [UnitId],
    /// A shot leaves its user's cell freely, and can hit the user only after turning.
    is_leaving: bool,
}

impl<'a> Marks<'a> {
    #[inline(always)]
    fn new(context: &'a UseContext, origin: Point, hits: &'a Filter, struck: &'a [UnitId]) -> Self {
        let is_leaving = origin == context.from && !context.cause.ricochet;
        Self { context, hits, struck, is_leaving }
    }

    #[inline(always)]
    fn sides(&self, world: &World) -> Sides {
        Sides::of(world, self.hits.relation, &self.context.cause)
    }

    #[inline(always)]
    fn include(&self, world: &World, id: UnitId) -> bool {
        let cause = &self.context.cause;
        (!self.is_leaving || cause.source != Some(id))
            && teams::fits(world, self.hits, cause, id)
            && !world[id].derived.is_untouchable()
            && !self.struck.contains(&id)
    }
}

/// The shots in flight, in the order that they fly: by the tick of their launch, and then by a toss.
#[derive(Clone, Debug, Default)]
#[expect(clippy::vec_box, reason = "every tick closes up the list, and the boxes are reused")]
pub struct Projectiles {
    list: Vec<Box<Projectile>>,
    /// The last tick on which they have flown.
    flown: Ticks,
    /// How many of the first are in that order already.
    lined_up: usize,
    /// Shots that have ended, whose memory new ones take.
    spare: Vec<Box<Projectile>>,
}

impl Projectiles {
    #[expect(clippy::vec_box, reason = "as they are stored")]
    pub(crate) fn restore(list: Vec<Box<Projectile>>, flown: Ticks) -> Self {
        Self { list, flown, ..Self::default() }
    }

    pub(crate) fn stored(&self) -> &[Box<Projectile>] {
        &self.list
    }

    pub(crate) fn flown(&self) -> Ticks {
        self.flown
    }

    /// The next tick on which they fly.
    pub fn next_flight(&self) -> Ticks {
        self.flown.saturating_add(1)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Projectile> {
        self.list.iter().map(Box::as_ref).filter(|shot| !shot.spent)
    }

    /// How many there are, with any that have ended on this tick.
    pub fn count(&self) -> usize {
        self.list.len()
    }

    pub(super) fn uses_mut(&mut self) -> impl Iterator<Item = (u64, &mut UseContext)> {
        self.list.iter_mut().map(|shot| (shot.serial, &mut shot.context))
    }

    #[inline]
    pub(crate) fn begin_tick(&mut self) {
        self.lined_up = self.list.len();
    }

    /// Spares another toss for the shots from this place on, whose users went by one.
    #[inline]
    pub(crate) fn note_tossed_from(&mut self, place: usize) {
        if self.lined_up == place {
            self.lined_up = self.list.len();
        }
    }

    /// Drops those that have ended, once all have flown on a tick.
    fn close_up(&mut self, tick: Ticks) {
        let mut kept = 0;
        for index in 0..self.list.len() {
            let flies_on = !self.list[index].spent;
            self.list.swap(kept, index);
            kept += usize::from(flies_on);
        }
        self.spare.extend(self.list.drain(kept..));
        (self.flown, self.lined_up) = (tick, kept);
    }
}

/// The numbers of a delivery, as they were read.
pub(super) struct FlightNumbers {
    pub speed: Fixed,
    pub range: Option<Fixed>,
    pub bounces: Option<Fixed>,
}

/// A flight for a use that is aimed, unless that gives it no direction.
#[inline(always)]
pub(super) fn aim_flight(
    world: &World,
    ability: &Ability,
    context: &UseContext,
    FlightNumbers { speed, range, bounces }: FlightNumbers,
) -> Option<Flight> {
    let is_lobbed = matches!(&ability.delivery, Delivery::Projectile(def) if def.lobbed);
    let range = if is_lobbed {
        let whole_way = world.space.distance(Metric::Chebyshev, context.from, context.aim);
        Some(range.map_or(whole_way, |range| range.min(whole_way)))
    } else {
        let range = range.or_else(|| reach::range(world, ability, context));
        range.map(|range| edges::length_of_flight(world, ability, context, range))
    };
    Some(Flight {
        course: Course::new(&world.space, context.from, context.aim)?,
        travelled: Fixed::ZERO,
        range: range.map(|range| range.max(Fixed::ZERO)),
        speed: numbers::adjusted(world, Adjusted::Speed, ability, context, speed).max(Fixed::ZERO),
        bounces: bounces.map_or(0, Fixed::count),
        is_lobbed,
    })
}

/// Where a shot that has ended has its last effects. A lobbed one may have come down in a wall.
pub(super) fn resting_place(space: &Space, flight: &Flight) -> Point {
    let (from, at) = (flight.course.origin(), flight.course.at());
    let way_back = || space.distance(Metric::Chebyshev, from, at);
    match flight.is_lobbed.then(|| Shielding::of(space, from, at, way_back())) {
        Some(Shielding::From(near_side)) => near_side,
        _ => at,
    }
}

/// Takes a use out of `context`, and fires it.
pub(super) fn launch(
    tick: &mut Tick<'_>,
    ability: &Ability,
    def: &quarrel_rules::Projectile,
    context: &mut UseContext,
) {
    let speed = numbers::read(tick, &def.speed, context);
    let range = numbers::read_optional(tick, &def.range, context);
    let bounces = numbers::read_optional(tick, &def.bounces, context);
    let pierce = numbers::read_optional(tick, &def.pierce, context).map_or(0, Fixed::count);
    let aim =
        |speed| aim_flight(tick.world, ability, context, FlightNumbers { speed, range, bounces });
    let (Some(flight), cause) = (speed.and_then(aim), context.cause) else { return };
    if !budget::has_capacity(tick, Held::Projectile, tick.world.projectiles.count(), &cause) {
        return;
    }
    let serial = tick.world.serials.take();
    emit!(
        tick,
        cause.source,
        Launched {
            source: cause.source,
            ability: cause.ability_name(tick.rules),
            target: Extra::Absent,
            from: context.from,
            to: def.mount.is_none().then_some(context.aim),
            bearing: Extra::Present(tick.world.space.bearing(context.from, context.aim)),
            lands: Extra::Absent,
            id: Extra::Present(serial),
            r#use: cause.use_id,
        }
    );
    let shots = &mut tick.world.projectiles;
    let mut shot = shots.spare.pop().unwrap_or_else(|| {
        let (context, struck, met) = Default::default();
        Box::new(Projectile { serial, context, flight, pierce, struck, met, spent: false })
    });
    // Filled in place, which spares copying the use twice more.
    (shot.serial, shot.flight, shot.pierce, shot.spent) = (serial, flight, pierce, false);
    shot.forget();
    std::mem::swap(&mut shot.context, context);
    shots.list.push(shot);
}

/// After a reload, each shot takes its ability's new speed.
pub(super) fn fit(old: &World, new: &mut World) {
    for index in 0..old.projectiles.count() {
        let speed = |world: &World| {
            let context = &world.projectiles.list[index].context;
            number_of(world, context, Some(Adjusted::Speed), |ability| match &ability.delivery {
                Delivery::Projectile(projectile) => Some(&projectile.speed),
                _ => None,
            })
        };
        if let Some(changed) = speed(new).filter(|&now| speed(old) != Some(now)) {
            new.projectiles.list[index].flight.speed = changed.max(Fixed::ZERO);
        }
    }
}
