//! The methods of [`Match`] that change it: inputs from outside, and ticks.

use std::collections::BTreeMap;

use super::input_log::{Input, PlayedTick};
use super::simulation::Simulation;
use super::sync_test;
use crate::replay::{Playback, ScriptCalls, ScriptRecorder};
use crate::seats::Intervention;
use crate::{Content, Error, Event, Match, Order};

impl Match {
    /// Gives an order for the next tick. It is an error only if it names something that does not
    /// exist. One that cannot be carried out gives a `refused` event.
    pub fn order(&mut self, mut order: Order) -> Result<(), Error> {
        let refusal =
            |unit: &String| Some((unit.clone(), order.refusal_if_forgotten(self.world(), unit)?));
        let refused = BTreeMap::from_iter(order.units().iter().filter_map(refusal));
        let is_left = refused.is_empty() || order.retain_units(|unit| !refused.contains_key(unit));
        let resolved = is_left.then(|| order.resolve(self.simulation.world())).transpose()?;
        refused.into_values().for_each(|event| self.apply(Input::notice(event)));
        let Some(resolved) = resolved else { return Ok(()) };
        self.orders.push_order(resolved);
        self.log_input(Input::Order(order));
        Ok(())
    }

    /// Plays one tick and returns its events. Once the match is over, it does nothing.
    pub fn step(&mut self) -> Vec<Event> {
        let recorded = self.apply_playback();
        let events = self.play_tick(recorded);
        self.feed.with_explanations(events)
    }

    /// Plays one tick as [`step`](Self::step) does, and again from a snapshot restored into a fresh
    /// VM. It is an [`Error::Diverged`] if the two differ.
    pub fn step_checked(&mut self) -> Result<Vec<Event>, Error> {
        let recorded = self.apply_playback();
        let _locale = quarrel_lua::PlainLocale::enter();
        let twin = sync_test::play_restored(
            self.world(),
            &self.orders,
            &mut ScriptRecorder::new(&mut self.content().vm()?, recorded.clone()),
            self.feed.subscription(),
        )?;
        let announced = self.feed.pending().len();
        let events = self.play_tick(recorded);
        twin.compare(self.world(), &events[announced..])?;
        Ok(self.feed.with_explanations(events))
    }

    /// Carries the match over to other content. On any error it stays as it was. Either way, the
    /// next [`step`](Self::step) begins with a `reloaded` or a `reload_failed` event.
    ///
    /// Content with the same [hash](Content::hash) changes nothing, and runs no `migrate` hook. Nor
    /// does content in which only pictures and sounds differ.
    pub fn reload(&mut self, content: &Content) -> Result<(), Error> {
        let changes = content.changes_since(self.content());
        let mut hook_events = Vec::new();
        if content.plays_as(self.content()) {
            self.simulation.swap_assets(content);
        } else {
            let reloaded = self.change_world(|simulation| simulation.reload(content));
            hook_events = reloaded.inspect_err(|error| self.reload_failed(error))?;
            self.feed.forget_last();
        }
        self.feed.announce(Event::reloaded(self.tick(), content, changes));
        hook_events.into_iter().for_each(|event| self.feed.announce(event));
        self.log_input(Input::Reload(self.content().clone()));
        Ok(())
    }

    /// Reports content that did not load: the next [`step`](Self::step) begins with a
    /// `reload_failed` event. The match is otherwise untouched.
    pub fn reload_failed(&mut self, error: &Error) {
        self.apply(Input::notice(Event::reload_failed(self.tick(), error)));
    }

    /// Changes the match now. Its events come with the next tick's.
    pub(crate) fn intervene(&mut self, change: Intervention) -> Result<(), Error> {
        if self.is_over() {
            return Err(Error::Unknown("the match has ended".into()));
        }
        let events = self.change_world(|simulation| simulation.intervene(&change))?;
        self.feed.announce_to_audiences(events, self.simulation.world());
        self.log_input(Input::Intervention(change));
        Ok(())
    }

    /// Makes a change between two ticks. The waiting orders go through it by name, and any whose names
    /// it takes away are dropped.
    fn change_world<R>(&mut self, change: impl FnOnce(&mut Simulation) -> R) -> R {
        let waiting = Order::all_of(self.world(), &self.orders);
        self.drop_picture();
        let result = change(&mut self.simulation);
        self.orders.clear();
        self.orders
            .extend(waiting.iter().filter_map(|order| order.resolve(self.simulation.world()).ok()));
        result
    }

    /// Takes in an input, whether it is new or comes from a recording.
    pub(crate) fn apply(&mut self, input: Input) {
        match input {
            // A refusal shows as an event.
            Input::Reload(content) => _ = self.reload(&content),
            // Under edited rules, what it names may be gone.
            Input::Intervention(change) => _ = self.intervene(change),
            Input::Order(ref order) => {
                self.orders.extend(order.resolve(self.simulation.world()));
                self.log_input(input);
            }
            Input::Notice(ref fields) => {
                self.feed.announce(Event::from_fields(fields.clone()));
                self.log_input(input);
            }
        }
    }

    /// Plays one tick, whose script calls follow `recorded`. The events have no explanations yet.
    pub(crate) fn play_tick(&mut self, recorded: ScriptCalls) -> Vec<Event> {
        let (tick, was_over) = (self.tick().saturating_add(1), self.is_over());
        let recorded = (self.log.is_kept() || !recorded.is_empty()).then_some(recorded);
        self.simulation.explain(self.feed.explains());
        let forgotten = self.world().units.forgotten();
        let (wanted, events, packer) =
            (self.feed.subscription(), self.feed.begin_tick(), self.log.packer());
        let calls = self.simulation.step(&self.orders, recorded, wanted, events, packer);
        self.orders.clear();
        if self.world().units.forgotten() != forgotten {
            self.feed.forget_spawned(self.simulation.world());
        }
        let announced = self.feed.pending().len();
        let events = self.feed.end_tick(self.simulation.world());
        self.drop_picture();
        let touched = self.simulation.take_touched(self.log.is_recording());
        if !was_over {
            let (announced, touched) = (&events[..announced], touched.as_deref());
            let played = PlayedTick { tick, calls, announced, touched };
            self.log.end_tick(played, &self.simulation);
        }
        events
    }

    /// Adds their steps to the events that [`play_tick`](Self::play_tick) has just returned.
    pub(crate) fn with_explanations(&self, events: Vec<Event>) -> Vec<Event> {
        self.feed.with_explanations(events)
    }

    /// The orders for the next tick.
    pub(crate) fn waiting_orders(&self) -> &quarrel_sim::Batch {
        &self.orders
    }

    /// What is done through this is not recorded.
    pub(crate) fn simulation_mut(&mut self) -> &mut Simulation {
        &mut self.simulation
    }

    /// From now on, each tick first takes the inputs that a recording has for it.
    pub(crate) fn follow(&mut self, playback: Playback) {
        self.playback = Some(playback);
    }

    fn log_input(&mut self, input: Input) {
        if let Some(playback) = &mut self.playback
            && !matches!(input, Input::Notice(_))
        {
            playback.diverge();
        }
        if !self.is_over() {
            self.log.add(input);
        }
    }

    /// Takes in what the playback has for the next tick, and returns its recorded script calls.
    fn apply_playback(&mut self) -> ScriptCalls {
        // It is out of the match meanwhile, so that its own inputs do not count as a divergence.
        let Some(mut playback) = self.playback.take() else { return ScriptCalls::default() };
        let mut calls = ScriptCalls::default();
        if let Some(frame) = playback.next_frame(&self.simulation, &self.orders) {
            for input in frame.inputs {
                if let Some(input) = playback.adapt_input(input, &self.simulation) {
                    self.apply(input);
                }
            }
            calls = playback.adapt_calls(frame.calls, self.content());
        }
        self.playback = Some(playback);
        calls
    }
}
