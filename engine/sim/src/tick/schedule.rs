//! What happens in a tick, and in which order.

use crate::turns;
use crate::units::auras;
use quarrel_rules::{Id, Phase, Sequence, Stage, SystemHook, UnitHook};

use super::{Tick, lineup};
use crate::ability::channel;
use crate::effects::timers;
use crate::orders::Batch;
use crate::scripts::{self, hooks, invoke};
use crate::space::nearby;
use crate::units::{characters, life, pools, statuses};
use crate::{Call, Callee, Cause, Owner, UnitId, World, brains, delivery, orders};

pub(super) fn run(tick: &mut Tick<'_>, outside: &Batch) {
    let rules = tick.rules;
    tick.world.progress.advance();
    tick.world.projectiles.begin_tick();
    tick.world.units.forget_unchecked_uses();
    tick.world.chance.begin_tick(tick.world.progress.tick());
    if tick.world.units.look_around() || brains::look_around(tick.world) {
        nearby::keep_index(tick.world);
    }
    if tick.world.tick() == 1 {
        open_match(tick);
    }
    statuses::start_due(tick);
    let mut auras = auras::Watch::default();
    auras.update(tick);
    turns::begin(tick);
    auras.update(tick);
    orders::intake::run(tick, outside);
    let last_uncharged = rules.schedule.iter().rposition(|&phase| rules[phase].between_turns);
    for (position, &phase) in rules.schedule.iter().enumerate() {
        if last_uncharged.is_none_or(|last| position > last) {
            tick.world.progress.charge();
        }
        if tick.world.orders.enter_phase(phase) {
            run_phase(tick, phase);
            auras.update(tick);
        }
    }
    turns::finish(tick);
    auras.update(tick);
    let world = &mut *tick.world;
    world.orders.close_tick();
    world.travel.close_tick();
    world.progress.charge();
    life::forget_departed(&mut world.units);
    world.perception.forget_before(world.progress.tick());
    scripts::memory::sweep(world);
}

fn open_match(tick: &mut Tick<'_>) {
    hooks::of_systems(tick, SystemHook::MatchStart);
    let mut units = Vec::from_iter(tick.world.units.everyone());
    let world = &*tick.world;
    let is_greeted = |&id: &UnitId| world[id].derived.listens(UnitHook::Added);
    if units.iter().any(is_greeted) {
        lineup::sort(world, Stage::Timers, &mut units, |id| is_greeted(id).then_some(*id));
    }
    for id in units {
        characters::enter(tick, id);
    }
}

/// Whether a phase runs on this tick.
#[inline]
pub(crate) fn phase_runs(world: &World, phase: Id<Phase>) -> bool {
    let def = &world.rules[phase];
    let is_due = def.every.is_none_or(|every| world.tick().is_multiple_of(every.get()));
    is_due && !def.about.disabled && (!def.between_turns || turns::starts_now(world))
}

/// Whether any phase with this stage runs on this tick.
pub(crate) fn stage_runs(world: &World, stage: Stage) -> bool {
    let runs =
        |&phase: &Id<Phase>| world.rules[phase].stage == Some(stage) && phase_runs(world, phase);
    world.rules.schedule.iter().any(runs)
}

#[inline]
fn run_phase(tick: &mut Tick<'_>, id: Id<Phase>) {
    let phase = &tick.rules[id];
    let shots = tick.world.projectiles.count();
    orders::resolve::run(tick, id);
    if phase.order == Sequence::CoinToss {
        tick.world.projectiles.note_tossed_from(shots);
    }
    if let Some(stage) = phase.stage {
        run_stage(tick, stage);
        tick.settle();
    }
    if let Some(function) = phase.lua {
        let call = Call::new(Callee::Linked(function), Cause::default());
        invoke::call(tick, &call.of(Some(Owner::Phase(id)), tick.rules), Cause::default());
        tick.settle();
    }
}

#[inline]
fn run_stage(tick: &mut Tick<'_>, stage: Stage) {
    match stage {
        Stage::Physics => crate::travel::physics::run(tick),
        Stage::Projectiles => {
            delivery::projectile::fly_all(tick);
            delivery::homing::land_due(tick);
        }
        Stage::Areas => delivery::area::run_all(tick),
        Stage::Timers => {
            channel::run_all(tick);
            statuses::pulse_due(tick);
            timers::run_due(tick);
            // For the statuses that those two have given.
            statuses::pulse_due(tick);
        }
        Stage::Deaths => life::reap(tick),
        Stage::Regeneration => {
            pools::regenerate(tick);
            pools::pay_upkeep(tick);
        }
        Stage::Expiry => statuses::expire_due(tick),
    }
}

/// A copy of a world as brains will find it on the coming tick, but for what hooks do before they think.
pub fn foresee(world: &World) -> World {
    let mut next = world.clone();
    next.progress.advance();
    // What is asked of the copy must say nothing of the coming tosses and rolls.
    next.chance = super::chance::Chance::new(super::Rng::new(0), next.tick(), 0);
    statuses::start_silently(&mut next);
    next
}
