//! Playing a tick: its order of events, its limits, its chance, and the end of the match.

pub(crate) mod budget;
pub(crate) mod chance;
mod ending;
pub(crate) mod lineup;
mod progress;
pub(crate) mod resources;
mod rng;
mod schedule;
#[cfg(test)]
mod tests;
pub mod toss;

use quarrel_rules::{Rules, SystemHook};

use self::budget::Budget;
pub(crate) use self::progress::Serials;
pub use self::progress::{MatchResult, Progress};
pub use self::rng::Rng;
pub use self::schedule::foresee;
pub(crate) use self::schedule::{phase_runs, stage_runs};
use crate::events::EventLog;
use crate::events::packing::Packer;
use crate::orders::Batch;
use crate::scripts::{self, hooks};
use crate::units::{gear, life};
use crate::{Action, Cause, Event, Scripts, Subscription, UnitId, World, effects};

/// What a mechanic has to work with while it changes the world.
pub(crate) struct Tick<'a> {
    pub world: &'a mut World,
    /// The world's own, borrowed apart from it so that a definition can be held while it changes.
    pub rules: &'a Rules,
    pub events: EventLog<'a>,
    pub scripts: &'a mut dyn Scripts,
    pub budget: Budget,
}

impl Tick<'_> {
    /// Runs one effect inside whatever is running, unless that would pass a limit.
    #[inline(always)]
    pub fn nested<R>(&mut self, cause: &Cause, effect: impl FnOnce(&mut Self) -> R) -> Option<R> {
        if let Err(limit) = self.budget.enter_effect(cause) {
            budget::overrun(self, cause, limit);
            return None;
        }
        let result = effect(self);
        self.budget.leave_effect();
        Some(result)
    }

    /// Finishes whatever one order, shot or timer has left to do, and renews the budget.
    #[inline(always)]
    pub fn settle(&mut self) {
        self.finish_leftovers();
        self.budget.next_order();
    }

    /// Whether no death, spent item or event for a system is waiting.
    #[inline(always)]
    pub fn is_settled(&self) -> bool {
        let world = &*self.world;
        (world.units.dying().is_empty() || !life::deaths_are_immediate(world))
            && !self.events.has_unheard()
            && !gear::any_spent(&world.units)
    }

    #[inline(always)]
    fn finish_leftovers(&mut self) {
        while !self.is_settled() {
            self.finish_one_round();
        }
    }

    #[inline(never)]
    fn finish_one_round(&mut self) {
        gear::drop_all_spent(self);
        if life::deaths_are_immediate(self.world) {
            life::reap(self);
        }
        if let Some((event, depth)) = self.events.next_unheard() {
            hooks::hear(self, &event, depth);
        }
    }
}

/// What the world is played with from outside.
pub struct Host<'a> {
    scripts: &'a mut dyn Scripts,
    /// The kinds of event to append to `events`.
    subscription: Subscription,
    events: &'a mut Vec<Event>,
    recording: Option<&'a mut Packer>,
}

impl<'a> Host<'a> {
    pub fn new(
        scripts: &'a mut dyn Scripts,
        subscription: Subscription,
        events: &'a mut Vec<Event>,
    ) -> Self {
        Self { scripts, subscription, events, recording: None }
    }

    /// Gives every event to a recording as well, whatever is subscribed to.
    pub fn recording_to(self, recording: Option<&'a mut Packer>) -> Self {
        Self { recording, ..self }
    }
}

/// Plays one tick, with orders from outside. Does nothing once the match is over. Spawned
/// units may have other ids afterwards, if more have been [forgotten](crate::units::Units::forgotten).
pub fn play(world: &mut World, orders: &Batch, host: Host<'_>) {
    if world.progress.result().is_some() {
        return;
    }
    let renumbered = crate::world::forget::sweep_if_due(world, orders);
    let orders = renumbered.as_ref().unwrap_or(orders);
    with_tick(world, host, |tick| {
        if tick.world.tick() < tick.world.progress.length() {
            schedule::run(tick, orders);
        }
        ending::conclude(tick);
    });
}

/// Runs the packs' `migrate` hooks, between two ticks.
pub fn run_migrate_hooks(world: &mut World, host: Host<'_>) {
    world.chance.begin_interlude(world.progress.tick());
    with_tick(world, host, |tick| hooks::of_systems(tick, SystemHook::Migrate));
    world.chance.end_interlude();
}

/// Changes a unit between two ticks, with no source.
pub fn intervene(world: &mut World, unit: UnitId, actions: Vec<Action>, host: Host<'_>) {
    world.chance.begin_interlude(world.progress.tick());
    with_tick(world, host, |tick| {
        for action in actions {
            effects::act(tick, unit, action, &Cause::default());
            tick.settle();
        }
    });
    world.chance.end_interlude();
}

fn with_tick(world: &mut World, host: Host<'_>, work: impl FnOnce(&mut Tick<'_>)) {
    let rules = world.rules.clone();
    scripts::memory::begin_round(world);
    host.scripts.begin_round();
    let events = EventLog::new(host.events, host.subscription, world.hooked, host.recording);
    let budget = Budget::new(world);
    work(&mut Tick { world, rules: &rules, events, scripts: host.scripts, budget });
    come_to_rest(world);
}

/// Leaves the world as it must be between two ticks.
fn come_to_rest(world: &mut World) {
    world.progress.take_verdict();
    crate::terrain::look_again(world);
    world.perception.drop_caches();
    world.brains.drop_caches();
    life::forget_departed(&mut world.units);
}
