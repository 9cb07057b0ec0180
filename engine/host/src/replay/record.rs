//! Writing replays and saves.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::time::{Duration, Instant};

use quarrel_sim::events::packing::{PackedItem, Packer};
use quarrel_sim::{Batch, World};

use super::drawing::Tracker;
use super::stored::{Bytes, Frame, Header, StoredSources, TextNumbers, batches};
use super::{SIMULATION_VERSION, chunk};
use crate::game::input_log::{Backlog, Input, PlayedTick};
use crate::game::simulation::Simulation;
use crate::output::{Output, OutputError};
use crate::{Content, Event};

/// Ticks are written out once they fill this many bytes, or have waited this long.
const FLUSH_BYTES: usize = 256 << 10;
const FLUSH_INTERVAL: Duration = Duration::from_millis(200);
/// A snapshot is due after this many ticks, if those take more bytes than the last snapshot did.
const FEWEST_SNAPSHOT_TICKS: u32 = 256;
/// It is due after this many in any case.
pub(super) const MOST_SNAPSHOT_TICKS: u32 = 4096;
/// A world of less than this is hashed after every tick, and a larger one about so many bytes a tick.
const ALWAYS_HASHED_BYTES: usize = 16 << 10;
const HASHED_BYTES: usize = 2 << 10;
pub(super) const RAREST_HASH: u32 = 64;
/// A smaller chunk of ticks is as quick to search as a list of its kinds of event would be.
const LISTED_BYTES: usize = 4 << 10;

pub(crate) struct Recorder {
    out: chunk::Writer,
    /// A save has none.
    tracker: Option<Tracker>,
    written: TextNumbers,
    /// How many sets of sources have been written. The last is the one in play.
    sets: usize,
    backlog: Backlog,
    packer: Packer,
    /// The batches of the coming tick. They use the packer's glossary, which must last until then.
    batches: Vec<(usize, Bytes)>,
    /// Ticks that are not written yet, and the last of them.
    pending: Vec<u8>,
    tick: u32,
    /// The kinds of event in those ticks.
    kinds: BTreeSet<String>,
    /// The last tick that is written.
    written_tick: u32,
    flushed: Instant,
    /// Whether ticks are written out once they have waited.
    flushes_by_clock: bool,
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
            packer: Packer::default(),
            batches: Vec::new(),
            pending: Vec::new(),
            tick: world.tick(),
            kinds: BTreeSet::new(),
            written_tick: world.tick(),
            flushed: Instant::now(),
            flushes_by_clock: true,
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
        self.write_pending()?;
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

    /// Where the coming tick is to put its events.
    pub fn packer(&mut self) -> &mut Packer {
        &mut self.packer
    }

    /// For a file that nobody could read if its writer were killed.
    pub fn flush_only_on_demand(&mut self) {
        self.flushes_by_clock = false;
    }

    /// Keeps a batch that follows so many `logged` inputs. Returns whether it has a packed form.
    pub fn add_batch(&mut self, batch: &Batch, logged: usize, world: &World) -> bool {
        let Some(run) = batches::pack(batch, world, &mut self.packer.glossary) else {
            return false;
        };
        self.batches.push((self.backlog.corrected_count(logged), Bytes(run)));
        true
    }

    pub fn write_tick(
        &mut self,
        logged: &[Input],
        played: &PlayedTick<'_>,
        world: &World,
    ) -> io::Result<()> {
        let &PlayedTick { tick, ref calls, announced, touched } = played;
        let inputs = self.backlog.correct(logged).into_iter();
        let inputs = inputs.map(|input| input.convert(|content| self.write_sources(&content)));
        let mut frame = Frame {
            tick,
            inputs: inputs.collect::<io::Result<_>>()?,
            batches: std::mem::take(&mut self.batches),
            calls: calls.clone(),
            hash: tick.is_multiple_of(self.ticks_between_hashes()).then(|| world.hash()),
            ..Frame::default()
        };
        match self.tracker.as_mut().zip(touched) {
            Some((tracker, touched)) => {
                tracker.take_in(world, touched, announced, &self.packer.told);
                tracker.write_changes(world, &mut self.packer.glossary, &mut frame);
            }
            None => self.tracker = Some(Tracker::new(world)),
        }
        self.packer.told.clear();
        let before = self.pending.len();
        chunk::encode(&mut self.pending, &frame);
        self.add_events(announced, world);
        self.tick = tick;
        self.bytes_since_snapshot += self.pending.len() - before;
        let outweighed = self.bytes_since_snapshot >= self.snapshot_bytes;
        let interval = if outweighed { FEWEST_SNAPSHOT_TICKS } else { MOST_SNAPSHOT_TICKS };
        // A reload has replaced the world, so only a snapshot can tell all that has changed.
        if frame.changes.is_none() || tick - self.snapshot_tick >= interval {
            self.write_snapshot(world)
        } else if self.pending.len() >= FLUSH_BYTES
            || self.flushes_by_clock && self.flushed.elapsed() >= FLUSH_INTERVAL
        {
            self.flush()
        } else {
            Ok(())
        }
    }

    fn ticks_between_hashes(&self) -> u32 {
        match self.snapshot_bytes < ALWAYS_HASHED_BYTES {
            true => 1,
            false => (self.snapshot_bytes / HASHED_BYTES).min(RAREST_HASH as usize) as u32,
        }
    }

    /// Adds the list of a tick's events: those that waited for it, and then its own.
    fn add_events(&mut self, announced: &[Event], world: &World) {
        let items = self.packer.take_items();
        let count = (announced.len() + items.len()) as u32;
        rmp::encode::write_array_len(&mut self.pending, count).expect("it is written to memory");
        announced.iter().for_each(|event| self.add_named(event));
        for item in items {
            match item {
                PackedItem::Run(run) => chunk::encode(&mut self.pending, &Bytes(run)),
                PackedItem::Event(event) => self.add_named(&Event::of(&event, world)),
            }
        }
    }

    fn add_named(&mut self, event: &Event) {
        if !self.kinds.contains(event.name()) {
            self.kinds.insert(event.name().into());
        }
        chunk::encode(&mut self.pending, event);
    }

    /// Between two ticks.
    pub fn flush(&mut self) -> io::Result<()> {
        self.write_pending()?;
        if self.batches.is_empty() {
            self.packer.glossary.clear();
        }
        Ok(())
    }

    /// The glossary goes on, for whatever has been packed and is not among the ticks yet.
    fn write_pending(&mut self) -> io::Result<()> {
        if !self.pending.is_empty() {
            let (glossary, mut body) = (self.packer.glossary.glossary(), Vec::new());
            if !glossary.is_empty() {
                chunk::encode(&mut body, glossary);
            }
            body.append(&mut self.pending);
            let mut kinds = std::mem::take(&mut self.kinds);
            if body.len() >= LISTED_BYTES {
                kinds.extend(glossary.kinds().map(ToString::to_string));
                self.write_value(chunk::KINDS, &kinds)?;
            }
            self.out.write(chunk::TICKS, self.tick, &body)?;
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
