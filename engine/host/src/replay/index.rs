//! Where things lie in a file. It is built in one pass, and can go on as the file grows.

use super::chunk::{self, Expansion, Head, SIGNATURE_BYTES};
use super::file::ChunkFile;
use super::record::MOST_SNAPSHOT_TICKS;
use super::stored::{Header, TextCount};
use crate::Error;

/// Past this many, every other one is forgotten, and is found again by reading on from the last.
const MOST_LANDMARKS: usize = 4096;

/// A snapshot's place in a file.
#[derive(Clone, Copy)]
pub struct Snapshot {
    pub head: Head,
    /// The number of the set of sources that was in play.
    pub set: usize,
}

/// A set of sources' place in a file.
#[derive(Clone, Copy)]
pub struct Set {
    pub head: Head,
    /// How many texts it and the sets before it hold.
    pub texts: usize,
}

#[derive(Clone)]
pub struct Index {
    pub header: Header,
    pub sets: Vec<Set>,
    /// Every `stride`th snapshot, from the first.
    landmarks: Vec<Snapshot>,
    stride: u64,
    snapshots: u64,
    last_snapshot_tick: u32,
    pub last_tick: u32,
    /// The file has its end chunk.
    pub is_whole: bool,
    /// Where the last whole chunk ends.
    pub end: u64,
    expansion: Expansion,
}

/// Whether each chunk's body is checked as the index is built, or only when it is used.
#[derive(Clone, Copy, PartialEq)]
pub enum Checking {
    Everything,
    Heads,
}

fn too_short() -> Error {
    Error::Stored("it was cut short before the match begins".into())
}

/// A file's header and its chunk. `None` if the file was cut short before that.
pub fn read_header(file: &ChunkFile) -> Result<Option<(Header, Head)>, Error> {
    let Some(head) = file.head(SIGNATURE_BYTES as u64)? else { return Ok(None) };
    if !file.is_whole(&head)? {
        return Ok(None);
    }
    count(Expansion::default(), file, &head)?;
    Ok(Some((file.body(&head)?.value()?, head)))
}

fn count(expansion: Expansion, file: &ChunkFile, head: &Head) -> Result<Expansion, Error> {
    match expansion.with(head.kind, head.length.into(), head.size.into()) {
        Err(_) if file.is_trusted => Ok(expansion),
        counted => counted.map_err(|bytes| head.past_limit(format_args!("{bytes} bytes in all"))),
    }
}

impl Index {
    pub fn of(file: &ChunkFile, checking: Checking) -> Result<Self, Error> {
        let (header, head) = read_header(file)?.ok_or_else(too_short)?;
        let mut index = Self {
            header,
            sets: Vec::new(),
            landmarks: Vec::new(),
            stride: 1,
            snapshots: 0,
            last_snapshot_tick: head.tick,
            last_tick: head.tick,
            is_whole: false,
            end: head.end(),
            expansion: count(Expansion::default(), file, &head)?,
        };
        index.read_on(file, checking)?;
        if index.landmarks.is_empty() { Err(too_short()) } else { Ok(index) }
    }

    /// Adds the chunks after those that it has.
    pub fn read_on(&mut self, file: &ChunkFile, checking: Checking) -> Result<(), Error> {
        while let Some(head) = file.head(self.end)? {
            if checking == Checking::Everything && !file.is_whole(&head)? {
                break;
            }
            self.add(file, head)?;
        }
        Ok(())
    }

    fn add(&mut self, file: &ChunkFile, head: Head) -> Result<(), Error> {
        let in_order = match head.kind {
            chunk::TICKS => head.tick > self.last_tick,
            _ => head.tick == self.last_tick,
        };
        if self.is_whole || !in_order {
            return Err(head.damaged("it is out of place"));
        }
        self.expansion = count(self.expansion, file, &head)?;
        match head.kind {
            chunk::SOURCES => {
                let own = file.body(&head)?.value::<TextCount>()?.get();
                let texts = self.sets.last().map_or(0, |set| set.texts) + own;
                self.sets.push(Set { head, texts });
            }
            chunk::SNAPSHOT if !self.sets.is_empty() => self.add_snapshot(head),
            chunk::TICKS if !self.landmarks.is_empty() => {
                // That bounds how much any seek has to play.
                if head.tick - self.last_snapshot_tick > MOST_SNAPSHOT_TICKS {
                    let why = format!("it is over {MOST_SNAPSHOT_TICKS} ticks from a snapshot");
                    return Err(head.damaged(why));
                }
            }
            chunk::END => self.is_whole = true,
            // A later release may add chunks that this one can do without.
            kind if kind.is_ascii_lowercase() => {}
            _ => return Err(head.damaged("it is out of place")),
        }
        (self.last_tick, self.end) = (head.tick, head.end());
        Ok(())
    }

    fn add_snapshot(&mut self, head: Head) {
        if self.snapshots.is_multiple_of(self.stride) {
            self.landmarks.push(Snapshot { head, set: self.sets.len() - 1 });
        }
        if self.landmarks.len() > MOST_LANDMARKS {
            self.landmarks = self.landmarks.iter().copied().step_by(2).collect();
            self.stride *= 2;
        }
        (self.snapshots, self.last_snapshot_tick) = (self.snapshots + 1, head.tick);
    }

    pub fn first_snapshot(&self) -> Snapshot {
        self.landmarks[0]
    }

    /// The last snapshot of `tick` or before, or else the first.
    pub fn snapshot_before(&self, file: &ChunkFile, tick: u32) -> Result<Snapshot, Error> {
        let later = self.landmarks.partition_point(|landmark| landmark.head.tick <= tick);
        let mut found = self.landmarks[later.saturating_sub(1)];
        let (mut offset, mut set) = (found.head.end(), found.set);
        while self.stride > 1 && offset < self.end {
            let head = file.known_head(offset)?;
            match head.kind {
                _ if head.tick > tick => break,
                chunk::SOURCES => set += 1,
                chunk::SNAPSHOT => found = Snapshot { head, set },
                _ => {}
            }
            offset = head.end();
        }
        Ok(found)
    }
}
