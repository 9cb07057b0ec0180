//! Playing on from a replay or a save, as it was or under edited rules.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::sync::Arc;

use quarrel_packs::Sources;

use super::Playback;
use super::Replay;
use super::body::ValueCount;
use super::overlay::Overlay;
use super::sets::{SetReader, load};
use super::stored::Frame;
use super::ticks::TickReader;
use crate::game::input_log::Input;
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

/// What an order that was packed counts as, among the values that a resumed match keeps.
const VALUES_PER_ORDER: u64 = 2;

/// Frames by tick, and sets of sources by number unless reloads are skipped.
type Rest = (BTreeMap<u32, Frame>, Option<BTreeMap<usize, Arc<Sources>>>);

impl Replay {
    /// A match that plays on from here. If it had ended only because its host cut it short of the
    /// scenario's length, it goes on to that length. Edited rules arrive by [`Match::reload`], and
    /// it is an error if they cannot. It starts from what [`seek`](Self::seek) gives.
    pub fn resume(&self, how: Resume) -> Result<Match, Error> {
        self.resume_with_note(how).map(|(game, _)| game)
    }

    /// Also gives a note for the user, if the match does not start from just the recorded world.
    pub(crate) fn resume_with_note(&self, how: Resume) -> Result<(Match, Option<String>), Error> {
        let tick = how.from.unwrap_or(*self.ticks().end());
        let mut game = self.seek(tick)?;
        let note = game.drop_picture().then(|| self.inexact_start(tick)).transpose()?;
        let mut edited = match &how.current {
            Some(loader) => Some(loader.load_again(game.content())?),
            None => None,
        };
        let sources = edited.as_ref().unwrap_or(game.content()).sources();
        let overlay = how.packs.map(|loader| Overlay::read(&loader, sources)).transpose()?;
        if let Some(overlay) = &overlay {
            edited = Some(load(&overlay.over(sources), game.content().limits())?);
        }
        let content = edited.as_ref().unwrap_or(game.content());
        let usual = content.rules().game.length_of(content.scenario());
        let length = how.ticks.or(game.is_over().then_some(usual));
        // Before the reload, since only a match in progress can be carried over.
        if let Some(length) = length {
            game.simulation_mut().set_length(length);
        }
        if let Some(content) = edited.as_ref().filter(|_| !game.is_over()) {
            game.reload(content)?;
            if let Some(length) = length {
                game.simulation_mut().set_length(length);
            }
        }
        if how.orders == Orders::Live {
            return Ok((game, note));
        }
        let (frames, sets) = self.rest_after(tick, how.orders, how.current.is_none())?;
        let mut playback = Playback::new(frames, sets, overlay);
        if edited.is_some() || how.orders != Orders::Outside || note.is_some() {
            playback.diverge();
        }
        game.follow(playback);
        Ok((game, note))
    }

    /// The later ticks that have anything to repeat, and the sources that they reload.
    fn rest_after(&self, tick: u32, orders: Orders, reloads: bool) -> Result<Rest, Error> {
        let (file, all_sets) = (self.file(), &self.index().sets);
        let (mut frames, mut sets, mut kept) =
            (BTreeMap::new(), BTreeMap::new(), ValueCount::from(file));
        let mut reader = TickReader::after_tick(self, tick)?;
        let mut set_reader = SetReader::keeping_all();
        while reader.advance(self)? {
            let Frame { tick, inputs, mut calls, .. } = reader.frame()?;
            let values = reader.frame_values()?.max(VALUES_PER_ORDER * inputs.len() as u64);
            for input in inputs.iter().filter(|_| reloads) {
                if let &Input::Reload(set) = input
                    && let Entry::Vacant(place) = sets.entry(set)
                {
                    place.insert(set_reader.read(file, all_sets, set)?.into());
                    let head = &all_sets[set].head;
                    kept.add(file.body(head)?.count_at(0)?, head)?;
                }
            }
            calls.replace_brains(orders == Orders::Recorded);
            if !inputs.is_empty() || !calls.is_empty() {
                kept.add(values, &reader.body().head)?;
                frames.insert(tick, Frame { tick, inputs, calls, ..Frame::default() });
            }
        }
        Ok((frames, reloads.then_some(sets)))
    }

    fn inexact_start(&self, tick: u32) -> Result<String, Error> {
        let whole = self.snapshot_before(tick)?.head.tick;
        Ok(format!(
            "the match was recorded by another simulation, and the last tick before {tick} that it \
             holds whole is {whole}. Units start as they were on tick {tick}, but shots, areas, \
             timers and script state are as this simulation plays them from tick {whole}"
        ))
    }
}
