//! Steps, pushes and teleports, one at a time or all at once.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use quarrel_rules::{Effect, Fixed, Id, Outcome, Tags, UnitHook};
use quarrel_space::Point;

use super::damage;
use crate::events::{MoveReason, emit};
use crate::scripts::hooks::{self, News};
use crate::space::{self, Slide, Stride, Way};
use crate::tick::toss::{Toss, occasion};
use crate::{Cause, Move, Report, Tick, UnitId, UseContext, units};

#[inline]
pub(super) fn run(tick: &mut Tick<'_>, id: UnitId, how: Move, cause: &Cause) -> Report {
    match how {
        Move::Teleport(to) => teleport(tick, id, to, cause),
        _ if tick.world[id].derived.build().half.is_some() => Report::FAILED,
        Move::Step(way) => slide(tick, id, way, MoveReason::Step, cause),
        Move::Push(way) => match resist(tick, id, way.length(), cause) {
            Some(length) => slide(tick, id, way.with_length(length), MoveReason::Push, cause),
            None => Report::FAILED,
        },
    }
}

fn teleport(tick: &mut Tick<'_>, id: UnitId, to: Point, cause: &Cause) -> Report {
    let (from, build) = (tick.world[id].at, tick.world[id].derived.build());
    if !tick.world.space.has_room(build, to, |other| other != id) {
        return Report::FAILED;
    }
    if from != to {
        units::place(tick.world, id, to);
        let touched = tick.world.space.touched_on_landing(build, to);
        tell_moved(tick, id, from, MoveReason::Teleport, cause);
        tell_touched(tick, id, touched, cause);
    }
    Report::DONE
}

/// How far a push moves a unit, after its immunities and hooks.
fn resist(tick: &mut Tick<'_>, id: UnitId, length: Fixed, cause: &Cause) -> Option<Fixed> {
    let tags = damage::tags_of(tick.rules, cause, &Tags::default());
    if tick.world[id].derived.immune().has_any(&tags) {
        return None;
    }
    let length =
        hooks::amend(tick, id, UnitHook::BeforePush, News::to(id, cause, Some(length)), &mut ())?;
    tick.world[id].alive.then_some(length.max(Fixed::ZERO))
}

fn slide(tick: &mut Tick<'_>, id: UnitId, way: Way, reason: MoveReason, cause: &Cause) -> Report {
    let body = tick.world.units.body(id);
    let Slide { to, report } = tick.world.space.slide(&body, way, |_| true);
    if to != body.at {
        units::place(tick.world, id, to);
    }
    let way = way.with_length(report.amount);
    tell_slid(tick, id, Slid { from: body.at, way, report }, reason, cause);
    report
}

/// A move along a line that has been made.
struct Slid {
    from: Point,
    way: Way,
    report: Report,
}

fn tell_slid(tick: &mut Tick<'_>, id: UnitId, slid: Slid, reason: MoveReason, cause: &Cause) {
    let (Slid { from, way, report }, body) = (slid, tick.world.units.body(id));
    let touched = tick.world.space.touched_on_way(&body, from, Some(way));
    if report.amount > Fixed::ZERO {
        if reason == MoveReason::Step {
            space::facing::turn(tick.world, id, |_| (from.into(), body.at.into()));
        }
        tell_moved(tick, id, from, reason, cause);
        if cause.ability.is_some_and(|it| tick.rules[it].plan.walks) {
            crate::orders::ongoing::walk::note_step(tick, id);
        }
    }
    if report.outcome != Outcome::Done {
        let (by, other) = (report.outcome.name(), report.other);
        if reason == MoveReason::Step && crate::perception::bump(tick.world, id, other) {
            let is_walk = |order: &crate::Order| {
                !order.path.is_empty() && Some(order.ability) == cause.ability
            };
            tick.world.units.retain_standing(id, |order| !is_walk(order));
        }
        emit!(tick, Some(id), Stopped { unit: id, at: body.at, reason, by, other });
    }
    tell_touched(tick, id, touched, cause);
}

#[inline(always)]
pub(crate) fn tell_moved(
    tick: &mut Tick<'_>,
    id: UnitId,
    from: Point,
    reason: MoveReason,
    cause: &Cause,
) {
    if tick.world.space.has_bearings()
        && let Some(untold) = units::motion::take_untold(&mut tick.world.units, id)
    {
        tell_stretch(tick, id, (untold, from), MoveReason::Travel, cause);
    }
    tell_stretch(tick, id, (from, tick.world[id].at), reason, cause);
}

#[inline(always)]
fn tell_stretch(
    tick: &mut Tick<'_>,
    id: UnitId,
    (from, to): (Point, Point),
    reason: MoveReason,
    cause: &Cause,
) {
    // The event must find the unit as its new ground has left it, which may be concealed.
    units::refresh::ground(tick, id, cause, |tick| {
        emit!(tick, Some(id), Moved { unit: id, from, to, reason });
    });
    if tick.world[id].derived.listens(UnitHook::Moved) {
        std::hint::cold_path();
        let distance = tick.world.space.distance(tick.rules.game.metric, from, to);
        let fields = [("from", from.into()), ("to", to.into()), ("reason", reason.name().into())];
        let news = News { fields: &fields, ..News::to(id, cause, Some(distance)) };
        hooks::notify(tick, id, UnitHook::Moved, news);
    }
}

#[inline]
pub(crate) fn tell_touched(tick: &mut Tick<'_>, id: UnitId, others: Vec<UnitId>, cause: &Cause) {
    for other in others {
        if other != id && tick.world[id].alive && tick.world[other].alive {
            let news = News { source: Some(other), ..News::to(id, cause, None) };
            hooks::notify(tick, other, UnitHook::Touched, news);
        }
    }
}

/// The steps of a `together` phase, which wait to be taken at once. Outside one, it holds no list.
#[derive(Clone, Debug, Default)]
pub(crate) struct SimultaneousSteps(Option<Vec<WaitingStep>>);

#[derive(Clone, Debug)]
struct WaitingStep {
    unit: UnitId,
    stride: Stride,
    /// For the effects that follow it.
    effect: Id<Effect>,
    context: UseContext,
}

impl SimultaneousSteps {
    #[inline(always)]
    pub fn are_collected(&self) -> bool {
        self.0.is_some()
    }

    /// Keeps a step for later, and returns whether it did.
    #[inline]
    pub(super) fn collect(
        &mut self,
        unit: UnitId,
        way: Way,
        effect: &Effect,
        context: &UseContext,
    ) -> bool {
        let (Some(waiting), stride) = (&mut self.0, Stride::new(way)) else { return false };
        waiting.push(WaitingStep { unit, stride, effect: effect.id, context: context.clone() });
        true
    }
}

/// Runs `work`, and then takes the steps that it led to all at once.
pub(crate) fn with_simultaneous_steps(tick: &mut Tick<'_>, work: impl FnOnce(&mut Tick<'_>)) {
    tick.world.steps.0 = Some(Vec::new());
    work(tick);
    // What follows one round of steps may be more steps, and a unit takes one in each round.
    while let Some(steps) = tick.world.steps.0.as_mut().filter(|steps| !steps.is_empty()) {
        let (all, mut round) = (std::mem::take(steps), BTreeMap::new());
        for step in all.into_iter().filter(|step| tick.world.units[step.unit].alive) {
            match round.entry(step.unit) {
                Entry::Occupied(_) => steps.push(step),
                Entry::Vacant(entry) => _ = entry.insert(step),
            }
        }
        take_round(tick, round);
    }
    tick.world.steps.0 = None;
}

fn take_round(tick: &mut Tick<'_>, steps: BTreeMap<UnitId, WaitingStep>) {
    let starts = Vec::from_iter(steps.keys().map(|&id| tick.world[id].at));
    let mut strides = steps.iter().map(|(&id, step)| (id, step.stride)).collect();
    space::step_together(tick.world, &mut strides);
    let mut taken = Vec::from_iter(steps.into_values().zip(strides.into_values()).zip(starts));
    let toss = Toss::new(tick.world, occasion::STEPS);
    taken.sort_by_cached_key(|((step, _), _)| toss.of_unit(tick.world.units.lot(step.unit)));
    for ((step, stride), from) in taken {
        tick.budget.next_order();
        let slid = Slid { from, way: stride.way(), report: stride.report };
        tell_slid(tick, step.unit, slid, MoveReason::Step, &step.context.cause);
        super::follow(tick, tick.rules.effect(step.effect), &step.context, stride.report);
    }
}
