//! Forking a match, and rewinding it through a bounded history.

use std::collections::VecDeque;

use quarrel_sim::World;

use crate::door::Input;
use crate::tap::Calls;
use crate::{Content, Error, Match};

/// A history holds about this many copies of the world, however far back it reaches.
const COPIES: u32 = 8;

#[derive(Clone)]
pub(crate) struct History {
    reach: u32,
    /// Oldest first. Never empty.
    stretches: VecDeque<Stretch>,
}

/// A world, and what came from outside on each of the ticks after it.
#[derive(Clone)]
struct Stretch {
    content: Content,
    world: World,
    ticks: Vec<(Vec<Input>, Calls)>,
    /// What was waiting when the history began. The door has not kept it.
    waiting: Vec<Input>,
    /// How many of the door's inputs came before the history began.
    skipped: usize,
}

impl Stretch {
    fn new(content: &Content, world: &World) -> Self {
        let (content, world) = (content.clone(), world.clone());
        Self { content, world, ticks: Vec::new(), waiting: Vec::new(), skipped: 0 }
    }
}

impl History {
    /// Keeps the tick that has led to `world`.
    pub fn add(&mut self, inputs: Vec<Input>, calls: Calls, content: &Content, world: &World) {
        let Some(last) = self.stretches.back_mut() else { return };
        let inputs = inputs.into_iter().skip(std::mem::take(&mut last.skipped));
        last.ticks.push((last.waiting.drain(..).chain(inputs).collect(), calls));
        if last.ticks.len() >= (self.reach / COPIES).max(1) as usize {
            self.stretches.push_back(Stretch::new(content, world));
        }
        let oldest = world.tick().saturating_sub(self.reach);
        while self.stretches.get(1).is_some_and(|next| next.world.tick() <= oldest) {
            self.stretches.pop_front();
        }
    }
}

impl Match {
    /// A copy that plays on by itself, with this one's waiting orders and history. It is not recorded.
    pub fn fork(&self) -> Result<Self, Error> {
        let mut fork = Self::around(&self.content, self.world.clone())?;
        (fork.seed, fork.subscription, fork.explains) =
            (self.seed, self.subscription, self.explains);
        (fork.orders, fork.between) = (self.orders.clone(), self.between.clone());
        (fork.aside, fork.events) = (self.aside.clone(), self.events.clone());
        fork.door.playback = self.door.playback.clone();
        fork.door.history = self.door.history.clone();
        if fork.door.history.is_some() {
            fork.door.inputs = self.door.inputs.clone();
        }
        Ok(fork)
    }

    /// From now on, keeps enough to [`rewind`](Self::rewind) by this many ticks. 0 keeps nothing.
    pub fn keep_history(&mut self, ticks: u32) {
        self.door.history = (ticks > 0).then(|| {
            let mut first = Stretch::new(&self.content, &self.world);
            (first.waiting, first.skipped) = (self.waiting(), self.door.inputs.len());
            History { reach: ticks, stretches: [first].into() }
        });
    }

    /// Goes back to just after `tick`, under the content that it had then. Later orders and reloads
    /// are forgotten. A recording only goes forward, so [`fork`](Self::fork) a recorded match first.
    pub fn rewind(&mut self, tick: u32) -> Result<(), Error> {
        let refusal = |why: &str| Error::Unknown(format!("cannot rewind to tick {tick}: {why}"));
        if self.door.recorder.is_some() {
            return Err(refusal("the match is being recorded"));
        }
        let history = self.door.history.as_ref().ok_or_else(|| refusal("no history is kept"))?;
        let found = history.stretches.iter().rposition(|stretch| stretch.world.tick() <= tick);
        let place = found.filter(|_| tick <= self.tick()).ok_or_else(|| {
            let first = history.stretches[0].world.tick();
            refusal(&format!("the history covers ticks {first} to {}", self.tick()))
        })?;
        let stretch = &history.stretches[place];
        let played = (tick - stretch.world.tick()) as usize;
        let mut past = Self::around(&stretch.content, stretch.world.clone())?;
        (past.seed, past.subscription, past.explains) =
            (self.seed, self.subscription, self.explains);
        for (inputs, calls) in stretch.ticks.iter().take(played).cloned() {
            inputs.into_iter().for_each(|input| past.repeat(input));
            past.play(calls);
        }
        let mut door = std::mem::take(&mut self.door);
        door.inputs.clear();
        if let Some(history) = &mut door.history {
            history.stretches.truncate(place + 1);
            let last = &mut history.stretches[place];
            last.ticks.truncate(played);
            (last.waiting, last.skipped) = (Vec::new(), 0);
        }
        *self = Self { door, ..past };
        Ok(())
    }
}
