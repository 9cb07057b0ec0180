//! Playing on from a replay or a save, as it was or under edited rules.

use std::collections::BTreeMap;
use std::sync::Arc;

use quarrel_packs::Sources;
use serde::de::IgnoredAny;

use super::Replay;
use super::edits::Overlay;
use super::read::load;
use super::stored::Frame;
use crate::door::Input;
use crate::tap::Calls;
use crate::{Error, Loader, Match};

/// How to play on. By default: from the last tick held, exactly as straight play would have gone.
#[derive(Clone, Debug, Default)]
pub struct Resume {
    from: Option<u32>,
    ticks: Option<u32>,
    orders: Orders,
    packs: Option<Loader>,
    current: Option<Loader>,
}

/// What a resumed match takes from the rest of its recording.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Orders {
    /// Outside orders and reloads. Brains think for themselves.
    #[default]
    Outside,
    /// Those, and the orders of scripted brains, which are not called until the recording runs out.
    Recorded,
    /// Nothing.
    Live,
}

impl Resume {
    /// Starts just after this tick.
    pub fn from_tick(self, tick: impl Into<Option<u32>>) -> Self {
        Self { from: tick.into(), ..self }
    }

    /// Ends after this tick, or sooner by the rules.
    pub fn with_ticks(self, ticks: impl Into<Option<u32>>) -> Self {
        Self { ticks: ticks.into(), ..self }
    }

    /// Chooses what comes from the recording.
    pub fn with_orders(self, orders: Orders) -> Self {
        Self { orders, ..self }
    }

    /// Adds the loader's own packs, each in place of any stored pack of its name, and its settings.
    /// They stay over the recording's later reloads too.
    pub fn with_packs(self, loader: Loader) -> Self {
        Self { packs: Some(loader), ..self }
    }

    /// Takes every pack as [`Loader::load_again`] finds it, and skips the recording's later reloads.
    pub fn with_current(self, loader: Loader) -> Self {
        Self { current: Some(loader), ..self }
    }
}

/// The rest of a recording, which a resumed match follows.
#[derive(Clone)]
pub(crate) struct Playback {
    frames: Arc<BTreeMap<u32, Frame>>,
    /// `None` if reloads are skipped.
    sets: Option<Vec<Arc<Sources>>>,
    overlay: Option<Overlay>,
    /// Nothing has set the match on another course, so its script calls are the recorded ones.
    pub faithful: bool,
}

impl Replay {
    /// A match that plays on from here. If it had ended only because its host cut it short of the
    /// scenario's length, it goes on to that length. Edited rules arrive by [`Match::reload`], and
    /// it is an error if they cannot.
    pub fn resume(&self, how: Resume) -> Result<Match, Error> {
        let tick = how.from.unwrap_or(*self.ticks().end());
        let mut game = self.seek(tick)?;
        let mut edited = how.current.as_ref().map(|l| l.load_again(&game.content)).transpose()?;
        let sources = edited.as_ref().unwrap_or(&game.content).sources();
        let overlay = how.packs.map(|loader| Overlay::read(&loader, sources)).transpose()?;
        if let Some(overlay) = &overlay {
            edited = Some(load(&overlay.over(sources), game.content.limits())?);
        }
        let content = edited.as_ref().unwrap_or(&game.content);
        let usual = content.scenario().ticks.unwrap_or(content.rules().game.ticks);
        let length = how.ticks.or(game.is_over().then_some(usual));
        // Before the reload, since only a match in progress can be carried over.
        length.inspect(|&length| game.world.set_length(length));
        if let Some(content) = edited.as_ref().filter(|_| !game.is_over()) {
            game.reload(content)?;
            length.inspect(|&length| game.world.set_length(length));
        }
        if how.orders == Orders::Live {
            return Ok(game);
        }
        let mut frames = BTreeMap::new();
        for frame in self.frames::<IgnoredAny>(tick) {
            let (Frame { tick, inputs, mut calls, .. }, _) = frame?;
            calls.dictated |= how.orders == Orders::Recorded;
            if !calls.dictated {
                calls.thoughts.clear();
            }
            if !inputs.is_empty() || !calls.is_empty() {
                frames.insert(tick, Frame { tick, inputs, calls, hash: None });
            }
        }
        let sets = how.current.is_none().then(|| self.sets.clone());
        let faithful = edited.is_none() && how.orders == Orders::Outside;
        game.door.playback = Some(Playback { frames: frames.into(), sets, overlay, faithful });
        Ok(game)
    }
}

impl Match {
    /// Takes in what the recording has for the next tick, and returns how script calls are to go.
    pub(crate) fn follow_recording(&mut self) -> Calls {
        let Some(mut playback) = self.door.playback.take() else { return Calls::default() };
        let next = playback.frames.get(&self.tick().saturating_add(1));
        let Some(Frame { inputs, mut calls, .. }) = next.filter(|_| !self.is_over()).cloned()
        else {
            self.door.playback = Some(playback);
            return Calls::default();
        };
        let ordered: Vec<_> = self.orders.iter().map(|order| order.unit().to_owned()).collect();
        for input in inputs {
            match (input, &playback.sets) {
                // The host's own orders for a unit outrank the recorded ones.
                (Input::Order(order), _) if ordered.iter().any(|unit| unit == order.unit()) => {}
                (Input::Order(order), _) if playback.faithful => self.repeat(Input::Order(order)),
                (Input::Order(order), _) => {
                    self.repeat(Input::Order(order.renamed(&self.world, self.content.renames())));
                }
                (Input::Intervention(change), _) => self.repeat(Input::Intervention(change)),
                (_, None) => {}
                (Input::Notice(fields), _) => self.repeat(Input::Notice(fields)),
                (Input::Reload(set), Some(sets)) => {
                    let edited = playback.overlay.as_ref().map(|overlay| overlay.over(&sets[set]));
                    let content =
                        load(edited.as_ref().unwrap_or(&sets[set]), self.content.limits());
                    match content {
                        Ok(content) => self.repeat(Input::Reload(content)),
                        Err(error) => {
                            self.reload_failed(&error);
                            playback.faithful = false;
                        }
                    }
                }
            }
        }
        if !playback.faithful {
            calls.faults.clear();
            calls.rename(self.content.renames());
        }
        self.door.playback = Some(playback);
        calls
    }
}
