//! Shots that follow their target.

use crate::tick::resources::Held;
use crate::turns::{self, Boundary};
use std::collections::BTreeMap;

use quarrel_rules::{Delivery, Homing, Stage, Ticks};
use serde::{Deserialize, Serialize};

use super::{miss, strike};
use crate::ability::{TargetProblem, numbers, reach};
use crate::events::{Extra, emit};
use crate::tick::budget::{self, Chain};
use crate::tick::lineup;
use crate::world::{Fitter, number_of};
use crate::{Refusal, Tick, UseContext, World};

/// The homing shots, by the tick that they land on and their serial number.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct HomingShots(BTreeMap<(Ticks, u64), Stored>);

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Stored {
    #[serde(rename = "scope")]
    context: UseContext,
    launched: Ticks,
}

/// A shot that follows its target.
pub struct HomingShot<'a> {
    pub serial: u64,
    pub context: &'a UseContext,
    pub launched: Ticks,
    pub lands: Ticks,
}

impl HomingShots {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn count(&self) -> usize {
        self.0.len()
    }

    /// By the tick that they land on.
    pub fn iter(&self) -> impl Iterator<Item = HomingShot<'_>> {
        self.0.iter().map(|(&(lands, serial), Stored { context, launched })| HomingShot {
            serial,
            context,
            launched: *launched,
            lands,
        })
    }

    pub(super) fn uses_mut(&mut self) -> impl Iterator<Item = (u64, &mut UseContext)> {
        self.0.iter_mut().map(|(&(_, serial), shot)| (serial, &mut shot.context))
    }
}

pub(super) fn launch(tick: &mut Tick<'_>, def: &Homing, context: UseContext) {
    let (Some(delay), cause) = (numbers::time(tick, &def.delay, &context), context.cause) else {
        return;
    };
    if !budget::has_capacity(tick, Held::HomingShot, tick.world.homing.0.len(), &cause) {
        return;
    }
    let (launched, serial) = (tick.world.tick(), tick.world.serials.take());
    let lands = delay.after(tick.world, 0);
    emit!(
        tick,
        cause.source,
        Launched {
            source: cause.source,
            ability: cause.ability_name(tick.rules),
            target: Extra::Present(context.target),
            from: context.from,
            to: Some(context.aim),
            bearing: Extra::Absent,
            lands: turns::as_tick(lands).map_or(Extra::Absent, Extra::Present),
            id: Extra::Present(serial),
            r#use: cause.use_id,
        }
    );
    tick.world.homing.0.insert((lands, serial), Stored { context, launched });
}

/// Takes a turn off each shot that counts those of its user.
pub(crate) fn count_turn(world: &mut World, boundary: Boundary) {
    let counts = |shot: &HomingShot<'_>| {
        turns::turns_left(shot.lands).is_some() && boundary.counts_start(world, &shot.context.cause)
    };
    for (mut due, serial) in
        Vec::from_iter(world.homing.iter().filter(counts).map(|it| (it.lands, it.serial)))
    {
        let Some(shot) = world.homing.0.remove(&(due, serial)) else { continue };
        turns::count_down(&mut due, world.tick());
        world.homing.0.insert((due, serial), shot);
    }
}

/// Lands the shots that are due, and then any that those have launched with no delay.
pub(crate) fn land_due(tick: &mut Tick<'_>) {
    let now = tick.world.tick();
    while tick.world.homing.0.first_key_value().is_some_and(|(key, _)| key.0 <= now) {
        let due = tick.world.homing.0.range(..=(now, u64::MAX));
        let mut due = Vec::from_iter(due.map(|(&key, shot)| (key, shot.context.cause.source)));
        lineup::sort(tick.world, Stage::Projectiles, &mut due, |&(_, source)| source);
        for (key, _) in due {
            if let Some(shot) = tick.world.homing.0.remove(&key) {
                land(tick, shot.context);
            }
        }
    }
    if !tick.world.homing.is_empty() && tick.budget.has_runaways() {
        let budget = &tick.budget;
        tick.world
            .homing
            .0
            .retain(|_, shot| !budget.ran_away(&Chain::of(&shot.context.cause, None)));
    }
}

fn land(tick: &mut Tick<'_>, mut context: UseContext) {
    let (Some(unit), Some(ability)) = (context.target, context.cause.ability) else { return };
    let ability = &tick.rules[ability];
    context.aim = tick.world[unit].at;
    budget::in_chain(tick, Chain::of(&context.cause, None), |tick| {
        if !tick.world[unit].alive {
            miss(tick, ability, &context, Refusal::Dead { unit }.name());
        } else if !reach::is_touchable(tick.world, unit, &context.cause) {
            let refusal = Refusal::BadTarget(TargetProblem::Untouchable(unit));
            miss(tick, ability, &context, refusal.name());
        } else {
            strike(tick, ability, &context);
        }
    });
}

pub(super) fn fit(fitter: &mut Fitter<'_>, new: &mut World) {
    let old = fitter.old;
    let delay = |world: &World, shot: &Stored| {
        number_of(world, &shot.context, None, |ability| match &ability.delivery {
            Delivery::Homing(homing) => Some(&homing.delay),
            _ => None,
        })
    };
    let shots = std::mem::take(&mut new.homing.0);
    for (((lands, serial), shot), was) in shots.into_iter().zip(old.homing.0.values()) {
        let delays = delay(old, was).zip(delay(new, &shot));
        let lands = fitter.deadline(|| format!("shot {serial}"), lands, delays);
        new.homing.0.insert((lands, serial), shot);
    }
}
