//! Delayed effects, and the functions that scripts have asked to be called later.

use crate::tick::resources::Held;
use crate::turns::{self, Boundary, Time};
use std::collections::BTreeMap;

use quarrel_rules::{Effect, Id, Name, Stage, Ticks};
use serde::{Deserialize, Deserializer, Serialize};

use crate::ability::numbers;
use crate::scripts::invoke;
use crate::tick::budget::{self, Chain};
use crate::tick::lineup;
use crate::world::{Fitter, Survivors};
use crate::{Call, Callee, Owner, ScriptValue, StateKey, Tick, UnitId, UseContext, World};

/// Something to do on a later tick.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Timer {
    #[serde(rename = "scope")]
    context: UseContext,
    task: Task,
}

/// What a timer does.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Task {
    Effect(Id<Effect>),
    Script {
        function: Callee,
        payload: ScriptValue,
        state: Option<StateKey>,
        source: Option<UnitId>,
        #[serde(default)]
        owner: Option<Owner>,
    },
}

impl Timer {
    fn function(&self) -> Option<&Name> {
        match &self.task {
            Task::Script { function: Callee::Named(name), .. } => Some(name),
            _ => None,
        }
    }

    fn payload_bytes(&self) -> u64 {
        match &self.task {
            Task::Script { payload, .. } => payload.bytes(),
            Task::Effect(_) => 0,
        }
    }

    fn chain(&self) -> Chain {
        Chain::of(&self.context.cause, self.function())
    }
}

/// The waiting timers, by the tick that they are due on and their serial number.
#[derive(Clone, Debug, Default, Serialize)]
#[serde(transparent)]
pub struct Timers {
    waiting: BTreeMap<(Ticks, u64), Timer>,
    #[serde(skip)]
    payload_bytes: u64,
}

impl<'de> Deserialize<'de> for Timers {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let waiting: BTreeMap<_, Timer> = BTreeMap::deserialize(deserializer)?;
        Ok(Self { payload_bytes: waiting.values().map(Timer::payload_bytes).sum(), waiting })
    }
}

impl Timers {
    pub fn is_empty(&self) -> bool {
        self.waiting.is_empty()
    }

    /// The function that each of the scripts' timers will call, and on which tick.
    pub fn functions(&self) -> impl Iterator<Item = (&Name, Ticks)> {
        self.waiting.iter().filter_map(|(&(due, _), timer)| Some((timer.function()?, due)))
    }

    pub(crate) fn payload_bytes(&self) -> u64 {
        self.payload_bytes
    }

    fn insert(&mut self, key: (Ticks, u64), timer: Timer) {
        self.payload_bytes += timer.payload_bytes();
        self.waiting.insert(key, timer);
    }

    fn remove(&mut self, key: (Ticks, u64)) -> Option<Timer> {
        self.waiting.remove(&key).inspect(|timer| self.payload_bytes -= timer.payload_bytes())
    }

    fn remove_all(&mut self, goes: impl Fn(&Timer) -> bool) {
        for (_, timer) in self.waiting.extract_if(.., |_, timer| goes(timer)) {
            self.payload_bytes -= timer.payload_bytes();
        }
    }

    pub(crate) fn count(&self) -> usize {
        self.waiting.len()
    }

    pub(crate) fn payloads(&self) -> impl Iterator<Item = &ScriptValue> {
        self.waiting.values().filter_map(|timer| match &timer.task {
            Task::Script { payload, .. } => Some(payload),
            Task::Effect(_) => None,
        })
    }

    /// The serial numbers whose `state` they may still need.
    pub(crate) fn serials(&self) -> impl Iterator<Item = u64> {
        self.waiting.values().flat_map(|timer| {
            let owner = match timer.task {
                Task::Script { state: Some(StateKey::Serial(serial)), .. } => Some(serial),
                _ => timer.context.status.map(|(_, serial)| serial),
            };
            owner.into_iter().chain([timer.context.cause.use_id])
        })
    }

    /// The use behind each delayed effect, by the timer's serial number.
    pub(crate) fn delayed_uses_mut(&mut self) -> impl Iterator<Item = (u64, &mut UseContext)> {
        let delayed =
            self.waiting.iter_mut().filter(|(_, timer)| matches!(timer.task, Task::Effect(_)));
        delayed.map(|(&(_, serial), timer)| (serial, &mut timer.context))
    }

    pub(crate) fn prune(&mut self, survivors: &Survivors<'_>) {
        for timer in self.waiting.values_mut() {
            survivors.prune_use(&mut timer.context);
            if let Task::Script { state, owner, .. } = &mut timer.task {
                owner.take_if(|owner| !survivors.has_owner(*owner));
                state.take_if(|key| !survivors.keeps_table(key, |_| true));
            }
        }
    }
}

pub(crate) fn start(tick: &mut Tick<'_>, wait: Time, mut context: UseContext, task: Task) {
    if budget::has_capacity(tick, Held::Timer, tick.world.timers.waiting.len(), &context.cause) {
        // A new tick starts a new chain, so that a timer may renew itself for ever.
        context.cause.depth = 0;
        let key = (wait.after(tick.world, 1), tick.world.serials.take());
        tick.world.timers.insert(key, Timer { context, task });
    }
}

/// Takes a turn off each timer that counts those of its source.
pub(crate) fn count_turn(world: &mut World, boundary: Boundary) {
    let latest =
        world.timers.waiting.iter().rev().take_while(|((due, _), _)| *due > Ticks::MAX / 2);
    let counts = |&(&(due, _), timer): &(&(Ticks, u64), &Timer)| {
        turns::turns_left(due).is_some() && boundary.counts_start(world, &timer.context.cause)
    };
    for (mut due, serial) in Vec::from_iter(latest.filter(counts).map(|(&key, _)| key)) {
        let Some(timer) = world.timers.remove((due, serial)) else { continue };
        turns::count_down(&mut due, world.tick());
        world.timers.insert((due, serial), timer);
    }
}

pub(crate) fn run_due(tick: &mut Tick<'_>) {
    let due = tick.world.timers.waiting.range(..=(tick.world.tick(), u64::MAX));
    let mut due = Vec::from_iter(due.map(|(&key, timer)| (key, timer.context.cause.source)));
    lineup::sort(tick.world, Stage::Timers, &mut due, |&(_, source)| source);
    for (key, _) in due {
        let Some(timer) = tick.world.timers.remove(key) else { continue };
        let chain = timer.chain();
        if !tick.budget.ran_away(&chain) {
            budget::in_chain(tick, chain, |tick| run(tick, timer));
        }
    }
    if tick.budget.has_runaways() {
        // Those that it has set for later ticks would only run away again.
        tick.world.timers.remove_all(|timer| tick.budget.ran_away(&timer.chain()));
    }
}

fn run(tick: &mut Tick<'_>, Timer { context, task }: Timer) {
    match task {
        Task::Effect(effect) => super::run(tick, tick.rules.effect(effect), &context),
        Task::Script { function, payload, state, source, owner } => {
            let fields = [("payload", payload)];
            let call =
                Call { state, source, fields: &fields, ..Call::about_use(function, &context) };
            invoke::call(tick, &call.of(owner, tick.rules), context.cause);
        }
    }
}

/// After a reload, a delayed effect keeps its fraction. A script's timer keeps its tick, since a
/// script chose its length.
pub(crate) fn fit(fitter: &mut Fitter<'_>, new: &mut World) {
    let old = fitter.old;
    let delay = |world: &World, timer: &Timer| match timer.task {
        Task::Effect(id) => {
            numbers::peek(world, world.rules.effect(id).delay.as_ref()?, &timer.context)
        }
        Task::Script { .. } => None,
    };
    let timers = std::mem::take(&mut new.timers).waiting;
    for (((due, serial), timer), was) in timers.into_iter().zip(old.timers.waiting.values()) {
        let delays = delay(old, was).zip(delay(new, &timer));
        let due = fitter.deadline(|| format!("timer {serial}"), due, delays);
        new.timers.insert((due, serial), timer);
    }
}
