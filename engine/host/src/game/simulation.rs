//! A world, the content that it plays by, and the VM that runs its scripts.

use quarrel_sim::ability::CheckHooks;
use quarrel_sim::events::packing::Packer;
use quarrel_sim::scripts::inquiry::Inquiry;
use quarrel_sim::tick::{self, Host};
use std::sync::Arc;

use quarrel_lua::{PlainLocale, Vm};
use quarrel_sim::{Batch, Provenance, Scripts, Subscription, World};

use super::migration::{Migrated, migrate};
use crate::replay::{ScriptCalls, ScriptRecorder};
use crate::seats::Intervention;
use crate::{Content, Error, Event, Options};

/// The three always belong together: a reload replaces all of them or none.
pub(crate) struct Simulation {
    content: Content,
    world: World,
    vm: Vm,
    /// Unknown once it has been restored from a bare snapshot.
    seed: Option<u64>,
    /// The world as brains will find it on the next tick, if that has been asked for since it changed.
    foreseen: Option<Box<World>>,
}

/// A simulation without its VM, which is only a cache.
#[derive(Clone)]
pub(crate) struct Checkpoint {
    content: Content,
    world: World,
    seed: Option<u64>,
}

impl Checkpoint {
    fn opening(content: &Content, options: &Options) -> Self {
        let (rules, scenario) = (content.rules().clone(), content.scenario().clone());
        let seed = options.seed.unwrap_or(scenario.seed);
        let ticks = options.ticks.unwrap_or(rules.game.length_of(&scenario));
        let world = World::new(rules, scenario, content.limits().clone(), seed, ticks);
        Self { content: content.clone(), world, seed: Some(seed) }
    }

    pub fn tick(&self) -> u32 {
        self.world.tick()
    }

    pub fn into_simulation(self) -> Result<Simulation, Error> {
        let Self { content, world, seed } = self;
        Ok(Simulation { vm: content.vm()?, content, world, seed, foreseen: None })
    }
}

impl Simulation {
    pub fn start(content: &Content, options: &Options) -> Result<Self, Error> {
        Checkpoint::opening(content, options).into_simulation()
    }

    /// Goes back to before the first tick, with the same VM.
    pub fn restart(&mut self, options: &Options) {
        Checkpoint { world: self.world, seed: self.seed, .. } =
            Checkpoint::opening(&self.content, options);
    }

    pub fn restore(content: &Content, snapshot: &[u8], seed: Option<u64>) -> Result<Self, Error> {
        let (rules, scenario) = (content.rules().clone(), content.scenario().clone());
        let world = World::restore(snapshot, rules, scenario, content.limits().clone());
        let world = world.map_err(|error| Error::Stored(error.0))?;
        Self::of(content, world, seed)
    }

    /// `world` must have the rules of `content`.
    pub fn of(content: &Content, world: World, seed: Option<u64>) -> Result<Self, Error> {
        Checkpoint { content: content.clone(), world, seed }.into_simulation()
    }

    /// The same, with another world of the same rules.
    pub fn with_world(self, world: World) -> Self {
        Self { world, foreseen: None, ..self }
    }

    /// Leaves its VM to the next match of its content.
    pub fn retire(self) {
        self.content.keep_vm(self.vm);
    }

    pub fn into_world(self) -> World {
        self.world
    }

    /// The units that may have changed since the last call, if that asked to go on noting them.
    pub fn take_touched(&mut self, goes_on: bool) -> Option<Vec<quarrel_sim::UnitId>> {
        quarrel_sim::units::touched::take(&mut self.world, goes_on)
    }

    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint { content: self.content.clone(), world: self.world.clone(), seed: self.seed }
    }

    pub fn content(&self) -> &Content {
        &self.content
    }

    pub fn world(&self) -> &World {
        &self.world
    }

    pub fn seed(&self) -> Option<u64> {
        self.seed
    }

    pub fn is_over(&self) -> bool {
        self.world.progress.result().is_some()
    }

    /// For script calls that are no part of a tick.
    pub fn vm(&mut self) -> &mut Vm {
        &mut self.vm
    }

    /// A copy of the world as brains will find it on the next tick, and the VM to ask about it.
    pub fn foresee(&mut self) -> (&mut World, &mut Vm) {
        (self.foreseen.get_or_insert_with(|| tick::foresee(&self.world).into()), &mut self.vm)
    }

    /// Lends out the world with its hooks, for a question between two ticks.
    pub fn inquire<R>(&mut self, ask: impl FnOnce(&World, &dyn CheckHooks) -> R) -> R {
        let _locale = PlainLocale::enter();
        self.vm.begin_round();
        ask(&self.world, &Inquiry::new(&mut self.vm, self.world.limits.script_steps))
    }

    /// Sets the last tick that may be played.
    pub fn set_length(&mut self, ticks: u32) {
        self.foreseen = None;
        self.world.set_length(ticks);
    }

    /// Sets whether the coming ticks explain their hits and refusals, by the current content.
    pub fn explain(&mut self, on: bool) {
        self.world.explain(on.then(|| Arc::new(self.content.clone()) as Arc<dyn Provenance>));
    }

    /// Plays one tick. Given `recorded`, its script calls follow that, and it returns what a replay
    /// needs of them. Without, scripts are called directly, which is faster.
    pub fn step(
        &mut self,
        orders: &Batch,
        recorded: Option<ScriptCalls>,
        wanted: Subscription,
        events: &mut Vec<quarrel_sim::Event>,
        packer: Option<&mut Packer>,
    ) -> ScriptCalls {
        let _locale = PlainLocale::enter();
        self.foreseen = None;
        let play = |scripts: &mut dyn Scripts| {
            let host = Host::new(scripts, wanted, events).recording_to(packer);
            tick::play(&mut self.world, orders, host);
        };
        self.vm.hold(|vm| {
            let Some(recorded) = recorded else {
                play(vm);
                return ScriptCalls::default();
            };
            let mut scripts = ScriptRecorder::new(vm, recorded);
            play(&mut scripts);
            scripts.finish()
        })
    }

    /// Carries the world over to other content, and returns the events of the `migrate` hooks. On
    /// an error nothing has changed.
    pub fn reload(&mut self, content: &Content) -> Result<Vec<Event>, Error> {
        let _locale = PlainLocale::enter();
        let Migrated { world, vm, events } = migrate(&self.world, content)?;
        let new = Self { content: content.clone(), world, vm, seed: self.seed, foreseen: None };
        let old = std::mem::replace(self, new);
        // Freeing large rules takes longer than the swap. If no thread starts, it happens here.
        _ = std::thread::Builder::new().name("quarrel-free".into()).spawn(move || drop(old));
        Ok(events)
    }

    /// Takes content that [plays as](Content::plays_as) its own does. The world is not touched.
    pub fn swap_assets(&mut self, content: &Content) {
        if content.hash() != self.content.hash() {
            self.content = self.content.with_assets_of(content);
        }
    }

    /// Makes a change between two ticks, and returns its events.
    pub fn intervene(&mut self, change: &Intervention) -> Result<Vec<quarrel_sim::Event>, Error> {
        let _locale = PlainLocale::enter();
        self.foreseen = None;
        change.apply(&self.content, &mut self.world, &mut self.vm)
    }
}
