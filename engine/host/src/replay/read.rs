//! Opening a replay or a save.

use std::fs::File;
use std::io::Read;
use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use quarrel_rules::RaisedLimit;

use super::SIMULATION_VERSION;
use super::file::ChunkFile;
use super::index::{Checking, Index, Snapshot};
use super::sets::{SetReader, load};
use crate::game::simulation::Simulation;
use crate::{Content, Error, Limits};

/// A recording, or a save, which is a recording of no ticks. It needs no pack from anywhere else.
///
/// It keeps its file open, and reads from it what each question needs.
pub struct Replay {
    file: ChunkFile,
    index: Index,
    highest_limits: Limits,
    loaded: Arc<Mutex<Loaded>>,
}

/// The set of sources that was loaded last, since one seek is mostly near another.
#[derive(Default)]
struct Loaded {
    reader: SetReader,
    last: Option<(usize, Content)>,
}

impl Replay {
    /// Opens a file, and checks every chunk. A recording that was cut short opens as far as it is
    /// whole. One that would unpack to far more than its own size is refused. Errors begin with its
    /// path.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::open_as(path.as_ref(), false)
    }

    /// Like [`open`](Self::open), with no limit on what it unpacks to.
    pub fn open_trusted(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::open_as(path.as_ref(), true)
    }

    /// Like [`open`](Self::open), for any reader. All of it is read at once, and a long one is
    /// copied to a temporary file.
    pub fn read(file: impl Read) -> Result<Self, Error> {
        Self::of(ChunkFile::copy_of(file)?, Checking::Everything)
    }

    /// The first `length` bytes of a file that its writer shares. Given the replay of a shorter
    /// part of it, only the rest is read.
    pub(crate) fn of_own_recording(
        file: Arc<Mutex<File>>,
        length: u64,
        earlier: Option<&Self>,
    ) -> Result<Self, Error> {
        let mut file = ChunkFile::new(file, length)?;
        file.is_trusted = true;
        let replay = match earlier {
            None => Self::of(file, Checking::Heads)?,
            Some(Self { index, highest_limits, loaded, .. }) => {
                let mut index = index.clone();
                index.read_on(&file, Checking::Heads)?;
                Self { file, index, highest_limits: highest_limits.clone(), loaded: loaded.clone() }
            }
        };
        if replay.index.end < replay.file.length() {
            return Err(super::chunk::damaged(replay.index.end, "it has gone from the file"));
        }
        Ok(replay)
    }

    /// Like [`open`](Self::open), for a file that others read too.
    pub(crate) fn of_shared_file(file: Arc<Mutex<File>>, length: u64) -> Result<Self, Error> {
        Self::of(ChunkFile::new(file, length)?, Checking::Everything)
    }

    fn open_as(path: &Path, is_trusted: bool) -> Result<Self, Error> {
        let opened = ChunkFile::open(path).and_then(|mut file| {
            file.is_trusted = is_trusted;
            Self::of(file, Checking::Everything)
        });
        opened.map_err(|error| Error::Stored(format!("{}: {error}", path.display())))
    }

    fn of(file: ChunkFile, checking: Checking) -> Result<Self, Error> {
        let index = Index::of(&file, checking)?;
        Ok(Self { file, index, highest_limits: Limits::default(), loaded: Arc::default() })
    }

    /// A match plays under the limits that it was recorded with, and is refused if one of those is
    /// above the default. This allows up to `limits` instead.
    pub fn with_limits(self, limits: Limits) -> Self {
        Self { highest_limits: limits, ..self }
    }

    /// The ticks that [`seek`](Self::seek) can reach. The first is 0 for a match recorded whole.
    pub fn ticks(&self) -> RangeInclusive<u32> {
        self.index.first_snapshot().head.tick..=self.index.last_tick
    }

    /// Whether the recording lacks its end, because its writer was killed or is still at work.
    pub fn is_cut_short(&self) -> bool {
        !self.index.is_whole
    }

    /// Whether [`Match::save`](crate::Match::save) wrote it.
    pub fn is_save(&self) -> bool {
        self.index.header.save
    }

    /// The [`SIMULATION_VERSION`] that it was played with.
    pub fn simulation_version(&self) -> u32 {
        self.index.header.simulation
    }

    pub(super) fn is_of_this_simulation(&self) -> bool {
        self.simulation_version() == SIMULATION_VERSION
    }

    pub(super) fn file(&self) -> &ChunkFile {
        &self.file
    }

    pub(super) fn index(&self) -> &Index {
        &self.index
    }

    pub(super) fn check_tick(&self, tick: u32) -> Result<(), Error> {
        let held = match self.ticks().into_inner() {
            (first, last) if (first..=last).contains(&tick) => return Ok(()),
            (first, last) if first == last => format!("only tick {first}"),
            (first, last) => format!("ticks {first} to {last}"),
        };
        Err(Error::Unknown(format!("there is no tick {tick}: the file holds {held}")))
    }

    /// The last snapshot of `tick` or before, or else the first.
    pub(crate) fn content_at(&self, tick: u32) -> Result<Content, Error> {
        self.content(self.snapshot_before(tick)?.set)
    }

    pub(super) fn snapshot_before(&self, tick: u32) -> Result<Snapshot, Error> {
        self.index.snapshot_before(&self.file, tick)
    }

    pub(super) fn restore(&self, Snapshot { head, set }: &Snapshot) -> Result<Simulation, Error> {
        let (content, bytes) = (self.content(*set)?, self.file.body(head)?.into_snapshot()?);
        let simulation = Simulation::restore(&content, &bytes, self.index.header.seed)?;
        // If its length is cut to a tick that has passed, a match ends with a step that plays no tick.
        let has_ended_at_once =
            simulation.is_over() && simulation.world().tick() == head.tick.wrapping_sub(1);
        if simulation.world().tick() != head.tick && !has_ended_at_once {
            return Err(head.damaged("it holds another tick"));
        }
        Ok(simulation)
    }

    pub(super) fn content(&self, set: usize) -> Result<Content, Error> {
        self.check_limits()?;
        let mut loaded = self.loaded.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, content)) = loaded.last.as_ref().filter(|(number, _)| *number == set) {
            return Ok(content.clone());
        }
        let sources = loaded.reader.read(&self.file, &self.index.sets, set)?;
        let content = load(&sources, &self.index.header.limits)?;
        loaded.last = Some((set, content.clone()));
        Ok(content)
    }

    /// A file from elsewhere must not lift the limits that keep its scripts from hanging the host.
    fn check_limits(&self) -> Result<(), Error> {
        match self.index.header.limits.first_above(&self.highest_limits) {
            Some(RaisedLimit { name, value, allowed }) => Err(Error::Stored(format!(
                "it was recorded with the limit `{name}` at {value}, and {allowed} is allowed here"
            ))),
            None => Ok(()),
        }
    }
}
