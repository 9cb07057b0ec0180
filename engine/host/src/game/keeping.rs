//! The methods of [`Match`] that store or copy it: recordings, saves, forks and rewinding.

use std::io::Write;
use std::path::Path;

use super::history::{KeptTick, Segment};
use super::input_log::Input;
use crate::output::{Output, OutputError};
use crate::{Error, Match, Order, replay};

impl Match {
    /// Records the match from here on, as a [`Replay`](crate::Replay), in place of any recording in
    /// progress. The recording ends with the match. If a write fails, only the recording stops: see
    /// [`take_recording_error`](Self::take_recording_error).
    pub fn record(&mut self, out: impl Write + Send + 'static) {
        self.simulation.take_touched(true);
        self.log.record(Box::new(out), &self.simulation, self.waiting_inputs());
    }

    /// Ends the recording after the last tick played, so that it does not read as cut short.
    pub fn stop_recording(&mut self) {
        self.log.stop_recording(&self.simulation);
    }

    /// Why the recording has stopped early, once.
    pub fn take_recording_error(&mut self) -> Option<Error> {
        self.log.take_recording_error()
    }

    /// Writes the match as of its last tick, with its sources, for [`Replay`](crate::Replay) to
    /// open and resume. Whatever happens, `path` holds either its old contents or the whole save.
    /// It is an error if `path` holds anything but a save.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let saved =
            Output::claim(path.as_ref(), &replay::SAVE, []).and_then(|it| self.save_to(&it));
        saved.map_err(|error| Error::Stored(error.to_string()))
    }

    pub(crate) fn save_to(&self, output: &Output) -> Result<(), OutputError> {
        replay::save(&self.simulation, output)
    }

    /// A copy that plays on by itself, with this one's waiting orders and history. It is not recorded.
    pub fn fork(&self) -> Result<Self, Error> {
        Ok(Self {
            simulation: self.simulation.checkpoint().into_simulation()?,
            orders: self.orders.clone(),
            feed: self.feed.clone(),
            log: self.log.fork(),
            playback: self.playback.clone(),
            picture: self.picture.clone(),
        })
    }

    /// From now on, keeps enough to [`rewind`](Self::rewind) by this many ticks. 0 keeps nothing.
    pub fn keep_history(&mut self, ticks: u32) {
        self.log.keep_history(ticks, &self.simulation, self.waiting_inputs());
    }

    /// Goes back to just after `tick`, under the content that it had then. Later orders and reloads
    /// are forgotten. A recording only goes forward, so [`fork`](Self::fork) a recorded match first.
    pub fn rewind(&mut self, tick: u32) -> Result<(), Error> {
        let refusal = |why: &str| Error::Unknown(format!("cannot rewind to tick {tick}: {why}"));
        if self.log.is_recording() {
            return Err(refusal("the match is being recorded"));
        }
        let history = self.log.history().ok_or_else(|| refusal("no history is kept"))?;
        let (first, last) = (history.first_tick(), self.tick());
        let segment = if tick <= last { history.leading_to(tick) } else { None };
        let Some(Segment { start, ticks }) = segment else {
            return Err(refusal(&format!("the history covers ticks {first} to {last}")));
        };
        let mut past = Self::from_simulation(start.into_simulation()?);
        past.feed = self.feed.emptied();
        for KeptTick { inputs, calls } in ticks {
            inputs.into_iter().for_each(|input| past.apply(input));
            past.play_tick(calls);
        }
        (self.simulation, self.orders, self.feed) = (past.simulation, past.orders, past.feed);
        self.log.truncate(tick);
        Ok(())
    }

    /// Starts again with the same content, VM and subscription. A recording ends, and history is dropped.
    pub(crate) fn restart(&mut self, options: &crate::Options) {
        self.stop_recording();
        self.simulation.restart(options);
        self.orders.clear();
        (self.feed, self.log) = (self.feed.emptied(), Default::default());
        (self.playback, self.picture) = (None, None);
    }

    /// A match with the same content and VM, and another world.
    pub(crate) fn with_world(self, world: quarrel_sim::World) -> Self {
        Self::from_simulation(self.simulation.with_world(world))
    }

    /// Until the match changes, it is shown with this picture.
    pub(crate) fn with_picture(self, picture: replay::Picture) -> Self {
        Self { picture: Some(picture.into()), ..self }
    }

    /// Returns whether it had one.
    pub(crate) fn drop_picture(&mut self) -> bool {
        self.picture.take().is_some()
    }

    /// Writes out the ticks that the recording still holds back.
    pub(crate) fn flush_recording(&mut self) {
        self.log.flush_recording(&self.simulation);
    }

    /// From now on, the recording holds ticks back however long they have waited.
    pub(crate) fn flush_only_on_demand(&mut self) {
        self.log.flush_only_on_demand();
    }

    /// The events and orders that wait for the next tick.
    fn waiting_inputs(&self) -> Vec<Input> {
        let notices = self.feed.pending().iter().cloned().map(Input::notice);
        notices
            .chain(Order::all_of(self.world(), &self.orders).into_iter().map(Input::Order))
            .collect()
    }
}
