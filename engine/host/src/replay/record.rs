//! Writing replays and saves.

use std::io::{self, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use quarrel_sim::World;

use super::stored::{Frame, Header, Set, Written};
use super::{SIMULATION_VERSION, chunk};
use crate::door::Input;
use crate::tap::Calls;
use crate::{Content, Error, Event, Match};

/// Ticks are written out once they fill this many bytes, or have waited this long.
const FULL: usize = 256 << 10;
const PATIENCE: Duration = Duration::from_millis(200);
/// A snapshot is due after the first of these, once the ticks since outweigh it; else the second.
const SNAPSHOT_TICKS: [u32; 2] = [256, 4096];
/// A world is hashed about this many bytes a tick, so a small one after every tick.
const HASHED_BYTES: usize = 16 << 10;
const RAREST_HASH: usize = 64;

pub(crate) struct Recorder {
    out: Box<dyn Write + Send>,
    written: Written,
    /// How many sets of sources have been written. The last is the one in play.
    sets: usize,
    /// What was waiting when the recording began, and how many of the door's inputs that covers.
    waiting: (Vec<Input>, usize),
    /// Ticks that are not written yet, and the last of them.
    pending: Vec<u8>,
    tick: u32,
    flushed: Instant,
    snapshot_tick: u32,
    snapshot_bytes: usize,
    bytes_since_snapshot: usize,
}

impl Recorder {
    fn start(out: Box<dyn Write + Send>, game: &Match, save: bool) -> io::Result<Self> {
        let mut recorder = Self {
            out,
            written: Written::new(),
            sets: 0,
            waiting: (game.waiting(), game.door.inputs.len()),
            pending: Vec::new(),
            tick: game.tick(),
            flushed: Instant::now(),
            snapshot_tick: 0,
            snapshot_bytes: 0,
            bytes_since_snapshot: 0,
        };
        let header = Header {
            simulation: SIMULATION_VERSION,
            engine: env!("CARGO_PKG_VERSION").into(),
            save,
            limits: game.world.limits().clone(),
            seed: game.seed,
            length: game.world.state().length,
        };
        chunk::write_signature(&mut recorder.out)?;
        recorder.write_value(chunk::HEADER, &header)?;
        recorder.write_sources(&game.content)?;
        recorder.write_snapshot(&game.world)?;
        Ok(recorder)
    }

    fn write_value(&mut self, kind: u8, value: &impl serde::Serialize) -> io::Result<()> {
        let mut body = Vec::new();
        chunk::encode(&mut body, value);
        chunk::write(&mut self.out, kind, self.tick, &body)
    }

    fn write_sources(&mut self, content: &Content) -> io::Result<usize> {
        self.flush()?;
        let set = Set::of(content.sources(), &mut self.written);
        self.write_value(chunk::SOURCES, &set)?;
        self.sets += 1;
        Ok(self.sets - 1)
    }

    fn write_snapshot(&mut self, world: &World) -> io::Result<()> {
        self.flush()?;
        let snapshot = world.snapshot();
        (self.snapshot_tick, self.snapshot_bytes) = (self.tick, snapshot.len());
        self.bytes_since_snapshot = 0;
        chunk::write(&mut self.out, chunk::SNAPSHOT, self.tick, &snapshot)?;
        self.out.flush()
    }

    fn write_tick(
        &mut self,
        (tick, inputs, calls): (u32, &[Input], &Calls),
        events: &[Event],
        world: &World,
    ) -> io::Result<()> {
        let (waiting, skipped) = std::mem::take(&mut self.waiting);
        let inputs = waiting.into_iter().chain(inputs.iter().skip(skipped).cloned());
        let inputs = inputs.map(|input| input.convert(|content| self.write_sources(&content)));
        let inputs = inputs.collect::<io::Result<_>>()?;
        let hash_ticks = (1 + self.snapshot_bytes / HASHED_BYTES).min(RAREST_HASH);
        let hash = tick.is_multiple_of(hash_ticks as u32).then(|| world.hash());
        let before = self.pending.len();
        chunk::encode(&mut self.pending, &Frame { tick, inputs, calls: calls.clone(), hash });
        chunk::encode(&mut self.pending, &events);
        self.tick = tick;
        self.bytes_since_snapshot += self.pending.len() - before;
        let outweighed = self.bytes_since_snapshot >= self.snapshot_bytes;
        if tick - self.snapshot_tick >= SNAPSHOT_TICKS[usize::from(!outweighed)] {
            self.write_snapshot(world)
        } else if self.pending.len() >= FULL || self.flushed.elapsed() >= PATIENCE {
            self.flush()
        } else {
            Ok(())
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        let pending = std::mem::take(&mut self.pending);
        if !pending.is_empty() {
            chunk::write(&mut self.out, chunk::TICKS, self.tick, &pending)?;
        }
        self.flushed = Instant::now();
        self.out.flush()
    }

    fn finish(mut self, world: &World) -> io::Result<()> {
        if self.snapshot_tick != self.tick {
            self.write_snapshot(world)?;
        }
        self.close()
    }

    fn close(&mut self) -> io::Result<()> {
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

impl Match {
    /// Records the match from here on, as a [`Replay`](crate::Replay), in place of any recording in
    /// progress. The recording ends with the match. If a write fails, only the recording stops: see
    /// [`take_recording_error`](Self::take_recording_error).
    pub fn record(&mut self, out: impl Write + Send + 'static) {
        self.stop_recording();
        match Recorder::start(Box::new(out), self, false) {
            Ok(recorder) => self.door.recorder = Some(recorder),
            Err(error) => self.recording_failed(&error),
        }
        if self.is_over() {
            self.stop_recording();
        }
    }

    /// Ends the recording after the last tick played, so that it does not read as cut short.
    pub fn stop_recording(&mut self) {
        let Some(mut recorder) = self.door.recorder.take() else { return };
        // What has changed the world since the last tick is no part of the recording.
        let changes = |input: &Input| matches!(input, Input::Reload(_) | Input::Intervention(_));
        let changed = self.door.inputs.iter().any(changes);
        let finished = if changed { recorder.close() } else { recorder.finish(&self.world) };
        if let Err(error) = finished {
            self.recording_failed(&error);
        }
    }

    /// Writes out the ticks that the recording still holds back.
    #[doc(hidden)]
    pub fn flush_recording(&mut self) {
        if let Some(Err(error)) = self.door.recorder.as_mut().map(Recorder::flush) {
            self.door.recorder = None;
            self.recording_failed(&error);
        }
    }

    /// Why the recording has stopped early, once.
    pub fn take_recording_error(&mut self) -> Option<Error> {
        self.door.recording_error.take()
    }

    /// Writes the match as of its last tick, with its sources, for [`Replay`](crate::Replay) to
    /// open and resume. Whatever happens, `path` holds either its old contents or the whole save.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let path = path.as_ref();
        self.save_atomically(path)
            .map_err(|error| Error::Stored(format!("cannot save to {}: {error}", path.display())))
    }

    fn save_atomically(&self, path: &Path) -> io::Result<()> {
        // Renaming would replace a link or a device, where the user means what lies behind it.
        let path = path.canonicalize().unwrap_or_else(|_| Path::new(".").join(path));
        if path.exists() && !path.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        let folder = path.parent().unwrap_or(Path::new("."));
        // Created as any other file is, and so with the user's usual permissions.
        let create = |path: &Path| std::fs::File::create_new(path);
        let file = tempfile::Builder::new().make_in(folder, create)?;
        Recorder::start(Box::new(file.as_file().try_clone()?), self, true)?.close()?;
        file.as_file().sync_all()?;
        file.persist(&path)?;
        // Makes the new name last, where folders can be opened.
        _ = std::fs::File::open(folder).and_then(|folder| folder.sync_all());
        Ok(())
    }

    pub(crate) fn record_tick(
        &mut self,
        tick: u32,
        inputs: &[Input],
        calls: &Calls,
        events: &[Event],
    ) {
        let Some(recorder) = &mut self.door.recorder else { return };
        if let Err(error) = recorder.write_tick((tick, inputs, calls), events, &self.world) {
            self.door.recorder = None;
            self.recording_failed(&error);
        } else if self.is_over() {
            self.stop_recording();
        }
    }

    fn recording_failed(&mut self, error: &io::Error) {
        let message = format!("the recording stopped on tick {}: {error}", self.tick());
        self.door.recording_error = Some(Error::Stored(message));
    }
}
