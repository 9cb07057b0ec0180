//! The one place where everything that reaches a match from outside is recorded.

use std::io::{self, Write};
use std::mem::take;

use quarrel_sim::events::packing::Packer;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::history::History;
use super::simulation::Simulation;
use crate::replay::{Recorder, ScriptCalls};
use crate::seats::Intervention;
use crate::{Content, Error, Event, Order};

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
    pub(crate) fn notice(event: Event) -> Self {
        Self::Notice(event.into_fields())
    }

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

/// What a tick has produced, for those that keep it.
pub(crate) struct PlayedTick<'a> {
    pub tick: u32,
    pub calls: ScriptCalls,
    /// The events that waited for it. Its own are in the recording's packer.
    pub announced: &'a [Event],
    /// The units that it may have changed. Unknown if a reload has replaced the world.
    pub touched: Option<&'a [quarrel_sim::UnitId]>,
}

/// Corrects the first tick's inputs for a recording or a history that starts between two ticks.
///
/// It starts from the world as it is, in which earlier reloads and interventions have already taken
/// effect. So it must skip what the log held by then, and take only what was still waiting.
#[derive(Clone, Default)]
pub(crate) struct Backlog {
    waiting: Vec<Input>,
    skipped: usize,
}

impl Backlog {
    /// The inputs to keep for a tick, given those in the log. Only the first call changes them.
    pub fn correct(&mut self, logged: &[Input]) -> Vec<Input> {
        let Self { mut waiting, skipped } = take(self);
        waiting.extend(logged.iter().skip(skipped).cloned());
        waiting
    }

    /// How many inputs [`correct`](Self::correct) would give for so many.
    pub fn corrected_count(&self, logged: usize) -> usize {
        self.waiting.len() + logged.saturating_sub(self.skipped)
    }
}

/// Collects the inputs of each tick, and hands them to the recording and the history.
#[derive(Default)]
pub(super) struct InputLog {
    /// Since the last tick. Kept only while there is a recording or a history.
    inputs: Vec<Input>,
    recorder: Option<Recorder>,
    recording_error: Option<Error>,
    history: Option<History>,
}

impl InputLog {
    pub fn is_recording(&self) -> bool {
        self.recorder.is_some()
    }

    /// Whether there is a recording or a history.
    pub fn is_kept(&self) -> bool {
        self.is_recording() || self.history.is_some()
    }

    /// Where the coming tick is to put its events, if there is a recording.
    pub fn packer(&mut self) -> Option<&mut Packer> {
        self.recorder.as_mut().map(Recorder::packer)
    }

    /// Keeps a batch whole. If it returns false, the orders must be [added](Self::add) one by one.
    pub fn add_batch(&mut self, batch: &quarrel_sim::Batch, simulation: &Simulation) -> bool {
        let (logged, world) = (self.inputs.len(), simulation.world());
        self.history.is_none()
            && self.recorder.as_mut().is_none_or(|it| it.add_batch(batch, logged, world))
    }

    pub fn add(&mut self, input: Input) {
        if let (Input::Reload(_), Some(packer)) = (&input, self.packer()) {
            packer.glossary.forget_ids();
        }
        if self.is_kept() {
            self.inputs.push(input);
        }
    }

    /// Keeps the tick that has led to `simulation`.
    pub fn end_tick(&mut self, played: PlayedTick<'_>, simulation: &Simulation) {
        let inputs = take(&mut self.inputs);
        if let Some(recorder) = &mut self.recorder {
            if let Err(error) = recorder.write_tick(&inputs, &played, simulation.world()) {
                self.fail_recording(&error, simulation);
            } else if simulation.is_over() {
                self.stop_recording(simulation);
            }
        }
        if let Some(history) = &mut self.history {
            history.add(&inputs, played.calls, simulation);
        }
    }

    /// A copy with the history, and without the recording.
    pub fn fork(&self) -> Self {
        let inputs = if self.history.is_some() { self.inputs.clone() } else { Vec::new() };
        Self { inputs, history: self.history.clone(), ..Self::default() }
    }

    /// Starts a history of `ticks`, or ends it for 0. `waiting` is for the next tick.
    pub fn keep_history(&mut self, ticks: u32, simulation: &Simulation, waiting: Vec<Input>) {
        self.history = (ticks > 0).then(|| History::new(ticks, simulation, self.backlog(waiting)));
    }

    pub fn history(&self) -> Option<&History> {
        self.history.as_ref()
    }

    /// Forgets everything that came after `tick`.
    pub fn truncate(&mut self, tick: u32) {
        self.inputs.clear();
        if let Some(history) = &mut self.history {
            history.truncate(tick);
        }
    }

    /// Replaces any recording in progress. `waiting` is for the next tick.
    pub fn record(
        &mut self,
        out: Box<dyn Write + Send>,
        simulation: &Simulation,
        waiting: Vec<Input>,
    ) {
        self.stop_recording(simulation);
        match Recorder::start(out, simulation, self.backlog(waiting)) {
            Ok(recorder) => self.recorder = Some(recorder),
            Err(error) => self.fail_recording(&error, simulation),
        }
        if simulation.is_over() {
            self.stop_recording(simulation);
        }
    }

    pub fn stop_recording(&mut self, simulation: &Simulation) {
        let Some(mut recorder) = self.recorder.take() else { return };
        // What has changed the world since the last tick is no part of the recording, so such a
        // world cannot be its last snapshot.
        let changes = |input: &Input| matches!(input, Input::Reload(_) | Input::Intervention(_));
        let changed = self.inputs.iter().any(changes);
        let finished = if changed { recorder.close() } else { recorder.finish(simulation.world()) };
        if let Err(error) = finished {
            self.fail_recording(&error, simulation);
        }
    }

    pub fn flush_recording(&mut self, simulation: &Simulation) {
        if let Some(recorder) = &mut self.recorder
            && let Err(error) = recorder.flush()
        {
            self.fail_recording(&error, simulation);
        }
    }

    pub fn flush_only_on_demand(&mut self) {
        self.recorder.iter_mut().for_each(Recorder::flush_only_on_demand);
    }

    pub fn take_recording_error(&mut self) -> Option<Error> {
        self.recording_error.take()
    }

    fn backlog(&self, waiting: Vec<Input>) -> Backlog {
        Backlog { waiting, skipped: self.inputs.len() }
    }

    fn fail_recording(&mut self, error: &io::Error, simulation: &Simulation) {
        let tick = simulation.world().tick();
        let message = format!("the recording stopped on tick {tick}: {error}");
        self.recorder = None;
        self.recording_error = Some(Error::Stored(message));
    }
}
