//! The one door through which anything from outside reaches a match, and where it is recorded.

use std::mem::take;

use quarrel_sim::{EventKind, Subscription};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::history::History;
use crate::replay::{Playback, Recorder};
use crate::serving::Intervention;
use crate::tap::{Calls, Tap};
use crate::{Content, Error, Event, Match, Order};

/// Something that came from outside between two ticks. `C` is content, or its number in a file.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Input<C = Content> {
    Order(Order),
    Reload(C),
    Intervention(Intervention),
    /// An event that leaves the world as it is, such as `reload_failed`.
    Notice(Map<String, Value>),
}

impl<C> Input<C> {
    /// The same input, with its content in another form.
    pub(crate) fn convert<D, E>(self, to: impl FnOnce(C) -> Result<D, E>) -> Result<Input<D>, E> {
        Ok(match self {
            Self::Order(order) => Input::Order(order),
            Self::Reload(content) => Input::Reload(to(content)?),
            Self::Intervention(change) => Input::Intervention(change),
            Self::Notice(fields) => Input::Notice(fields),
        })
    }
}

/// Whoever listens at the door, or speaks through it.
#[derive(Default)]
pub(crate) struct Door {
    /// Since the last tick. Kept only while somebody listens.
    pub inputs: Vec<Input>,
    pub recorder: Option<Recorder>,
    pub recording_error: Option<Error>,
    pub history: Option<History>,
    pub playback: Option<Playback>,
}

impl Door {
    fn is_heard(&self) -> bool {
        self.recorder.is_some() || self.history.is_some()
    }
}

impl Match {
    /// Notes something that the match has taken in.
    pub(crate) fn admit(&mut self, input: Input) {
        if let Some(playback) = &mut self.door.playback {
            playback.faithful &= matches!(input, Input::Notice(_));
        }
        if self.door.is_heard() && !self.is_over() {
            self.door.inputs.push(input);
        }
    }

    /// Notes the reload, or the failure of one, that has just been announced.
    pub(crate) fn admit_reload(&mut self) {
        match self.between.last() {
            Some(event) if event.name() == "reload_failed" => {
                self.admit(Input::Notice(event.0.clone()));
            }
            _ => self.admit(Input::Reload(self.content.clone())),
        }
    }

    /// Takes in something that was noted before.
    pub(crate) fn repeat(&mut self, input: Input) {
        match &input {
            // A refusal shows as an event.
            Input::Reload(content) => return drop(self.reload(content)),
            // Under edited rules, what it names may be gone.
            Input::Intervention(change) => return drop(self.intervene(change.clone())),
            Input::Order(order) => self.orders.push(order.clone()),
            Input::Notice(fields) => self.between.push(Event(fields.clone())),
        }
        self.admit(input);
    }

    /// What waits for the next tick, for a listener that starts from the world as it now is.
    pub(crate) fn waiting(&self) -> Vec<Input> {
        let notices = self.between.iter().map(|event| Input::Notice(event.0.clone()));
        notices.chain(self.orders.iter().cloned().map(Input::Order)).collect()
    }

    /// Plays one tick, in which script calls go as `cues` says.
    pub(crate) fn play(&mut self, cues: Calls) -> Vec<Event> {
        let (tick, was_over) = (self.tick().saturating_add(1), self.is_over());
        let orders = self.resolved_orders();
        self.orders.clear();
        self.events.clear();
        self.prepare_explanations();
        let recording = self.door.recorder.is_some();
        let wanted = if recording { Subscription::ALL } else { self.subscription };
        let calls = if self.door.is_heard() || !cues.is_empty() {
            let mut tap = Tap::new(&mut self.vm, cues);
            self.world.step(orders, &mut tap, wanted, &mut self.events);
            tap.seen
        } else {
            self.world.step(orders, &mut self.vm, wanted, &mut self.events);
            Calls::default()
        };
        let earlier = self.between.len();
        let played = self.events.iter().map(|event| Event(event.to_json(&self.world)));
        let mut events: Vec<_> = self.between.drain(..).chain(played).collect();
        self.events.splice(..0, self.aside.drain(..));
        if self.door.is_heard() && !was_over {
            let inputs = take(&mut self.door.inputs);
            self.record_tick(tick, &inputs, &calls, &events);
            if let Some(history) = &mut self.door.history {
                history.add(inputs, calls, &self.content, &self.world);
            }
        }
        if wanted != self.subscription {
            let subscription = self.subscription;
            let is_wanted = |name: &str| subscription.has(EventKind::of(name));
            self.events.retain(|event| is_wanted(&event.name));
            events.extract_if(earlier.., |event| !is_wanted(event.name())).for_each(drop);
        }
        events
    }
}
