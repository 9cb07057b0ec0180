//! The events that a match reports: which kinds, whether they are explained, and those that are
//! waiting for the next tick.

use std::cell::{RefCell, RefMut};
use std::collections::BTreeMap;

use quarrel_sim::perception::Numbering;
use quarrel_sim::{Subscription, TeamId, World};

use crate::Event;

#[derive(Clone)]
pub(super) struct EventFeed {
    subscription: Subscription,
    explains: bool,
    /// What has happened since the last tick, to be reported with the next.
    pending: Vec<Event>,
    /// Those of `pending` that have an audience, and so can be shown to a team.
    pending_with_audience: Vec<quarrel_sim::Event>,
    /// The events of the last tick that have an audience.
    last: Vec<quarrel_sim::Event>,
    /// What each team has been told that uses, shots and areas are called.
    numberings: RefCell<BTreeMap<TeamId, Numbering>>,
}

impl EventFeed {
    pub fn new() -> Self {
        Self {
            subscription: Subscription::ALL,
            explains: false,
            pending: Vec::new(),
            pending_with_audience: Vec::new(),
            last: Vec::new(),
            numberings: RefCell::default(),
        }
    }

    /// An empty feed with the same settings.
    pub fn emptied(&self) -> Self {
        Self { subscription: self.subscription, explains: self.explains, ..Self::new() }
    }

    pub fn subscribe(&mut self, subscription: Subscription) {
        self.subscription = subscription;
    }

    pub fn subscription(&self) -> Subscription {
        self.subscription
    }

    pub fn explain(&mut self, on: bool) {
        self.explains = on;
    }

    pub fn explains(&self) -> bool {
        self.explains
    }

    pub fn pending(&self) -> &[Event] {
        &self.pending
    }

    pub fn last(&self) -> &[quarrel_sim::Event] {
        &self.last
    }

    pub fn numberings(&self) -> RefMut<'_, BTreeMap<TeamId, Numbering>> {
        self.numberings.borrow_mut()
    }

    /// Reports an event with the next tick's, but to no team.
    pub fn announce(&mut self, event: Event) {
        self.pending.push(event);
    }

    /// Reports events with the next tick's, to their audiences as well.
    pub fn announce_to_audiences(&mut self, events: Vec<quarrel_sim::Event>, world: &World) {
        self.pending.extend(events.iter().map(|event| Event::of(event, world)));
        self.pending_with_audience.extend(events);
    }

    /// Drops the last tick's events, whose ids mean nothing under reloaded rules.
    pub fn forget_last(&mut self) {
        self.last.clear();
    }

    /// Keeps from the teams those pending events whose ids may have come to mean other units.
    pub fn forget_spawned(&mut self, world: &World) {
        self.pending_with_audience.retain(|event| event.names_only_placed(world));
    }

    /// The empty list that a tick is to put its events in.
    pub fn begin_tick(&mut self) -> &mut Vec<quarrel_sim::Event> {
        self.last.clear();
        &mut self.last
    }

    /// The events that were pending, followed by the tick's own.
    pub fn end_tick(&mut self, world: &World) -> Vec<Event> {
        let played = self.last.iter().map(|event| Event::of(event, world));
        let events = self.pending.drain(..).chain(played).collect();
        self.last.splice(..0, self.pending_with_audience.drain(..));
        events
    }

    /// Adds the field `why` to those of the last tick's events that have steps. The tick's own
    /// events come last in both lists, so they are paired from the end.
    pub fn with_explanations(&self, mut events: Vec<Event>) -> Vec<Event> {
        for (event, played) in events.iter_mut().rev().zip(self.last.iter().rev()) {
            if !played.why.is_empty() {
                event.explain(&played.why);
            }
        }
        events
    }
}
