//! A bounded history of a match, for rewinding it.

use std::collections::VecDeque;

use super::input_log::{Backlog, Input};
use super::simulation::{Checkpoint, Simulation};
use crate::replay::ScriptCalls;

/// A history holds about this many copies of the world, however far back it reaches.
const COPIES: u32 = 8;

#[derive(Clone)]
pub(super) struct History {
    /// How many ticks back it must reach.
    reach: u32,
    /// Oldest first. Never empty.
    segments: VecDeque<Segment>,
    backlog: Backlog,
}

/// A copy of the world, and the ticks that were played after it.
#[derive(Clone)]
pub(super) struct Segment {
    pub start: Checkpoint,
    pub ticks: Vec<KeptTick>,
}

/// All that is needed to play a tick again.
#[derive(Clone)]
pub(super) struct KeptTick {
    pub inputs: Vec<Input>,
    pub calls: ScriptCalls,
}

impl Segment {
    fn new(simulation: &Simulation) -> Self {
        Self { start: simulation.checkpoint(), ticks: Vec::new() }
    }
}

impl History {
    pub fn new(reach: u32, simulation: &Simulation, backlog: Backlog) -> Self {
        Self { reach, segments: [Segment::new(simulation)].into(), backlog }
    }

    /// Keeps the tick that has led to `simulation`.
    pub fn add(&mut self, logged: &[Input], calls: ScriptCalls, simulation: &Simulation) {
        let Some(last) = self.segments.back_mut() else { return };
        last.ticks.push(KeptTick { inputs: self.backlog.correct(logged), calls });
        if last.ticks.len() >= (self.reach / COPIES).max(1) as usize {
            self.segments.push_back(Segment::new(simulation));
        }
        let oldest = simulation.world().tick().saturating_sub(self.reach);
        while self.segments.get(1).is_some_and(|next| next.start.tick() <= oldest) {
            self.segments.pop_front();
        }
    }

    /// The earliest tick that it can go back to.
    pub fn first_tick(&self) -> u32 {
        self.segments[0].start.tick()
    }

    /// The last copy of the world from `tick` or before, with the ticks that lead from it to `tick`.
    pub fn leading_to(&self, tick: u32) -> Option<Segment> {
        let Segment { start, ticks } = self.segments.iter().rfind(|it| it.start.tick() <= tick)?;
        let ticks = ticks.iter().take((tick - start.tick()) as usize).cloned().collect();
        Some(Segment { start: start.clone(), ticks })
    }

    /// Forgets everything after `tick`, which must not be before [`first_tick`](Self::first_tick).
    pub fn truncate(&mut self, tick: u32) {
        self.segments.retain(|segment| segment.start.tick() <= tick);
        if let Some(last) = self.segments.back_mut() {
            last.ticks.truncate((tick - last.start.tick()) as usize);
        }
        self.backlog = Backlog::default();
    }
}
