//! Writing replays and saves.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::time::{Duration, Instant};

use quarrel_sim::World;

use super::drawing::Tracker;
use super::stored::{Bytes, Frame, Header, StoredSources, TextNumbers};
use super::{SIMULATION_VERSION, chunk};
use crate::Content;
use crate::game::input_log::{Backlog, Input, PlayedTick};
use crate::game::simulation::Simulation;
use crate::output::{Output, OutputError};

/// Ticks are written out once they fill this many bytes, or have waited this long.
const FLUSH_BYTES: usize = 256 << 10;
const FLUSH_INTERVAL: Duration = Duration::from_millis(200);
/// A snapshot is due after this many ticks, if those take more bytes than the last snapshot did.
const FEWEST_SNAPSHOT_TICKS: u32 = 256;
/// It is due after this many in any case.
pub(super) const MOST_SNAPSHOT_TICKS: u32 = 4096;
/// A world is hashed about this many bytes a tick, so a small one after every tick.
const HASHED_BYTES: usize = 16 << 10;
pub(super) const RAREST_HASH: u32 = 64;
/// A smaller chunk of ticks is as quick to search as a list of its kinds of event would be.
const LISTED_BYTES: usize = 16 << 10;

pub(crate) struct Recorder {
    out: chunk::Writer,
    /// A save has none.
    tracker: Option<Tracker>,
    written: TextNumbers,
    /// How many sets of sources have been written. The last is the one in play.
    sets: usize,
    backlog: Backlog,
    /// Ticks that are not written yet, and the last of them.
    pending: Vec<u8>,
    tick: u32,
    /// The kinds of event in those ticks.
    kinds: BTreeSet<String>,
    /// The last tick that is written.
    written_tick: u32,
    flushed: Instant,
    snapshot_tick: u32,
    snapshot_bytes: usize,
    bytes_since_snapshot: usize,
}

impl Recorder {
    /// Starts a replay from the world as it is.
    pub fn start(
        out: Box<dyn Write + Send>,
        simulation: &Simulation,
        backlog: Backlog,
    ) -> io::Result<Self> {
        let mut recorder = Self::open(out, simulation, false)?;
        (recorder.backlog, recorder.tracker) = (backlog, Some(Tracker::new(simulation.world())));
        Ok(recorder)
    }

    fn open(out: Box<dyn Write + Send>, simulation: &Simulation, save: bool) -> io::Result<Self> {
        let world = simulation.world();
        let mut recorder = Self {
            out: chunk::Writer::new(out)?,
            tracker: None,
            written: TextNumbers::new(),
            sets: 0,
            backlog: Backlog::default(),
            pending: Vec::new(),
            tick: world.tick(),
            kinds: BTreeSet::new(),
            written_tick: world.tick(),
            flushed: Instant::now(),
            snapshot_tick: 0,
            snapshot_bytes: 0,
            bytes_since_snapshot: 0,
        };
        let header = Header {
            simulation: SIMULATION_VERSION,
            engine: env!("CARGO_PKG_VERSION").into(),
            save,
            limits: world.limits.clone(),
            seed: simulation.seed(),
            length: world.progress.length(),
        };
        recorder.write_value(chunk::HEADER, &header)?;
        recorder.write_sources(simulation.content())?;
        recorder.write_snapshot(world)?;
        Ok(recorder)
    }

    fn write_value(&mut self, kind: u8, value: &impl serde::Serialize) -> io::Result<()> {
        let mut body = Vec::new();
        chunk::encode(&mut body, value);
        self.out.write(kind, self.written_tick, &body)
    }

    fn write_sources(&mut self, content: &Content) -> io::Result<usize> {
        self.flush()?;
        let set = StoredSources::of(content.sources(), &mut self.written);
        self.write_value(chunk::SOURCES, &set)?;
        self.sets += 1;
        Ok(self.sets - 1)
    }

    fn write_snapshot(&mut self, world: &World) -> io::Result<()> {
        self.flush()?;
        let snapshot = world.snapshot();
        (self.snapshot_tick, self.snapshot_bytes) = (self.tick, snapshot.len());
        self.bytes_since_snapshot = 0;
        self.tracker.iter_mut().for_each(Tracker::note_snapshot);
        self.out.write(chunk::SNAPSHOT, self.tick, &snapshot)?;
        self.out.flush()
    }

    pub fn write_tick(
        &mut self,
        logged: &[Input],
        played: &PlayedTick<'_>,
        world: &World,
    ) -> io::Result<()> {
        let &PlayedTick { tick, ref calls, events, touched } = played;
        let inputs = self.backlog.correct(logged).into_iter();
        let inputs = inputs.map(|input| input.convert(|content| self.write_sources(&content)));
        let inputs = inputs.collect::<io::Result<_>>()?;
        let hash_ticks = (1 + self.snapshot_bytes / HASHED_BYTES).min(RAREST_HASH as usize);
        let hash = tick.is_multiple_of(hash_ticks as u32).then(|| world.hash());
        let before = self.pending.len();
        let tracked = self.tracker.as_mut().zip(touched);
        let changes =
            tracked.map(|(tracker, touched)| Bytes(tracker.changes(world, touched, events)));
        // A reload has replaced the world, so only a snapshot can tell all that has changed.
        let is_new_world = changes.is_none();
        if is_new_world {
            self.tracker = Some(Tracker::new(world));
        }
        chunk::encode(
            &mut self.pending,
            &Frame { tick, inputs, calls: calls.clone(), hash, changes },
        );
        for event in events {
            if !self.kinds.contains(event.name()) {
                self.kinds.insert(event.name().into());
            }
        }
        chunk::encode(&mut self.pending, &events);
        self.tick = tick;
        self.bytes_since_snapshot += self.pending.len() - before;
        let outweighed = self.bytes_since_snapshot >= self.snapshot_bytes;
        let interval = if outweighed { FEWEST_SNAPSHOT_TICKS } else { MOST_SNAPSHOT_TICKS };
        if is_new_world || tick - self.snapshot_tick >= interval {
            self.write_snapshot(world)
        } else if self.pending.len() >= FLUSH_BYTES || self.flushed.elapsed() >= FLUSH_INTERVAL {
            self.flush()
        } else {
            Ok(())
        }
    }

    pub fn flush(&mut self) -> io::Result<()> {
        let pending = std::mem::take(&mut self.pending);
        let kinds = std::mem::take(&mut self.kinds);
        if pending.len() >= LISTED_BYTES {
            self.write_value(chunk::KINDS, &kinds)?;
        }
        if !pending.is_empty() {
            self.out.write(chunk::TICKS, self.tick, &pending)?;
        }
        self.written_tick = self.tick;
        self.flushed = Instant::now();
        self.out.flush()
    }

    /// Ends the file with a snapshot of `world`.
    pub fn finish(mut self, world: &World) -> io::Result<()> {
        if self.snapshot_tick != self.tick {
            self.write_snapshot(world)?;
        }
        self.close()
    }

    pub fn close(&mut self) -> io::Result<()> {
        self.flush()?;
        self.write_value(chunk::END, &())?;
        self.out.flush()
    }
}

/// A match that is dropped unfinished still leaves all of its ticks.
impl Drop for Recorder {
    fn drop(&mut self) {
        _ = self.flush();
    }
}

/// Writes all of a save, or none of it.
pub(crate) fn save(simulation: &Simulation, output: &Output) -> Result<(), OutputError> {
    let draft = output.draft()?;
    let write = || Recorder::open(Box::new(draft.file().try_clone()?), simulation, true)?.close();
    write().map_err(|error| output.error(error))?;
    draft.commit()
}
