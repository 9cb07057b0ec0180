//! Making the moves that have been worked out, and telling of them.
//!
//! A driven body gives a `moved` event on each tick. Travel and pushes are told a stretch at a time.

use quarrel_rules::{Ability, Fixed, Id, Outcome, Stage, Stat, Ticks};
use quarrel_space::{Point, Vec2};

use super::bodies::Mover;
use super::journey::{Ending, Purpose};
use crate::ability::{Lack, Obstacle};
use crate::effects::movement;
use crate::events::{MoveReason, emit};
use crate::orders::refusals;
use crate::tick::lineup;
use crate::units::{self, motion, pools, refresh};
use crate::{Cause, Refusal, Tick, UnitId, UseContext, World, perception};

/// Every stretch is told once in so many seconds.
const LONGEST_UNTOLD: f64 = 5.0;
/// One that is over is told when it is so many seconds old, so that nudges add up.
const SHORTEST_UNTOLD: f64 = 1.0;

/// A move that has been worked out.
#[derive(Clone, Copy, Default)]
pub(super) struct Made {
    pub id: UnitId,
    /// Its place among the movers, unless it was only pushed.
    pub mover: Option<usize>,
    pub to: Point,
    /// How far it has gone, and how far it would have alone.
    pub metres: f64,
    pub wished: f64,
    /// What it has run into: a unit, or else a wall.
    pub met: Option<Option<UnitId>>,
    /// It has passed a turn of its way.
    pub has_turned: bool,
    pub ending: Option<Ending>,
}

/// What there is to tell of a move.
#[derive(Default)]
pub(super) struct News {
    id: UnitId,
    from: Point,
    /// It has driven, or else a stretch is due.
    reason: Option<MoveReason>,
    /// What it has begun to touch, if an event tells of that.
    stopped_by: Option<Option<UnitId>>,
    /// A unit that it has run into, which that may reveal.
    bumped: Option<UnitId>,
    touched: Vec<UnitId>,
    fare: Option<(Id<Stat>, Fixed)>,
    ended: Option<(Id<Ability>, Ending)>,
}

/// Puts a body where it has moved to, with its journey back in it. Returns what is to be told, if anything.
#[inline]
pub(super) fn make_move(world: &mut World, made: Made, mover: Option<&mut Mover>) -> Option<News> {
    let Made { id, to, met, .. } = made;
    let (from, now, rate) =
        (world[id].at, world.tick(), world.rules.game.ticks_per_second.to_f64());
    let body = &world.rules[world[id].kind].body;
    let is_driven = body.speed.is_some() || body.top_speed.is_none();
    let radius = world[id].derived.build().radius;
    let mut news =
        News { id, from, bumped: met.flatten().filter(|_| world.has_fog()), ..News::default() };
    if from != to {
        units::place(world, id, to);
        news.touched = world.space.touched_on_way(&world.units.body(id), from, None);
    }
    let fare =
        mover.as_ref().and_then(|it| Some((it.journey.as_ref()?.fare(&world.rules)?, it.cost)));
    news.fare = fare.and_then(|(pool, cost)| {
        Some((pool, Fixed::from_f64(made.metres.min(made.wished) * cost)?))
    });
    let motion = motion::of_mut(&mut world.units, id)?;
    let speed = |metres: f64| Fixed::from_f64(metres * rate).unwrap_or_default();
    let was_touching = std::mem::replace(&mut motion.touching, false);
    let mut is_under_way = false;
    match mover {
        Some(Mover { journey: journey @ Some(_), heading, .. }) => {
            let mut journey = journey.take()?;
            // It keeps its pace through a nudge, but not against a wall.
            (motion.heading, motion.speed) = (*heading, speed(made.metres));
            motion.drive = speed(made.wished.min(2.0 * made.metres));
            if let Some(ending) = made.ending {
                motion.drive = Fixed::ZERO;
                let waits = journey.purpose != Purpose::Trip && ending != Ending::Spent;
                news.ended = (!waits).then_some((journey.ability, ending));
                if let Some(way) = &mut journey.way {
                    (way.places, way.ending, way.planned_on) = (Default::default(), ending, now);
                }
            }
            is_under_way = journey.is_under_way();
            motion.journey = news.ended.is_none().then_some(journey);
        }
        Some(&mut Mover { drive, wanted, cost, .. }) if drive != Fixed::ZERO => {
            // It keeps only the share of its speed that runs along what it has met.
            let share = met.map_or(1.0, |_| (made.metres / made.wished).min(1.0));
            let most = wanted.abs().max(drive.abs()) * Fixed::from_f64(share).unwrap_or_default();
            motion.speed = drive * Fixed::from_f64(share / cost).unwrap_or_default();
            (motion.drive, motion.touching) = (drive.clamp(-most, most), met.is_some());
            news.stopped_by = met.filter(|_| is_driven && !was_touching);
            news.reason = (is_driven && from != to).then_some(MoveReason::Drive);
        }
        _ => (motion.speed, news.bumped) = (Fixed::ZERO, None),
    }
    if news.reason.is_none() {
        if from != to {
            motion.untold.get_or_insert((from, now));
        }
        let is_due = |&(began, on): &(Point, Ticks)| {
            let seconds = f64::from(now.saturating_sub(on) + 1) / rate;
            // By the clock of the match, so that this does not tell when a stretch began.
            now.is_multiple_of(((LONGEST_UNTOLD * rate) as Ticks).max(1))
                || made.ending.is_some()
                || made.has_turned && (Vec2::from(to) - began.into()).length() >= radius
                || from == to && !is_under_way && seconds >= SHORTEST_UNTOLD
        };
        news.reason = motion.untold.filter(is_due).map(|_| MoveReason::Travel);
    }
    let has_news = news.reason.is_some()
        || news.stopped_by.is_some()
        || news.bumped.is_some()
        || news.fare.is_some()
        || news.ended.is_some()
        || !news.touched.is_empty()
        || from != to && refresh::is_on_new_ground(world, id);
    has_news.then_some(news)
}

pub(super) fn tell_all(tick: &mut Tick<'_>, mut all: Vec<News>) {
    lineup::sort(tick.world, Stage::Physics, &mut all, |news| news.id);
    for news in all {
        if tick.world[news.id].alive {
            tell(tick, news);
            tick.settle();
        }
    }
}

fn tell(tick: &mut Tick<'_>, news: News) {
    let (id, cause) = (news.id, Cause::default().taken_over_by(tick.world, news.id));
    match news.reason {
        Some(MoveReason::Travel)
            if let Some(from) = motion::take_untold(&mut tick.world.units, id) =>
        {
            movement::tell_moved(tick, id, from, MoveReason::Travel, &cause);
        }
        Some(MoveReason::Drive) => {
            movement::tell_moved(tick, id, news.from, MoveReason::Drive, &cause)
        }
        _ => refresh::ground(tick, id, &cause, |_| {}),
    }
    movement::tell_touched(tick, id, news.touched, &cause);
    let has_found = perception::bump(tick.world, id, news.bumped);
    if let Some(other) = news.stopped_by.or(has_found.then_some(news.bumped)) {
        let reason = if super::journey(&tick.world[id]).is_some() {
            MoveReason::Travel
        } else {
            MoveReason::Drive
        };
        super::halt(tick.world, id);
        let by = if other.is_some() { Outcome::Unit } else { Outcome::Wall }.name();
        emit!(tick, Some(id), Stopped { unit: id, at: tick.world[id].at, reason, by, other });
    }
    if let Some((pool, amount)) = news.fare.filter(|_| tick.world[id].alive) {
        pools::change(tick, id, pool, -amount, &cause);
    }
    let Some((ability, ending)) = news.ended.filter(|_| tick.world[id].alive) else { return };
    let refusal = match (ending, news.fare) {
        (Ending::Arrived, _) => {
            let ability = tick.rules.reported_name(ability).clone();
            emit!(tick, Some(id), Arrived { unit: id, ability, at: tick.world[id].at });
            return;
        }
        (Ending::Spent, Some((stat, _))) => {
            Refusal::CannotPay(Lack::Pool { stat, has: tick.world.stat(&tick.world[id], stat) })
        }
        (Ending::NoPath, _) => Refusal::NoPath,
        _ => Refusal::Blocked(Obstacle::Crowd),
    };
    refusals::report(
        tick,
        ability,
        &UseContext::new(tick.world, id, ability, None),
        refusal.into(),
    );
}
