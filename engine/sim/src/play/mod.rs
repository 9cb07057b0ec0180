//! Everything that changes the world during a tick.

mod bare;
mod brains;
mod budget;
mod calls;
mod channels;
mod commands;
mod delivery;
mod effects;
mod ending;
mod hoard;
mod hooks;
mod intake;
mod phase;
mod physics;
mod programs;
mod random;
mod timers;
mod usage;
mod why;

use std::collections::VecDeque;
use std::sync::Arc;

use quarrel_rules::{Arg, Audience, Deaths, Name, Rules, Stage, SystemHook};
use quarrel_space::Point;

use self::budget::Budget;
use self::delivery::Steering;
use self::effects::Stride;
use self::intake::Queue;
use crate::world::{MatchResult, Wake};
use crate::{Event, EventKind, Fields, Order, Scripts, Subscription, UnitId, World};

/// Buffers that ticks reuse, so that a steady tick allocates nothing.
#[derive(Clone, Default)]
pub(crate) struct Scratch {
    /// The orders waiting for each phase.
    queues: Vec<Queue>,
    /// The few units, out of a pass over all, that need more than the pass does.
    occupied: Vec<UnitId>,
    /// What the random brain picks from, for each type of unit.
    choices: Vec<Option<Arc<[random::Choice]>>>,
    hoard: hoard::Hoard,
    /// Where content was written, while explanations are on.
    pub provenance: Option<Arc<dyn crate::Provenance>>,
    /// The arguments of this tick's orders.
    args: Vec<Arc<Vec<(Name, Arg)>>>,
    /// Shots that have ended, whose memory new ones take.
    #[expect(clippy::vec_box, reason = "the boxes are what is kept")]
    spent_shots: Vec<Box<crate::world::Projectile>>,
    scan_keys: Option<Box<effects::Keys>>,
}

/// One tick being played.
struct Play<'a> {
    world: &'a mut World,
    rules: &'a Rules,
    scripts: &'a mut dyn Scripts,
    events: &'a mut Vec<Event>,
    /// The kinds of event that the host wants; and those, with the ones that systems listen to.
    subscribed: Subscription,
    wanted: Subscription,
    /// Events that systems have yet to hear, each with the depth that it happened at.
    unheard: VecDeque<(Event, u32)>,
    budget: Budget,
    scratch: Scratch,
    /// The place in the schedule of the phase that is running.
    position: usize,
    /// In a `together` phase: the steps that will be taken at once.
    strides: Option<Vec<Stride>>,
    /// Units that have spent the last of an item, which serves until their use has landed.
    emptied: Vec<UnitId>,
    steering: Option<Steering>,
    verdict: Option<MatchResult>,
}

impl World {
    /// Plays one tick, with orders from outside, and appends its events of the subscribed kinds.
    /// Does nothing once the match is over.
    pub fn step(
        &mut self,
        orders: Vec<Order>,
        scripts: &mut dyn Scripts,
        subscribed: Subscription,
        events: &mut Vec<Event>,
    ) {
        if self.state.result.is_some() {
            return;
        }
        self.play(scripts, subscribed, events, |play| {
            if play.world.tick() < play.world.state.length {
                play.tick(orders);
            }
            play.conclude();
        });
    }

    /// Runs the packs' `migrate` hooks, between two ticks.
    pub fn run_migrate_hooks(&mut self, scripts: &mut dyn Scripts, events: &mut Vec<Event>) {
        self.play(scripts, Subscription::ALL, events, |play| play.run_systems(SystemHook::Migrate));
    }

    /// Changes a unit between two ticks, with no source.
    pub fn intervene(
        &mut self,
        unit: UnitId,
        actions: Vec<crate::Action>,
        scripts: &mut dyn Scripts,
        events: &mut Vec<Event>,
    ) {
        self.play(scripts, Subscription::ALL, events, |play| {
            for action in actions {
                play.act(unit, action, &Default::default());
                play.settle();
            }
            play.world.forget_departed();
        });
    }

    fn play(
        &mut self,
        scripts: &mut dyn Scripts,
        subscribed: Subscription,
        events: &mut Vec<Event>,
        work: impl FnOnce(&mut Play<'_>),
    ) {
        let rules = self.rules.clone();
        let phases = rules.definitions.phases.len();
        let mut scratch = std::mem::take(&mut self.scratch);
        scratch.queues.resize_with(phases, Queue::default);
        scratch.choices.resize_with(rules.definitions.units.len(), || None);
        scratch.hoard.begin_tick(self);
        scripts.begin_round();
        let mut play = Play {
            wanted: subscribed.with(self.hooked),
            budget: Budget::new(&self.limits),
            world: self,
            rules: &rules,
            scripts,
            events,
            subscribed,
            unheard: VecDeque::new(),
            scratch,
            position: rules.schedule.len(),
            strides: None,
            emptied: Vec::new(),
            steering: None,
            verdict: None,
        };
        work(&mut play);
        play.scratch.args.clear();
        self.scratch = play.scratch;
    }
}

impl Play<'_> {
    fn tick(&mut self, orders: Vec<Order>) {
        let rules = self.rules;
        self.world.state.tick += 1;
        self.world.keep_roster();
        let tick = self.world.tick();
        if tick == 1 {
            self.run_systems(SystemHook::MatchStart);
            for id in self.world.everyone() {
                self.greet(id);
                self.inspect_equipment(id);
                self.settle();
            }
        }
        self.wake_statuses(Wake::Start);
        if self.world.starts_turn() {
            self.run_systems(SystemHook::TurnStart);
        }
        self.take_orders(orders);
        let charging = rules.schedule.iter().rposition(|&phase| rules[phase].between_turns);
        for (position, &phase) in rules.schedule.iter().enumerate() {
            self.position = position;
            if charging.is_none_or(|last_before| position > last_before) {
                self.world.state.charged = tick;
            }
            if self.runs(phase) {
                self.run_phase(phase);
            }
        }
        self.world.state.charged = tick;
        self.world.forget_departed();
        self.sweep();
    }

    #[inline]
    fn run_stage(&mut self, stage: Stage) {
        match stage {
            Stage::Physics => self.run_physics(),
            Stage::Projectiles => {
                self.fly_projectiles();
                self.land_homing();
            }
            Stage::Areas => self.run_areas(),
            Stage::Timers => {
                self.run_channels();
                self.wake_statuses(Wake::Interval);
                self.run_timers();
            }
            Stage::Deaths => self.reap(),
            Stage::Regeneration => {
                self.regenerate();
                self.pay_upkeep();
            }
            Stage::Expiry => self.wake_statuses(Wake::End),
        }
    }

    /// Finishes whatever one order, shot or timer has left to do, and renews the budget.
    #[inline(always)]
    fn settle(&mut self) {
        if !self.is_settled() {
            self.finish_business();
        }
        self.budget.next_order();
    }

    #[inline(always)]
    fn is_settled(&self) -> bool {
        let dying = !self.world.state.dying.is_empty() && self.dies_at_once();
        !dying && self.unheard.is_empty() && self.emptied.is_empty()
    }

    fn finish_business(&mut self) {
        loop {
            while let Some(id) = self.emptied.pop() {
                self.drop_spent_items(id, &Default::default());
            }
            if self.dies_at_once() {
                self.reap();
            }
            match self.unheard.pop_front() {
                Some((event, depth)) => self.hear(&event, depth),
                None if self.emptied.is_empty() => return,
                None => {}
            }
        }
    }

    #[inline]
    fn dies_at_once(&self) -> bool {
        self.rules.game.deaths == Deaths::AtOnce && self.strides.is_none()
    }

    /// Reports an event, if anybody wants its kind.
    #[inline(always)]
    fn emit(
        &mut self,
        kind: EventKind,
        about: Option<UnitId>,
        fields: impl FnOnce(&World) -> Fields,
    ) {
        if self.wanted.has(kind) {
            std::hint::cold_path();
            let at = about.map(|id| self.world[id].at);
            self.report(kind, kind.name().into(), (about, at), fields(self.world));
        }
    }

    /// Reports an event that happens away from the unit behind it.
    #[inline]
    fn emit_at(
        &mut self,
        kind: EventKind,
        (about, at): (Option<UnitId>, Point),
        fields: impl FnOnce(&World) -> Fields,
    ) {
        if self.wanted.has(kind) {
            self.report(kind, kind.name().into(), (about, Some(at)), fields(self.world));
        }
    }

    #[inline(never)]
    fn report(
        &mut self,
        kind: EventKind,
        name: Name,
        (about, at): (Option<UnitId>, Option<Point>),
        fields: Fields,
    ) {
        let usual = match kind {
            EventKind::Refused | EventKind::Fault | EventKind::Log | EventKind::Selected => {
                Audience::Owner
            }
            EventKind::StatChanged | EventKind::ItemsChanged => Audience::Team,
            EventKind::Ended => Audience::All,
            _ => Audience::Seen,
        };
        let audience = self.rules.game.audiences.get(&name).copied().unwrap_or(usual);
        let event =
            Event { tick: self.world.tick(), name, fields, audience, about, at, why: Vec::new() };
        if self.rules.event_hooks.iter().any(|(name, ..)| *name == event.name) {
            self.unheard.push_back((event.clone(), self.budget.depth));
        }
        if self.subscribed.has(kind) {
            self.events.push(event);
        }
    }
}
