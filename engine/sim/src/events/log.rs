//! Reporting events during a tick.

use std::collections::VecDeque;

use quarrel_rules::{Audience, Name, Rules};
use quarrel_space::Point;

use super::packing::Packer;
use super::{Event, EventData, EventKind, Subscription};
use crate::perception::Presence;
use crate::teams::Seat;
use crate::{ScriptValue, Step, Tick, UnitId, World, perception};

/// Where a tick's events go: to the host, to its recording, and to the systems that listen for them.
pub(crate) struct EventLog<'a> {
    for_host: &'a mut Vec<Event>,
    recording: Option<&'a mut Packer>,
    /// The kinds that the host wants; and those, with the ones that anything else does.
    subscribed: Subscription,
    wanted: Subscription,
    /// Events that systems have yet to hear, each with the depth of effects that it happened at.
    unheard: VecDeque<(Event, u32)>,
}

impl<'a> EventLog<'a> {
    pub fn new(
        for_host: &'a mut Vec<Event>,
        subscribed: Subscription,
        hooked: Subscription,
        recording: Option<&'a mut Packer>,
    ) -> Self {
        let wanted = if recording.is_some() { Subscription::ALL } else { subscribed.with(hooked) };
        Self { for_host, recording, subscribed, wanted, unheard: VecDeque::new() }
    }

    #[inline(always)]
    pub fn wants(&self, kind: EventKind) -> bool {
        self.wanted.has(kind)
    }

    #[inline(always)]
    pub fn has_unheard(&self) -> bool {
        !self.unheard.is_empty()
    }

    pub fn next_unheard(&mut self) -> Option<(Event, u32)> {
        self.unheard.pop_front()
    }

    /// Gives its steps to the event of this kind that has just been reported.
    pub fn explain_last(&mut self, kind: EventKind, steps: Vec<Step>) {
        if let Some(event) = self.last_for_host(kind) {
            event.why = steps;
        }
    }

    /// The event of this kind that has just been reported, if the host wants those.
    pub fn last_for_host(&mut self, kind: EventKind) -> Option<&mut Event> {
        self.for_host.last_mut().filter(|_| self.subscribed.has(kind))
    }
}

/// Reports an event about a unit, if anybody wants its kind. Its fields are not even worked out
/// otherwise. It happens where that unit is, unless `at` gives another place.
///
/// With `often`, the packing of this one kind is compiled in place.
macro_rules! emit {
    ($tick:expr, $about:expr, often at: $at:expr, $kind:ident $fields:tt) => {
        if $tick.events.wants($crate::EventKind::$kind) {
            let data = $crate::EventData::$kind $fields;
            $crate::events::report_in_place($tick, $about, $at, data, Vec::new());
        }
    };
    ($tick:expr, $about:expr, at: $at:expr, $kind:ident $fields:tt) => {
        if $tick.events.wants($crate::EventKind::$kind) {
            std::hint::cold_path();
            let data = $crate::EventData::$kind $fields;
            $crate::events::report($tick, $about, Some($at), data, Vec::new());
        }
    };
    ($tick:expr, $about:expr, $kind:ident $fields:tt) => {
        if $tick.events.wants($crate::EventKind::$kind) {
            std::hint::cold_path();
            let data = $crate::EventData::$kind $fields;
            $crate::events::report($tick, $about, None, data, Vec::new());
        }
    };
}
pub(crate) use emit;

/// Reports one of content's own events.
pub(crate) fn emit_custom(
    tick: &mut Tick<'_>,
    about: Option<UnitId>,
    name: &Name,
    fields: impl Iterator<Item = (Name, ScriptValue)>,
) {
    if tick.events.wants(EventKind::Custom) {
        report(tick, about, None, EventData::Custom { name: name.clone() }, fields.collect());
    }
}

#[inline(never)]
pub(crate) fn report(
    tick: &mut Tick<'_>,
    about: Option<UnitId>,
    at: Option<Point>,
    data: EventData,
    more: Vec<(Name, ScriptValue)>,
) {
    report_in_place(tick, about, at, data, more);
}

#[inline(always)]
pub(crate) fn report_in_place(
    tick: &mut Tick<'_>,
    about: Option<UnitId>,
    at: Option<Point>,
    data: EventData,
    more: Vec<(Name, ScriptValue)>,
) {
    if let Some(recording) = &mut tick.events.recording {
        recording.add(tick.world, &data, &more);
    }
    if tick.events.subscribed.with(tick.world.hooked).has(data.kind()) {
        tell_listeners(tick, about, at, data, more);
    }
}

#[inline(never)]
fn tell_listeners(
    tick: &mut Tick<'_>,
    about: Option<UnitId>,
    at: Option<Point>,
    data: EventData,
    more: Vec<(Name, ScriptValue)>,
) {
    let (kind, rules) = (data.kind(), tick.rules);
    let audience = audience_of(rules, kind, data.name());
    let at = at.or_else(|| about.map(|id| tick.world[id].at));
    let mut event = Event { about, at, ..Event::new(tick.world.tick(), data, more, audience) };
    if tick.world.hooked.has(kind) && rules.event_hooks.iter().any(|it| *it.0 == *event.data.name())
    {
        tick.events.unheard.push_back((event.clone(), tick.budget.depth()));
    }
    if tick.events.subscribed.has(kind) {
        event.cast = Presence::of_all(tick.world, &event);
        tick.events.for_host.push(event);
    }
}

fn audience_of(rules: &Rules, kind: EventKind, name: &str) -> Audience {
    let usual = match kind {
        EventKind::Refused | EventKind::Fault | EventKind::Log | EventKind::Selected => {
            Audience::Owner
        }
        EventKind::StatChanged | EventKind::ItemsChanged => Audience::Team,
        EventKind::Ended | EventKind::TurnStarted | EventKind::TurnEnded => Audience::All,
        _ => Audience::Seen,
    };
    rules.game.audiences.get(name).copied().unwrap_or(usual)
}

/// Whether a seat is in the audience of an event that a recording holds.
pub fn would_hear(
    world: &World,
    seat: Seat,
    name: &str,
    about: Option<UnitId>,
    at: Option<Point>,
) -> bool {
    let (tick, data) = (world.tick(), EventData::Custom { name: name.into() });
    let audience = audience_of(&world.rules, EventKind::of(name), name);
    let at = at.or_else(|| about.map(|id| world[id].at));
    if EventKind::of(name) == EventKind::TerrainChanged
        && audience == Audience::Seen
        && let Some(at) = at
    {
        return perception::sees_place(world, seat.team(world), at);
    }
    let event = Event { about, at, ..Event::new(tick, data, Vec::new(), audience) };
    perception::retell(world, seat, &event, &mut Default::default()).is_some()
}
