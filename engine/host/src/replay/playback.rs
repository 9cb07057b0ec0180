//! The rest of a recording, which a resumed match follows.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use quarrel_packs::Sources;
use quarrel_sim::Batch;

use super::ScriptCalls;
use super::overlay::Overlay;
use super::sets::load;
use super::stored::Frame;
use crate::game::input_log::Input;
use crate::game::simulation::Simulation;
use crate::{Content, Event};

#[derive(Clone)]
pub(crate) struct Playback {
    /// By tick. A tick with nothing to repeat has none.
    frames: Arc<BTreeMap<u32, Frame>>,
    /// The sources that recorded reloads refer to, by number. `None` if reloads are skipped.
    sets: Option<BTreeMap<usize, Arc<Sources>>>,
    overlay: Option<Overlay>,
    /// The match has had inputs or rules that the recording had not, so its script calls may no
    /// longer be the recorded ones.
    diverged: bool,
}

impl Playback {
    pub(super) fn new(
        frames: BTreeMap<u32, Frame>,
        sets: Option<BTreeMap<usize, Arc<Sources>>>,
        overlay: Option<Overlay>,
    ) -> Self {
        Self { frames: frames.into(), sets, overlay, diverged: false }
    }

    /// Notes that the match has left the recorded course.
    pub fn diverge(&mut self) {
        self.diverged = true;
    }

    /// What was recorded for the next tick, less the orders for units that have one in `own_orders`.
    pub fn next_frame(&self, simulation: &Simulation, own_orders: &Batch) -> Option<Frame> {
        if simulation.is_over() {
            return None;
        }
        let mut frame = self.frames.get(&simulation.world().tick().saturating_add(1))?.clone();
        let world = simulation.world();
        let ordered = BTreeSet::from_iter(
            own_orders
                .orders(world)
                .flat_map(|order| Vec::from_iter(order.units()))
                .map(|id| world.name_of(id)),
        );
        frame.inputs.retain_mut(|input| match input {
            Input::Order(order) => order.retain_units(|unit| !ordered.contains(unit)),
            _ => true,
        });
        Some(frame)
    }

    /// A recorded input as the match should now take it, or `None` if it is skipped.
    pub fn adapt_input(&mut self, input: Input<usize>, simulation: &Simulation) -> Option<Input> {
        let (world, content) = (simulation.world(), simulation.content());
        match input {
            Input::Order(order) if self.diverged => {
                Some(Input::Order(order.renamed(world, content.renames())))
            }
            Input::Order(order) => Some(Input::Order(order)),
            Input::Intervention(change) => Some(Input::Intervention(change)),
            Input::Notice(fields) => self.sets.is_some().then_some(Input::Notice(fields)),
            Input::Reload(set) => {
                let stored = self.sets.as_ref()?.get(&set)?;
                let edited = self.overlay.as_ref().map(|overlay| overlay.over(stored));
                match load(edited.as_ref().unwrap_or(stored), content.limits()) {
                    Ok(content) => Some(Input::Reload(content)),
                    Err(error) => {
                        self.diverge();
                        Some(Input::notice(Event::reload_failed(world.tick(), &error)))
                    }
                }
            }
        }
    }

    /// Recorded script calls, as they apply under `content`.
    pub fn adapt_calls(&self, mut calls: ScriptCalls, content: &Content) -> ScriptCalls {
        if self.diverged {
            calls.forget_faults();
            calls.rename(content.renames());
        }
        calls
    }
}
